"""Any node of a cluster gives the answers of a single machine."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

from .cluster_support import ClusterTest, wait_until_spread
from .support import PROJECT, lines

# What these show depends on the machine, the time, or how the rows happen to lie in segments.
UNREPEATABLE = re.compile(r"\b(EXPLAIN|BACKUP|_segments|_shards|_nodes|_jobs|_queries)\b")


def steps_of(path):
    """The heading and the body of each step of a file of tests/sql/cases."""
    for block in path.read_text().split("\n\n"):
        heading, *body = re.sub(r"\A(\s*#.*\n?)*", "", block).split("\n----")[0].strip().split("\n")
        if heading:
            yield heading.split(), "\n".join(body)


def sharded(statement):
    is_plain = re.match(r"CREATE TABLE", statement) and not re.search(r"\b(WITH|AS)\b", statement)
    return f"{statement} WITH (shards = 3)" if is_plain else statement


def gist(reply, is_ordered):
    body = json.loads(reply.body, parse_float=lambda text: f"{float(text):.12g}")
    if "stats" in body:
        rows = body["rows"] if is_ordered else sorted(body["rows"], key=repr)
        return body["columns"], rows, body["stats"].get("rows_changed")
    if body.get("error", {}).get("code") == "invalid_value":
        # Of several bad values, any may be met first.
        body["error"]["message"] = re.sub(r"'.*'|\d+", "…", body["error"]["message"])
    return reply.status, body


class Answers(ClusterTest):
    def test_the_sql_cases(self):
        nodes = self.start_cluster()
        for path in sorted((PROJECT / "tests/sql/cases").glob("*.test")):
            alone = self.start_server()
            with self.subTest(path.name):
                for heading, body in steps_of(path):
                    self.compare(heading, body, alone, nodes)
            alone.kill()
            for name, kind in nodes[0].rows("SELECT name, kind FROM _tables"):
                quoted = '"' + name.replace('"', '""') + '"'
                is_system = kind == "system"
                nodes[0].rows(f"DELETE FROM {name}" if is_system else f"DROP {kind} {quoted}")

    def compare(self, heading, body, alone, nodes):
        if heading[0] == "ingest":
            options = dict(option.split("=", 1) for option in heading[2:])
            replies = [server.send(heading[1], body.encode() + b"\n", wait="visible", **options)
                       for server in (alone, self.dice.choice(nodes))]
            self.assertEqual(*(gist(reply, True) for reply in replies), body)
            return
        for statement in re.split(r";\n", body) if heading[0] == "statement" else [body]:
            if not UNREPEATABLE.search(statement):
                replies = [server.ask(sharded(statement))
                           for server in (alone, self.dice.choice(nodes))]
                is_ordered = "ORDER BY" in statement and "unordered" not in heading
                self.assertEqual(*(gist(reply, is_ordered) for reply in replies), statement)

    def test_writers_on_all_nodes_agree_on_inferred_columns(self):
        nodes = self.start_cluster()
        nodes[0].rows("CREATE TABLE t (id BIGINT PRIMARY KEY) WITH (shards = 4)")

        def write(place):
            for turn in range(10):
                row = {"id": turn * 3 + place, f"c{turn}": 0.5 if place == 1 else 1, f"n{place}": 1}
                nodes[place].insert("t", [row])
                nodes[place].insert("made_by_a_write", [row])

        with ThreadPoolExecutor() as pool:
            list(pool.map(write, range(3)))
        sums = ", ".join(f"sum(c{turn})" for turn in range(10))
        for node in nodes:
            for table in ("t", "made_by_a_write"):
                totals = node.rows(f"SELECT sum(n0), sum(n1), sum(n2), {sums} FROM {table}")
                self.assertEqual(totals, [[10] * 3 + [2.5] * 10])

    def test_updates_lose_no_increment(self):
        a, b, c = self.start_cluster()
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT) WITH (shards = 3)")
        increments = [{"id": key, "$inc": {"n": 1}} for key in range(30)]
        a.insert("t", increments)
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(node.rows, "UPDATE t SET n = n + 100") for node in (a, b) * 3]
            jobs += [pool.submit(c.insert, "t", increments) for _ in range(20)]
            for job in jobs:
                job.result()
        self.assertEqual(b.rows("SELECT count(*), min(n), max(n) FROM t"), [[30, 621, 621]])

    def test_large_writes_at_once_stay_whole(self):
        nodes = self.start_cluster()
        nodes[0].rows("CREATE TABLE t (writer BIGINT, noise VARCHAR)")

        def write(writer):
            dice = random.Random(writer)
            rows = [{"writer": writer, "noise": dice.randbytes(500).hex()} for _ in range(1200)]
            nodes[writer].insert("t", rows)
            return [writer, 1200, max(row["noise"] for row in rows)]

        with ThreadPoolExecutor() as pool:
            written = list(pool.map(write, range(3)))
        summary = "SELECT writer, count(DISTINCT noise), max(noise) FROM t GROUP BY 1 ORDER BY 1"
        self.assertEqual(nodes[1].rows(summary), written)

    def test_an_idempotency_key_outlives_its_nodes(self):
        a, b = self.start_cluster("ab")
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT) WITH (shards = 4)")
        a.insert("t", [{"id": 0, "n": 2**63 - 1}])
        increments = lines({"id": key, "$inc": {"n": 1}} for key in range(3))
        first = {}
        for key in "wxyz":
            first[key] = a.send("t", increments, {"Idempotency-Key": key}).json()
            a.rows("FLUSH TABLE t")
        self.assertEqual([error["line"] for error in first["w"]["errors"]], [1])
        a.stop()
        b.stop()
        c = self.cluster.join("c")
        for key, reply in first.items():
            for body in (increments, lines({"id": n} for n in range(100, 120)), b"{"):
                self.assertEqual(
                    c.send("t", body, {"Idempotency-Key": key}, wait="visible").json(), reply)
        self.assertEqual(c.rows("SELECT id, n FROM t WHERE id > 0 ORDER BY id"), [[1, 4], [2, 4]])
        self.assertEqual(c.rows("SELECT raw, count(*) FROM _rejects GROUP BY raw"),
                         [[increments.decode().split("\n")[0], 4]])

    def test_sources_spread_with_their_table(self):
        a, b, c = nodes = self.start_cluster()
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT) WITH (shards = 6)")
        wait_until_spread(a, "t", nodes)
        self.cluster.create_source("s", "t")
        self.cluster.create_source("fresh", "made_by_a_source")
        increments = lines({"id": n % 50, "$inc": {"n": 1}} for n in range(500))
        self.cluster.broker.send("s", increments + b"not json\n")
        self.cluster.broker.send("fresh", b'{"a": 1}\n')
        self.expect_soon(b, "SELECT count(*), min(n), max(n) FROM t", [[50, 10, 10]])
        self.expect_soon(c, "SELECT table_name, raw FROM _rejects", [["t", "not json"]])
        self.expect_soon(c, "SELECT count(*), sum(next_offset), sum(lag) FROM _sources"
                            " WHERE name = 's'", [[4, 501, 0]])
        self.expect_soon(a, "SELECT sum(next_offset) FROM _sources WHERE name = 'fresh'", [[1]])
        self.expect_soon(a, "SELECT a FROM made_by_a_source", [[1]])

        c.rows("PAUSE SOURCE s")
        self.assertEqual(a.rows("SELECT DISTINCT state FROM _sources WHERE name = 's'"),
                         [["paused"]])
        self.cluster.broker.send("s", increments)
        self.assertIn("DROP SOURCE", b.ask("DROP TABLE t").error(400)["message"])
        b.rows("RESUME SOURCE s")
        self.expect_soon(a, "SELECT min(n), max(n) FROM t", [[20, 20]])

    def test_shards_offload_and_expire_by_themselves(self):
        a, b = self.start_cluster("ab")
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, ts TIMESTAMP) PARTITION BY DAY(ts)"
               " WITH (shards = 4, offload_after = '1s')")
        now = a.value("SELECT now()")
        a.insert("t", ({"id": n, "ts": now if n < 60 else "2020-01-01"} for n in range(100)))
        b.rows("FLUSH TABLE t")
        self.expect_soon(b, "SELECT phase, count(DISTINCT shard), sum(row_count) FROM _segments"
                            " WHERE table_name = 't' GROUP BY phase", [["remote", 4, 100]])
        b.rows("ALTER TABLE t SET (retention = '30d')")
        self.expect_soon(a, "SELECT count(*), max(id) FROM t", [[60, 59]])

    def test_a_shard_that_is_only_taken_over_still_expires(self):
        a, b = self.start_cluster("ab")
        a.rows("CREATE TABLE t (ts TIMESTAMP) PARTITION BY DAY(ts) WITH (shards = 4)")
        wait_until_spread(a, "t", [a, b])
        a.insert("t", ({"ts": f"2020-01-01T00:00:{second:02}Z"} for second in range(40)))
        age = a.value("SELECT epoch(now())::BIGINT - epoch(TIMESTAMP '2020-01-02')::BIGINT")
        a.rows(f"ALTER TABLE t SET (retention = '{age + 6}s')")
        a.rows("OFFLOAD TABLE t")
        b.stop()
        self.expect_soon(a, "SELECT count(*) FROM t", [[0]])

    def test_an_increment_is_refused_where_a_later_fraction_would_round_it(self):
        (a,) = self.start_cluster("a")
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY)")
        a.insert("t", [{"id": 1, "n": 2 ** 53}])
        a.send("t", lines([{"id": 1, "$inc": {"n": 1}}]))
        self.expect_soon(a, "SELECT count(*) FROM _rejects WHERE reason LIKE '%past 2^53%'", [[1]])

    def test_one_sample_tiers_every_shard_and_a_refresh_switches_all_at_once(self):
        a, b, c = self.start_cluster()
        a.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, score BIGINT) TIER BY score DESC INTO 4"
               " WITH (shards = 3)")
        a.insert("t", ({"id": n, "score": n} for n in range(4000)))
        b.rows("REBUILD TABLE t")
        tiers = "SELECT tier, count(DISTINCT shard), sum(row_count) FROM _segments" \
                " WHERE table_name = '{}' GROUP BY tier ORDER BY tier"
        for tier, (number, shards, rows) in enumerate(c.rows(tiers.format("t")), 1):
            self.assertEqual((number, shards), (tier, 3))
            self.assertAlmostEqual(rows, 1000, delta=200)

        a.rows("CREATE TABLE docs TIER BY score DESC INTO 2 WITH (shards = 3) AS SELECT * FROM t")
        self.assertEqual([row[:2] for row in c.rows(tiers.format("docs"))], [[1, 3], [2, 3]])
        a.rows("DELETE FROM t WHERE id >= 1000")
        with ThreadPoolExecutor() as pool:
            refresh = pool.submit(b.rows, "REFRESH TABLE docs")
            seen = {c.value("SELECT count(*) FROM docs")}
            while not refresh.done():
                seen.add(c.value("SELECT count(*) FROM docs"))
            refresh.result()
        self.assertLessEqual(seen, {4000, 1000})
        self.assertEqual(a.value("SELECT count(*) FROM docs"), 1000)
        c.rows("ROLLBACK TABLE docs")
        self.assertEqual(b.value("SELECT count(*) FROM docs"), 4000)
        a.rows("ALTER TABLE docs SET (refresh_every = '1s')")
        self.expect_soon(c, "SELECT count(*) FROM docs", [[1000]])
