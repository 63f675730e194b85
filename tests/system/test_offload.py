"""Offload, adoption and retention through the server, with a directory as its storage."""

import time

from .storage_support import PHASES, lose_disk
from .support import SystemTest, hermod, lines, wait_for


class OffloadTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.storage = self.folder / "storage"
        self.server = self.serve()

    def serve(self, *flags):
        return self.start_server("--storage", f"file://{self.storage}", *flags)

    def segment_files(self):
        return list(self.storage.glob("tables/*/files/*.segment"))

    def metric(self, name):
        text = self.server.request("GET", "/metrics").body.decode()
        return float(next(line for line in text.splitlines() if line.startswith(name)).split()[-1])

    def test_a_new_machine_resumes_its_source_and_counts_each_message_once(self):
        broker = self.start_broker()
        broker.tell("topic events 3")
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT)")
        self.server.rows("CREATE SOURCE feed INTO t FROM KAFKA "
                         f"(brokers = '{broker.address}', topic = 'events')")
        for sent in range(1000, 4000, 1000):
            broker.send("events", lines({"id": n % 50, "$inc": {"n": 1}} for n in range(1000)))
            wait_for(lambda: self.server.value("SELECT sum(n) FROM t") == sent, "the increments")
            if sent < 3000:
                self.server.rows("OFFLOAD TABLE t")
        lose_disk(self.server)
        self.server.start()
        broker.send("events", lines([{"id": 50, "n": 0}] * 30))
        wait_for(lambda: self.server.rows("SELECT sum(lag), sum(next_offset) FROM _sources")
                 == [[0, 3030]], "the source to catch up")
        self.server.rows("COMMIT TABLE t")
        self.assertEqual(self.server.rows("SELECT n, count(*) FROM t GROUP BY n ORDER BY n"),
                         [[0, 1], [60, 50]])

    def test_offload_and_retention_run_by_themselves(self):
        self.server.rows("CREATE TABLE t (ts TIMESTAMP) PARTITION BY DAY(ts) "
                         "WITH (offload_after = '100ms')")
        self.server.insert("t", [{"ts": int(time.time()) - days * 86400} for days in (3, 50, 60)])
        self.server.rows("FLUSH TABLE t")
        wait_for(lambda: self.server.rows(PHASES) == [["remote"]], "the offload")
        self.assertEqual(self.metric('hermod_phase_rows{phase="remote"}'), 3)
        self.server.rows("ALTER TABLE t SET (retention = '30d')")
        wait_for(lambda: len(self.segment_files()) == 1, "the expired files to go")
        self.assertEqual(self.server.value("SELECT count(*) FROM t"), 1)
        self.assertIn("WITH (offload_after = '100 milliseconds', retention = '30 days')",
                      self.server.value("SHOW CREATE TABLE t"))
        self.server.rows("ALTER TABLE t SET (offload_after = 'never', retention = 'never')")
        self.assertNotIn("WITH", self.server.value("SHOW CREATE TABLE t"))

    def test_tiers_and_indexes_are_built_of_offloaded_rows(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, score BIGINT, title TEXT) "
                         "TIER BY score DESC INTO 4")
        self.server.insert("t", [dict(id=n, score=n * 7 % 4001, title=f"item {n % 3}")
                                 for n in range(4001)])
        self.server.rows("OFFLOAD TABLE t")
        lose_disk(self.server)
        self.server.start()
        self.server.rows("UPDATE t SET score = 9000 WHERE id = 1")
        self.server.rows("REBUILD TABLE t")
        self.server.rows("OFFLOAD TABLE t")
        self.server.rows("CREATE INDEX by_id ON t (id) INCLUDE (score)")
        wait_for(lambda: self.server.rows(PHASES) == [["remote"]], "the segments to go back")
        self.assertEqual(self.server.rows("SELECT count(DISTINCT tier), sum(row_count) "
                                          "FROM _segments WHERE table_name = 't'"), [[4, 4001]])
        self.assertEqual(self.server.rows("SELECT id FROM t WHERE match(title, '1') "
                                          "ORDER BY score DESC LIMIT 1"), [[1]])

    def test_a_table_made_by_a_query_rolls_back_on_a_new_machine(self):
        self.server.insert("source", [{"n": 1}])
        self.server.rows("CREATE TABLE t AS SELECT n FROM source")
        self.server.insert("source", [{"n": 2}])
        self.server.rows("REFRESH TABLE t")
        self.server.rows("OFFLOAD TABLE t")
        lose_disk(self.server)
        self.server.start()
        self.assertEqual(self.server.value("SELECT sum(n) FROM t"), 3)
        self.server.rows("ROLLBACK TABLE t")
        self.assertEqual(self.server.value("SELECT sum(n) FROM t"), 1)

    def test_the_disk_cache_outlasts_a_restart(self):
        self.server.insert("t", [{"n": n * n} for n in range(50_000)])
        self.server.rows("OFFLOAD TABLE t")
        wanted = sum(n * n for n in range(50_000))
        for _ in range(2):
            self.server.stop()
            self.server.start()
            before = self.metric('hermod_storage_bytes_total{direction="received"}')
            self.assertEqual(self.server.value("SELECT sum(n + 0) FROM t"), wanted)
        self.assertEqual(self.metric('hermod_storage_bytes_total{direction="received"}'), before)
        self.assertGreater(self.metric('hermod_cache_requests_total{cache="disk",result="hit"}'), 0)

    def test_mistakes_are_named(self):
        self.server.insert("t", [{"n": 1}])
        self.server.rows("OFFLOAD TABLE t")
        for statement, words in [
            ("CREATE TABLE u (n BIGINT) WITH (retention = '1d')", "needs PARTITION BY"),
            ("ALTER TABLE t SET (retention = '0s')", "more than 0"),
            ("ALTER TABLE t SET (offload_after = '-1s')", "negative"),
            ("ALTER TABLE t SET (offload_after = 'soon')", "length of time"),
            ("OFFLOAD TABLE _rejects", "cannot be offloaded"),
        ]:
            self.assertIn(words, self.server.ask(statement).error(400)["message"])
        self.serve()
        self.assertIn("another server", self.server.ask("OFFLOAD TABLE t").error(403)["message"])

        self.server.stop()
        self.assertEqual(hermod("check", "--data", self.server.data).returncode, 0)
        self.server.flags = ()
        self.server.start()
        self.assertIn("--storage", self.server.ask("SELECT n FROM t").error(503)["message"])
        self.server.insert("u", [{"n": 1}])
        self.assertIn("--storage", self.server.ask("OFFLOAD TABLE u").error(400)["message"])
