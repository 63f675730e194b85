"""Today's program reads what make_fixture.py once wrote."""

import shutil

from .cluster_support import Cluster, ZooKeeper
from .make_fixture import (
    CLUSTER_FIXTURE, CLUSTER_ROOT, FIXTURE, PAGES, STORAGE_FIXTURE, change_stock, event)
from .support import Server, SystemTest, hermod, wait_for

EVENTS = [event(n) for n in range(100, 2101)]
ANSWERS = {
    "SELECT count(*), sum(n), sum(ratio), count(*) FILTER (WHERE even) FROM events":
        [[2001, 2201100, 550275.0, 1001]],
    "SELECT n FROM events WHERE match(message, '\"request 7 has\"') ORDER BY n":
        [[row["n"]] for row in EVENTS if row["n"] % 50 == 7],
    f"SELECT ts, level, message FROM events WHERE trace = '{event(1999)['trace']}'":
        [["2026-03-02T12:00:00.000001999Z", "warn", "Request 49 has ended"]],
    "SELECT n, late FROM events WHERE late IS NOT NULL": [[2100, "a new column"]],
    "SELECT count(*) FROM errors": [[sum(row["level"] == "error" for row in EVENTS)]],
    "SELECT * FROM stock ORDER BY shop, item":
        [["north", 1, 10, "kept"], ["north", 2, 25, "added to"], ["west", 1, 50, None]],
    "SELECT table_name, raw FROM _rejects": [["stock", '{"shop": "no item"}']],
    "SELECT n FROM events ORDER BY ratio DESC LIMIT 2": [[2100], [2099]],
    "SELECT units FROM best ORDER BY units DESC": [[40], [20], [10], [5]],
    "SELECT DISTINCT tier FROM _segments WHERE table_name = 'best' ORDER BY 1": [[1], [2]],
    "SELECT name, topic, next_offset, state FROM _sources": [["feed", "feed", 3, "paused"]],
    "SELECT count(*) FROM empty": [[0]],
}


class FormatTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = Server(self.folder)
        shutil.copytree(FIXTURE, self.server.data)

    def start(self):
        self.addCleanup(self.server.discard)
        self.server.start()

    def test_format_1_is_read_in_every_phase(self):
        self.start()
        for phase in self.server.each_phase("stock"):
            for query, rows in ANSWERS.items():
                self.assertEqual(self.server.rows(query), rows, f"{phase}: {query}")

    def test_its_keys_are_still_known(self):
        self.start()
        self.server.insert("stock", [{"shop": shop, "item": 1, "$inc": {"units": 1}}
                                     for shop in ("north", "south", "west")])
        self.assertEqual(self.server.rows("SELECT units FROM stock WHERE item = 1 ORDER BY shop"),
                         [[11], [1], [51]])

    def test_its_index_and_its_generation_before_are_still_there(self):
        self.start()
        plan = self.server.rows("EXPLAIN SELECT n FROM events ORDER BY ratio DESC")
        self.assertIn("index-order", str(plan))
        self.server.rows("ROLLBACK TABLE best")
        self.assertEqual(self.server.rows("SELECT units FROM best ORDER BY 1"), [[10], [20], [40]])

    def test_its_storage_is_adopted_and_its_build_attached(self):
        storage = shutil.copytree(STORAGE_FIXTURE, self.folder / "storage")
        server = self.start_server("--storage", storage.as_uri())
        self.assertEqual(server.rows("SELECT * FROM archive ORDER BY id"),
                         [[1, "long ago"], [3, "not long"]])
        server.rows(PAGES)
        server.rows("ATTACH 'site' TO TABLE pages")
        self.assertEqual(server.rows("SELECT id FROM pages WHERE match(title, 'front')"), [[7]])

    def test_it_passes_the_check(self):
        result = hermod("check", "--data", self.server.data)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


class ClusterFormatTest(SystemTest):
    def test_a_new_node_takes_over_the_catalog_the_shards_and_their_logs(self):
        zookeeper = self.enterContext(ZooKeeper(CLUSTER_FIXTURE / "zookeeper"))
        cluster = self.enterContext(Cluster(zookeeper, root=CLUSTER_ROOT))
        shutil.copytree(CLUSTER_FIXTURE / "storage", cluster.folder / "storage")
        for log in (CLUSTER_FIXTURE / "kafka").iterdir():
            cluster.broker.tell(f"restore {log.name} {log}")
        node = cluster.join("new")
        stock = [["north", 2, 25, "added to"], ["west", 1, 50, None]]
        wait_for(lambda: node.rows_or_none("FROM stock ORDER BY shop") == stock, "the logs")

        # Its idempotency key is known.
        change_stock(node)
        node.rows("COMMIT TABLE stock")
        self.assertEqual(node.rows("FROM northern"), stock[:1])
        wait_for(lambda: node.rows("SELECT raw FROM _rejects") == [['{"shop": "no item"}']],
                 "the one rejected row")
