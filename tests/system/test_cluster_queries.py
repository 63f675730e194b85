"""Queries fan out over four nodes, in a merge tree of two levels."""

import time
from concurrent.futures import ThreadPoolExecutor

from .cluster_support import Cluster, ClusterTest, wait_until_spread
from .support import wait_for

ROWS = 12_000
# Each node would work on it for about half a minute, a small partition at a time.
ENDLESS = "SELECT count(*) FROM slow WHERE md5(repeat(id::VARCHAR, 400000)) = ''"
PARTS = "SELECT id FROM _queries WHERE sql LIKE '-- for another node%'"


class Queries(ClusterTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster = cls.enterClassContext(Cluster(cls.zookeeper, timeout=60))
        cls.root, *cls.others = [cls.cluster.join(name, "--fan-in", "2") for name in "abcd"]
        cls.root.rows("CREATE TABLE t WITH (shards = 8) AS SELECT range AS id, range * 37 % 1009 AS"
                      " score, 'k' || range % 50 AS kind, repeat(md5(range::VARCHAR), 30) AS body"
                      f" FROM range({ROWS})")
        cls.root.rows("CREATE TABLE slow PARTITION BY (p) WITH (shards = 4) AS SELECT range AS id,"
                      " range // 4 % 200 AS p FROM range(10000, 26000)")
        for table in ("t", "slow"):
            wait_until_spread(cls.root, table, cls.cluster.nodes)

    def received_during(self, statement):
        """For each node, the bytes that other nodes have answered it with."""
        def received():
            return [node.peer_bytes("received", "query") for node in self.cluster.nodes]

        before = received()
        self.assertEqual(self.root.rows(statement), self.root.rows(statement, plan="plain"))
        return [after - first for first, after in zip(before, received())]

    def test_groups_merge_on_the_way_to_the_root(self):
        at_root, *elsewhere = self.received_during(
            "SELECT score, count(*), max(id) FROM t GROUP BY score ORDER BY score")
        [in_between] = [size for size in elsewhere if size > 0]
        # Three nodes have every group, and the root hears from two.
        self.assertAlmostEqual(at_root / in_between, 2, delta=0.2)

    def test_only_the_winners_values_travel(self):
        received = self.received_during("SELECT * FROM t ORDER BY score DESC, id LIMIT 100")
        self.assertLess(sum(received), 100 * 1000)

    def test_a_long_result_streams_whole(self):
        self.assertGreater(self.received_during("SELECT * FROM t ORDER BY id")[0], ROWS * 700)

    def test_statistics_count_every_node(self):
        stats = self.root.ask("SELECT sum(score) FROM t").json()["stats"]
        self.assertEqual(stats["rows_scanned"], ROWS)
        self.assertEqual(stats["segments_total"],
                         self.root.value("SELECT count(*) FROM _segments WHERE table_name = 't'"))

    def start_endless_query(self, **options):
        pool = self.enterContext(ThreadPoolExecutor())
        reply = pool.submit(self.root.ask, ENDLESS, threads=1, **options)
        for node in self.others:
            wait_for(lambda: node.rows(PARTS) or reply.done(), "the query to reach every node")
        return reply

    def expect_all_to_stop(self):
        deadline = time.monotonic() + 15
        while any(node.rows(PARTS) for node in self.others):
            self.assertLess(time.monotonic(), deadline, "a node is still at work")
            time.sleep(0.02)

    def test_kill_query_reaches_every_node(self):
        reply = self.start_endless_query()
        running = self.root.value("SELECT id FROM _queries WHERE sql LIKE 'SELECT count%'")
        self.root.rows(f"KILL QUERY {running}")
        self.assertIn(b"cancelled", reply.result().body)
        self.expect_all_to_stop()

    def test_each_node_keeps_the_deadline_by_itself(self):
        reply = self.start_endless_query(timeout="2s")
        self.root.freeze()
        try:
            self.expect_all_to_stop()
        finally:
            self.root.thaw()
        self.assertIn("2 s", reply.result().error(408)["message"])

    def test_a_node_that_fails_midway_has_its_shard_named(self):
        for node in self.others:
            reply = self.start_endless_query()
            node.rows(f"KILL QUERY {node.value(PARTS)}")
            shard = self.root.value(
                f"SELECT shard FROM _shards WHERE table_name = 'slow' AND node = '{node.name}'")
            self.assertEqual(reply.result().error(503)["message"],
                             f"shard {shard} of slow cannot answer: the query was cancelled")
            self.expect_all_to_stop()
