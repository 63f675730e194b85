"""Nodes, ZooKeeper, Kafka and the storage go away and come back."""

import threading
from concurrent.futures import ThreadPoolExecutor

from . import cluster_faults
from .cluster_support import (
    Cable, Cluster, ClusterTest, hdfs_storage, until_answered, wait_until_spread)
from .support import SEED, hermod, lines, wait_for

COUNTERS = "CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT) WITH (shards = 6)"
INCREMENTS = [{"id": key, "$inc": {"n": 1}} for key in range(60)]
SUMMARY = "SELECT count(*), min(n), max(n) FROM t"
SECRET = "a-secret-of-some-length"


class Nodes(ClusterTest):
    def test_a_few_faults_lose_and_double_nothing(self):
        self.cluster = self.enterContext(Cluster(self.zookeeper, timeout=2))
        self.assertIn("4 faults", cluster_faults.run(self.cluster, 4, SEED))

    def test_a_rolling_restart_waits_for_no_timeout(self):
        nodes = self.start_cluster(timeout=60)
        nodes[0].rows(COUNTERS)
        is_over = threading.Event()

        def write():
            turn = 0
            while turn == 0 or not is_over.is_set():
                turn += 1
                until_answered(lambda: self.dice.choice(nodes).send(
                    "t", lines(INCREMENTS), {"Idempotency-Key": str(turn)}, wait="visible")).json()
            return turn

        with ThreadPoolExecutor() as pool:
            writer = pool.submit(write)
            try:
                for place, node in enumerate(nodes):
                    node.stop()
                    owners = nodes[place - 1].rows("SELECT DISTINCT node FROM _shards")
                    others = [[other.name] for other in nodes if other != node]
                    self.assertCountEqual(owners, others)
                    node.start()
                    wait_until_spread(node, "t", nodes)
            finally:
                is_over.set()
            turns = writer.result()
        self.assertEqual(nodes[0].rows(SUMMARY), [[60, turns, turns]])

    def test_an_owner_that_is_cut_off_serves_nothing_stale_from_hdfs(self):
        a, c = self.start_cluster("ac", storage=self.enterContext(hdfs_storage()), timeout=2)
        cable = self.enterContext(Cable(self.zookeeper.port))
        b = self.cluster.join("b", zookeeper_port=cable.port)
        a.rows(COUNTERS)
        wait_until_spread(a, "t", [a, b, c])
        b.insert("t", INCREMENTS)
        cable.plugged.clear()
        wait_until_spread(a, "t", [a, c])
        a.insert("t", INCREMENTS)
        a.rows("DELETE FROM t WHERE id >= 30")
        self.assertIn("ZooKeeper", b.request("GET", "/readyz").error(503)["message"])
        self.assertIn("ZooKeeper", b.ask(SUMMARY).error(503)["message"])
        cable.plugged.set()
        wait_until_spread(a, "t", [a, b, c])
        self.expect_soon(b, SUMMARY, [[30, 2, 2]])

    def test_a_refresh_that_ends_while_zookeeper_is_away_blocks_no_other(self):
        [node] = self.start_cluster("a", timeout=30)
        node.rows("CREATE TABLE sizes (size BIGINT)")
        node.rows("CREATE TABLE slow AS SELECT md5(repeat('x', size)) AS digest FROM sizes")
        node.rows("INSERT INTO sizes SELECT 100000 + range FROM range(30000)")

        def shard_folders():
            return set(self.cluster.folder.glob("storage/clusters/*/*"))

        before = shard_folders()
        with ThreadPoolExecutor() as pool:
            refresh = pool.submit(node.ask, "REFRESH TABLE slow")
            wait_for(lambda: shard_folders() - before, "the new generation")
            self.zookeeper.stop()
            try:
                refresh.result().error(503)
            finally:
                self.zookeeper.start()
        until_answered(lambda: node.ask("DELETE FROM sizes WHERE size > 100001")).json()
        node.rows("REFRESH TABLE slow")
        self.assertEqual(node.value("SELECT count(*) FROM slow"), 2)

    def test_only_nodes_with_the_secret_get_in(self):
        a, b = self.start_cluster("ab", "--cluster-secret", SECRET, "--admin-token", SECRET.upper())
        a.token = b.token = SECRET.upper()
        a.rows(COUNTERS)
        b.insert("t", INCREMENTS)
        self.assertEqual(a.rows(SUMMARY), [[60, 1, 1]])
        a.request("POST", "/v1/cluster/status").error(401)
        a.token = SECRET
        self.assertEqual(a.request("POST", "/v1/cluster/status").status, 200)
        a.ask(SUMMARY).error(401)
        for secret in ([], ["--cluster-secret", SECRET + "!"]):
            stranger = hermod("serve", "--data", self.folder / "stranger",
                              "--listen", "127.0.0.1:0", *self.cluster.flags(), *secret)
            self.assertNotEqual(stranger.returncode, 0)
            self.assertIn("cluster_secret is not the cluster's", stranger.stderr)

    def test_a_node_is_refused_what_it_cannot_do(self):
        [a] = self.start_cluster("a")
        a.request("POST", "/v1/cluster/status", headers={"Authorization": "Bearer "}).error(401)
        self.assertIn("cluster", a.ask("BACKUP TO 'b'").error(400)["message"])
        alone = self.start_server()
        alone.stop()
        for flags, complaint in [(self.cluster.flags(), "a server on its own"),
                                 (self.cluster.flags()[:2], "needs kafka"),
                                 (["--kafka-setting", "acks=1"], "acks cannot be changed"),
                                 (["--fan-in", "1"], "from 2 to 64"),
                                 (["--node", "x"], "needs zookeeper")]:
            refused = hermod("serve", "--data", alone.data, "--listen", "127.0.0.1:0", *flags)
            self.assertNotEqual(refused.returncode, 0)
            self.assertIn(complaint, refused.stderr)


