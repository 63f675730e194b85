"""`hermod build` and ATTACH, on one server and on a cluster."""

import gzip

from .cluster_support import ClusterTest, wait_until_spread
from .support import SystemTest, hermod, lines

PAGES = "CREATE TABLE t (id BIGINT PRIMARY KEY, hits BIGINT, title TEXT) WITH (shards = 4)"
LOGS = "CREATE TABLE logs (ts TIMESTAMP, n BIGINT) PARTITION BY DAY(ts) WITH (shards = 4)"


def pages(ids):
    return lines({"id": n, "hits": 1, "title": f"page {n}"} for n in ids)


class Building(SystemTest):
    storage: str

    def try_build(self, ddl, name, part, content, *flags):
        return hermod("build", "--ddl", self.write_file("t.sql", ddl.encode()), "--name", name,
                      "--storage", self.storage, "--part", str(part), *flags, "-", stdin=content)

    def build(self, *arguments):
        done = self.try_build(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class OneServerTest(Building):
    def setUp(self):
        super().setUp()
        self.storage = f"file://{self.folder}/storage"

    def test_parts_in_any_format_are_searched_and_updated_in_every_phase(self):
        self.assertIn("5,000 rows", self.build(PAGES, "b", 0, gzip.compress(pages(range(5000)))))
        self.build(PAGES, "b", 1, b"id,title\n5000,old\n5000,from csv\n", "--format", "csv")
        self.build(PAGES, "b", 2, b"")
        server = self.start_server("--storage", self.storage)
        server.rows(PAGES)
        server.insert("t", [{"id": 7, "hits": 100}, {"id": -1, "hits": 3, "more": "inferred"}])
        server.rows("ATTACH 'b' TO TABLE t")
        server.insert("t", [{"id": 8, "$inc": {"hits": 1}}])
        for phase in server.each_phase("t"):
            self.assertEqual(server.rows("SELECT count(*), sum(hits) FROM t"), [[5002, 5004]],
                             phase)
            self.assertEqual(server.rows("SELECT id, hits FROM t WHERE match(title, "
                                         "'\"page 8\" OR csv OR old') ORDER BY id"),
                             [[8, 2], [5000, None]], phase)

    def test_bad_input_fails_the_part_and_the_build_is_refused(self):
        server = self.start_server("--storage", self.storage)
        server.rows(PAGES)
        self.build(PAGES, "b", 0, pages([0]))
        for ddl, content, flags, message in [
            (PAGES, pages([1]) + b'{"id": "two"}', "", "is not built: standard input: line 2"),
            (PAGES, b'{"id": 1, "hist": 1}', "", "the field 'hist' has no column"),
            (PAGES, gzip.compress(pages([1]))[:-4], "", "cut short"),
            (PAGES, b"", "--parts 1", "there is no part 1"),
            (PAGES, b"", "--tier 1", "t has no TIER BY"),
            (PAGES, b"", "--memory 1MB", "--memory must be"),
            ("SELECT 1", b"", "", "t.sql: it must hold one CREATE TABLE"),
            ("CREATE TABLE t AS SELECT 1", b"", "", "t is made by a query"),
        ]:
            done = self.try_build(ddl, "b", 1, content, *flags.split())
            self.assertEqual(done.returncode, 1, message)
            self.assertIn(message, done.stderr)
        self.assertIn("the build 'b' is incomplete: its part 1 has failed",
                      server.ask("ATTACH 'b' TO TABLE t").error(400)["message"])
        self.assertEqual(server.value("SELECT count(*) FROM t"), 0)

    def test_a_table_that_writes_made_takes_a_build_of_its_shown_definition(self):
        server = self.start_server("--storage", self.storage)
        server.insert("t", [{"ts": "2026-03-01", "n": 1}])
        self.build(server.value("SHOW CREATE TABLE t"), "b", 0, b'{"ts": "2026-03-02", "n": 2}')
        server.rows("ATTACH 'b' TO TABLE t")
        self.assertEqual(server.value("SELECT sum(n) FROM t WHERE ts >= '2026-03-02'"), 2)
        bare = self.start_server()
        bare.rows(PAGES)
        self.assertIn("--storage", bare.ask("ATTACH 'b' TO TABLE t").error(400)["message"])


class ClusterAttachTest(Building, ClusterTest):
    def test_each_shard_takes_its_share_and_keeps_it_when_its_owner_dies(self):
        a, b = self.start_cluster("ab")
        self.storage = self.cluster.storage
        for part in range(2):
            self.build(PAGES, "pages", part, pages(range(part, 2000, 2)))
            self.build(LOGS, "days", part, lines({"ts": f"2026-03-0{n}", "n": n} for n in (1, 2)))
        a.rows(PAGES)
        a.rows(LOGS)
        wait_until_spread(a, "t", [a, b])
        a.insert("t", [{"id": n, "hits": 100} for n in range(1990, 2010)])
        self.assertIn("the build 'days' was made for another schema",
                      b.ask("ATTACH 'days' TO TABLE t").error(400)["message"])
        b.rows("ATTACH 'pages' TO TABLE t")
        b.rows("ATTACH 'days' TO TABLE logs")
        self.assertEqual(a.rows("SELECT count(*), sum(hits) FROM t"), [[2010, 3000]])
        a.insert("t", [{"id": n, "$inc": {"hits": 1}} for n in range(100)])
        b.kill()
        self.expect_soon(a, "SELECT count(*), sum(hits) FROM t", [[2010, 3100]])
        self.expect_soon(a, "SELECT count(*), sum(n) FROM logs", [[4, 6]])
        self.assertEqual(a.ask("ATTACH 'days' TO TABLE logs").error(400)["code"], "already_exists")
