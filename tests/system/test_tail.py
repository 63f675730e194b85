"""/v1/tail and hermod tail."""

import json
import select
import subprocess

from .support import BUILD, PATIENCE_SECONDS, SystemTest, lines, wait_for


def next_line(stream):
    return json.loads(next(line for line in stream if line.strip()))


class TailTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server("--memory", "128MB")
        self.server.rows("CREATE TABLE t (n BIGINT, message TEXT)")

    def test_new_matching_rows_come_once_and_in_order(self):
        self.server.insert("t", [{"n": 100, "message": "old failure"}])
        stream = self.open_tail(self.server, table="t", where="match('failure') OR n % 2 = 0")
        rows = [{"n": 1, "message": "a failure"}, {"n": 2**53 + 2}, {"n": 3}, {"n": 4, "new": 0.5}]
        for row in rows:
            self.server.insert("t", [row])
            self.server.rows("OPTIMIZE TABLE t")
        self.assertEqual([next_line(stream) for _ in range(3)], [rows[0], rows[1], rows[3]])

    def test_an_update_shows_as_the_whole_new_row(self):
        self.server.rows("CREATE TABLE k (id BIGINT PRIMARY KEY, name VARCHAR, n BIGINT)")
        self.server.insert("k", [{"id": 1, "name": "a", "n": 1}])
        stream = self.open_tail(self.server, table="k")
        self.server.insert("k", [{"id": 1, "$inc": {"n": 1}}])
        self.assertEqual(next_line(stream), {"id": 1, "name": "a", "n": 2})

    def test_mistakes_are_refused_before_the_stream_starts(self):
        for options, status, hint in [
            ({}, 400, "table="),
            ({"table": "u"}, 404, "no table"),
            ({"table": "_tables"}, 400, "system table"),
            ({"table": "t", "were": "n > 1"}, 400, '"where"'),
            ({"table": "t", "where": "mesage = 'x'"}, 400, '"message"'),
            ({"table": "t", "where": "n > 1; DROP TABLE t"}, 400, ";"),
        ]:
            error = self.server.request("GET", "/v1/tail", **options).error(status)
            self.assertIn(hint, error["message"])

    def test_a_slow_reader_is_told_what_it_missed_and_holds_nothing_up(self):
        stream = self.open_tail(self.server, table="t")
        # Together they are twice the server's memory for ingestion.
        batches, batch_rows = 80, 1000
        for batch in range(batches):
            rows = [{"n": batch * batch_rows + n, "filler": self.dice.randbytes(500).hex()}
                    for n in range(batch_rows)]
            self.server.send("t", lines(rows), wait="visible").json()

        position = missed = 0
        while position < batches * batch_rows:
            line = next_line(stream)
            if "missed" in line:
                missed += line["missed"]["rows"]
                position += line["missed"]["rows"]
            else:
                self.assertEqual(line["n"], position)
                position += 1
        self.assertEqual(position, batches * batch_rows)
        self.assertGreater(missed, 0)

    def test_a_stream_says_why_it_ends(self):
        self.server.rows("CREATE TABLE dropped (n BIGINT)")
        of_dropped, of_kept = (self.open_tail(self.server, table=name) for name in ("dropped", "t"))
        self.server.rows("DROP TABLE dropped")
        self.assertEqual(next_line(of_dropped)["error"]["code"], "unknown_table")
        self.server.stop()
        self.assertIn("stopping", next_line(of_kept)["error"]["message"])

    def test_the_command_prints_rows_until_the_server_stops(self):
        row = {"n": 2, "message": "two\nlines \x1b[31m"}
        for format, expected in [("text", rb'n=2 message="two\nlines \u001b[31m"'),
                                 ("ndjson", json.dumps(row, separators=(",", ":")).encode())]:
            process = self.start_program(
                BUILD / "hermod", "tail", "--url", self.server.url, "--format", format,
                "t", "n > 1", stdout=subprocess.PIPE, stderr=subprocess.PIPE)

            def has_printed():
                self.server.insert("t", [{"n": 1}, row])
                return select.select([process.stdout], [], [], 0.05)[0]

            wait_for(has_printed, "a row")
            self.assertEqual(process.stdout.readline(), expected + b"\n")
        self.server.stop()
        self.assertIn(b"stopping", process.communicate(timeout=PATIENCE_SECONDS)[1])
        self.assertEqual(process.returncode, 1)