class Services(ClusterTest):
    def setUp(self):
        super().setUp()
        self.a, self.b = self.start_cluster("ab", timeout=2)
        self.a.rows(COUNTERS)
        wait_until_spread(self.a, "t", [self.a, self.b])
        self.a.insert("t", INCREMENTS)

    def expect_recovery(self):
        until_answered(lambda: self.a.send("t", lines(INCREMENTS), {"Idempotency-Key": "k"})).json()
        for node in (self.a, self.b):
            self.expect_soon(node, SUMMARY, [[60, 2, 2]])

    def test_zookeeper(self):
        self.zookeeper.stop()
        try:
            for reply in (self.a.ask(SUMMARY), self.b.send("t", lines(INCREMENTS))):
                self.assertIn("ZooKeeper", reply.error(503)["message"])
            wait_for(lambda: self.a.request("GET", "/readyz").status == 503, "the lease to end")
        finally:
            self.zookeeper.start()
        self.expect_recovery()

    def test_kafka(self):
        self.cluster.broker.tell("go_away")
        refusal = self.b.send("t", lines(INCREMENTS), {"Idempotency-Key": "k"}).error(503)
        self.assertIn("Kafka", refusal["message"])
        self.expect_soon(self.a, "SELECT DISTINCT state, error LIKE 'Kafka%' FROM _shards",
                         [["failing", True]])
        self.cluster.broker.tell("come_back")
        self.expect_recovery()

    def test_storage(self):
        storage = self.cluster.folder / "storage"
        storage.rename(self.folder / "away")
        storage.touch()
        for statement in ("FLUSH TABLE t", "UPDATE t SET n = 7"):
            self.assertRegex(self.a.ask(statement).error(503)["message"], r"shard \d.*storage")
        self.assertEqual(self.b.rows(SUMMARY), [[60, 1, 1]])
        self.b.stop()
        self.assertRegex(self.a.ask(SUMMARY).error(503)["message"], r"shard \d of t .*storage")
        storage.unlink()
        (self.folder / "away").rename(storage)
        self.b.start()
        self.expect_recovery()
