"""Statements that are long or large: streaming, time-outs, and clients that leave."""

import http.client
import json

from .support import SystemTest, wait_for

ROWS = 2000
PAIRS = "FROM t AS a JOIN t AS b ON a.k = b.k"
# ROWS to the fourth power of rows, which no machine will count.
ENDLESS = f"SELECT sum(a.n + b.n + c.n + d.n) {PAIRS} JOIN t c ON b.k = c.k JOIN t d ON c.k = d.k"


class LargeResultsTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server()
        self.server.insert("t", [{"k": 0, "n": n, "pad": f"{n:x<2000}"} for n in range(ROWS)])

    def wait_for_other_statements(self, count):
        wait_for(lambda: self.server.value("SELECT count(*) FROM _queries") == count + 1,
                 f"{count} running statements")

    def test_an_export_is_streamed_in_little_memory(self):
        before, received = self.server.memory_bytes("VmHWM"), 0
        with self.server.connect() as connection:
            connection.request("POST", "/v1/sql?format=csv", f"SELECT a.pad {PAIRS} LIMIT 100000")
            reply = connection.getresponse()
            self.assertEqual(reply.headers["Transfer-Encoding"], "chunked")
            while piece := reply.read(2**20):
                received += len(piece)
        self.assertEqual(received, len("pad\n") + 100_000 * 2001)
        self.assert_memory_below(self.server.memory_bytes("VmHWM") - before, received / 4)

    def test_a_streamed_json_reply_is_one_document(self):
        rows = self.server.rows("SELECT n, pad FROM t ORDER BY n")
        self.assertEqual(rows, [[n, f"{n:x<2000}"] for n in range(ROWS)])

    def test_an_error_after_the_first_rows_cannot_be_missed(self):
        failing = f"SELECT pad, n FROM t UNION ALL SELECT pad, n + {2**63 - 2} FROM t"
        with self.assertRaises(http.client.IncompleteRead) as caught:
            self.server.ask(failing, format="ndjson")
        last_line = caught.exception.partial.splitlines()[-1]
        self.assertEqual(json.loads(last_line)["error"]["code"], "overflow")
        for output in ("table", "csv"):
            result = self.server.command("sql", "--format", output, failing)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, "overflow|BIGINT")

    def test_a_time_out(self):
        self.assertEqual(self.server.ask(ENDLESS, timeout="50ms").error(408)["code"], "timeout")

    def test_a_statement_stops_when_its_client_leaves(self):
        for statement in (ENDLESS, f"SELECT a.pad {PAIRS}"):
            with self.server.connect() as connection:
                connection.request("POST", "/v1/sql?timeout=1h", statement)
                self.wait_for_other_statements(1)
            self.wait_for_other_statements(0)

    def test_a_statement_does_not_hold_up_a_stop(self):
        with self.server.connect() as connection:
            connection.request("POST", "/v1/sql?timeout=1h", ENDLESS)
            self.wait_for_other_statements(1)
            self.server.stop()


class LargeMergeTest(SystemTest):
    def test_an_index_holds_a_repeated_string_once_while_it_is_merged(self):
        server, rows, length = self.start_server(), 800_000, 1024
        server.rows("CREATE TABLE t (price BIGINT, agent VARCHAR)")
        server.rows("CREATE INDEX by_price ON t (price) INCLUDE (agent)")
        for _ in range(20):
            server.rows(f"INSERT INTO t SELECT range * 7919 % 100003, repeat(md5((range % 100)"
                        f"::VARCHAR), {length // 32}) FROM range({rows // 20})")
            server.rows("FLUSH TABLE t")
        server.rows("OPTIMIZE TABLE t")
        self.assertEqual(server.rows("SELECT row_count FROM _segments WHERE table_name = 't'"),
                         [[rows]])
        self.assert_memory_below(server.memory_bytes("VmHWM"), rows * length * 0.75)
