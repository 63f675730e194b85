"""The bytes that a query takes between 16 nodes, as its table grows from 4 shards to 64."""

import time

from documents import COLUMNS, Documents
from system.cluster_support import Cluster, Node, ZooKeeper
from system.support import wait_for

NODES = 16
ROWS_PER_SHARD = 1000
BATCH = 1000
QUERIES = {
    "top 100 of whole documents": "SELECT * FROM t ORDER BY latency_ms DESC, id LIMIT 100",
    "500 groups": "SELECT host, count(*), max(latency_ms) FROM t GROUP BY host ORDER BY host",
}
# Longer than a node waits to unpin what a query has read.
SETTLE_SECONDS = 0.5


def traffic(root: Node, nodes: list[Node], query: str) -> tuple[float, float]:
    """In kB: between all nodes in both directions, and in replies to the root."""
    def totals() -> tuple[float, float]:
        time.sleep(SETTLE_SECONDS)
        everywhere = sum(node.peer_bytes("sent") + node.peer_bytes("received") for node in nodes)
        return everywhere, root.peer_bytes("received")

    expected = root.rows(query, plan="plain")
    before = totals()
    assert root.rows(query) == expected
    after = totals()
    return (after[0] - before[0]) / 1000, (after[1] - before[1]) / 1000


def make_table(node: Node, shards: int, documents: Documents) -> None:
    node.rows("DROP TABLE IF EXISTS t")
    node.rows(f"CREATE TABLE t (id BIGINT PRIMARY KEY, {COLUMNS}) WITH (shards = {shards})")
    serving = "SELECT count(*) FROM _shards WHERE table_name = 't' AND state = 'serving'"
    wait_for(lambda: node.value(serving) == shards, "the shards to open")
    for first in range(0, shards * ROWS_PER_SHARD, BATCH):
        node.send("t", documents.lines(first, BATCH), wait="visible").json()


def run() -> None:
    documents = Documents()
    with ZooKeeper() as zookeeper, Cluster(zookeeper, timeout=60) as cluster:
        for number in range(NODES - 2):
            cluster.join(f"n{number}")
        tree, flat = cluster.join("tree"), cluster.join("flat", "--fan-in", "64")
        print(f"{ROWS_PER_SHARD} documents of 1 KB a shard. In kB, with HTTP's headers: on the wire"
              " / at the root, for a fan-in of 4 and for a root that asks every node")
        for shards in (4, 8, 16, 32, 64):
            make_table(tree, shards, documents)
            for name, query in QUERIES.items():
                figures = ["{:6.1f} / {:6.1f}".format(*traffic(root, cluster.nodes, query))
                           for root in (tree, flat)]
                print(f"  {shards:2} shards, {name:27}", "    ".join(figures), flush=True)
