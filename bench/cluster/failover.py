"""How long a cluster of three, on HDFS, cannot answer after it loses a node."""

import time
from collections.abc import Callable

from documents import COLUMNS, Documents
from system.cluster_support import (
    Cluster, Node, ZooKeeper, hdfs_storage, until_answered, wait_until_spread)

TIMEOUT_SECONDS = 6
ROWS = 120_000
BATCH = 1000
# Written just before each fault, so that the next owners have a log to replay.
UNPUBLISHED_ROWS = 6000


class Trial:
    def __init__(self, cluster: Cluster) -> None:
        self.nodes = [cluster.join(name) for name in "abc"]
        self.asked, self.victim = self.nodes[0], self.nodes[2]
        self.documents = Documents()
        self.rows = 0
        self.asked.rows(f"CREATE TABLE t (id BIGINT PRIMARY KEY, {COLUMNS}) WITH (shards = 6)")

    def write(self, count: int) -> None:
        for _ in range(count // BATCH):
            self.asked.send("t", self.documents.lines(self.rows, BATCH), wait="visible").json()
            self.rows += BATCH

    def outage(self, fault: Callable[[Node], None]) -> float:
        """From the fault until the others have its shards, and old and new rows are visible."""
        wait_until_spread(self.asked, "t", self.nodes)
        self.asked.rows("FLUSH TABLE t")
        self.write(UNPUBLISHED_ROWS)
        started = time.monotonic()
        fault(self.victim)
        wait_until_spread(self.asked, "t", self.nodes[:2])
        self.write(BATCH)
        answer = until_answered(lambda: self.asked.ask("SELECT count(*) FROM t")).json()["rows"]
        assert answer == [[self.rows]], answer
        return time.monotonic() - started


def run() -> None:
    with (ZooKeeper() as zookeeper, hdfs_storage() as storage,
          Cluster(zookeeper, storage, TIMEOUT_SECONDS) as cluster):
        trial = Trial(cluster)
        trial.write(ROWS)
        print(f"{ROWS} keyed documents in 6 shards; ZooKeeper's timeout is {TIMEOUT_SECONDS} s")
        for name, fault, cure in [("SIGKILL", Node.kill, Node.start),
                                  ("SIGSTOP", Node.freeze, Node.thaw),
                                  ("SIGTERM", Node.stop, Node.start)]:
            seconds = []
            for _ in range(3):
                seconds.append(trial.outage(fault))
                cure(trial.victim)
            print(f"  after {name}: whole again in", ", ".join(f"{s:.2f} s" for s in seconds))
