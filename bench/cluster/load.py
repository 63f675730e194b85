"""What three nodes under --memory 512MB take, in memory, time and storage, for 1 KB documents."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from documents import COLUMNS, Documents
from system.cluster_support import Cluster, Node, ZooKeeper, until_answered, wait_until_spread

ROWS = 1_500_000
BATCH = 2000


def processor_seconds(nodes: list[Node]) -> float:
    ticks = 0
    for node in nodes:
        fields = Path(f"/proc/{node.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


def write_share(nodes: list[Node], place: int, documents: Documents) -> int:
    sent = 0
    for first in range(place * BATCH, ROWS, len(nodes) * BATCH):
        body = documents.lines(first, BATCH)
        until_answered(lambda: nodes[place].send("t", body, {"Idempotency-Key": str(first)})).json()
        sent += len(body)
    return sent


def run() -> None:
    documents = Documents()
    with ZooKeeper() as zookeeper, Cluster(zookeeper, timeout=10) as cluster:
        nodes = [cluster.join(name, "--memory", "512MB") for name in "abc"]
        nodes[0].rows(f"CREATE TABLE t (id BIGINT, {COLUMNS}) PARTITION BY DAY(ts)"
                      " WITH (shards = 3)")
        wait_until_spread(nodes[0], "t", nodes)
        started = time.monotonic()
        with ThreadPoolExecutor() as pool:
            sent = sum(pool.map(lambda place: write_share(nodes, place, documents), range(3)))
        nodes[0].rows("FLUSH TABLE t")
        seconds, busy = time.monotonic() - started, processor_seconds(nodes)
        for node in nodes:
            assert node.value("SELECT count(DISTINCT id) FROM t") == ROWS
            node.rows("SELECT host, avg(latency_ms) FROM t GROUP BY host")
            node.rows(f"SELECT * FROM t WHERE match(message, '{documents.words[500]}')"
                      " ORDER BY latency_ms DESC LIMIT 100")
        stored = nodes[0].value("SELECT sum(bytes) FROM _shards WHERE table_name = 't'")
        print(f"{ROWS} documents of {sent / ROWS:.0f} bytes by HTTP, published in {seconds:.1f} s")
        print(f"  {ROWS / busy:.0f} documents for each second of the nodes' processor time")
        print(f"  {stored / ROWS:.0f} bytes a document in storage")
        print("  most resident, queries included:",
              ", ".join(f"{node.memory_bytes('VmHWM') / 1e6:.0f} MB" for node in nodes))
