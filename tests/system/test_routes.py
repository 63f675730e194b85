"""The HTTP interface, with its refusals."""

import gzip
import json
import shutil
import subprocess
import unittest

from .support import SystemTest, lines

GZIP = {"Content-Encoding": "gzip"}


class RoutesTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server("--memory", "1GB")
        self.server.insert("t", [{"n": 2**53 + 1, "name": "=Zoë, 'hi'"}])

    def test_each_format(self):
        for name, content_type, body in [
            ("ndjson", "application/x-ndjson", """{"n":9007199254740993,"name":"=Zoë, 'hi'"}\n"""),
            ("csv", "text/csv", """n,name\n9007199254740993,"=Zoë, 'hi'"\n"""),
            ("spreadsheet", "text/csv", """n,name\n9007199254740993,"'=Zoë, 'hi'"\n"""),
        ]:
            reply = self.server.ask("SELECT n, name FROM t", format=name)
            self.assertEqual(reply.body.decode(), body)
            self.assertEqual(reply.headers.get_content_type(), content_type)
            self.assertEqual(reply.headers["Content-Length"], str(len(reply.body)))

    def test_parameters_stay_values(self):
        body = {"sql": "SELECT n FROM t WHERE n = ? AND name = ?",
                "params": [2**53 + 1, "=Zoë, 'hi'"]}
        reply = self.server.request(
            "POST", "/v1/sql", json.dumps(body), {"Content-Type": "application/json"}).json()
        self.assertEqual(reply["columns"], [{"name": "n", "type": "BIGINT"}])
        self.assertEqual(reply["rows"], [[2**53 + 1]])

    def test_get_and_other_sites_change_nothing(self):
        self.server.request("GET", "/v1/sql", q="DROP TABLE t").error(403)
        self.server.ask("DROP TABLE t", headers={"Origin": "http://other.example"}).error(403)
        self.server.ask("DROP TABLE t", headers={"Host": "other.example"}).error(403)
        self.server.send("t", b"{}", {"Origin": "http://other.example"}, wait="visible").error(403)
        reply = self.server.request("GET", "/v1/sql", q="SELECT count(*) FROM t")
        self.assertEqual(reply.json()["rows"], [[1]])

    def test_mistakes_are_explained(self):
        error = self.server.ask("SELECT nmae FROM t").error(400)
        self.assertEqual((error["code"], error["position"]), ("unknown_column", 7))
        self.assertIn('"name"', error["message"])
        for reply, status, hint in [
            (self.server.ask("SELECT * FROM missing"), 404, "missing"),
            (self.server.ask(""), 400, "no statement"),
            (self.server.request("GET", "/v1/sq"), 404, "/v1/sql"),
            (self.server.request("GET", "/v1/tables/t/rows"), 405, "POST"),
            (self.server.send("t", b"{}", fromat="csv"), 400, '"format"'),
            (self.server.send("t", b"{}", {"Content-Encoding": "br"}), 400, "gzip"),
            (self.server.send("t", gzip.compress(b"{}")[:-4], GZIP), 400, "gzip"),
        ]:
            self.assertIn(hint, reply.error(status)["message"])

    def test_a_bad_row_is_reported_and_spares_its_neighbours(self):
        reply = self.server.send("t", b'{"n": 1}\n{"n":\n{"n": 3}\n').json()
        self.assertEqual((reply["accepted"], reply["rejected"]), (2, 1))
        self.assertEqual([error["line"] for error in reply["errors"]], [2])
        self.assertEqual(self.server.send("t", b"nonsense").json(400)["rejected"], 1)
        self.assertIn("n__text", self.server.send("t", b'{"n": "many"}').json()["warnings"][0])

    def test_bodies_may_be_compressed_or_chunked(self):
        body = lines({"n": n} for n in range(10_000))
        zstd = subprocess.run(["zstd"], input=body, capture_output=True, check=True).stdout
        for content, headers in [
            (gzip.compress(body), GZIP),
            (zstd, {"Content-Encoding": "zstd"}),
            (iter([body[:777], body[777:]]), {}),
        ]:
            self.assertEqual(self.server.send("u", content, headers).json()["accepted"], 10_000)

    def test_each_limit_is_refused_by_name(self):
        announced = {"Content-Length": str(2**40), "Expect": "100-continue"}
        bomb = gzip.compress(b" " * 2**20) * 200
        for reply, status, limit in [
            (self.server.send("t", None, announced), 413, "100 MiB"),
            (self.server.send("t", bomb, GZIP), 413, "100 MiB"),
            (self.server.send("t", lines([{"name": "x" * 2**24}])), 400, "16 MiB"),
            (self.server.send("t", b'{"a":' * 999 + b"1" + b"}" * 999), 400, "100"),
            (self.server.ask("SELECT 1" + " " * 2**22), 413, "4 MiB"),
            (self.server.ask("SELECT " + "(" * 9999 + "1" + ")" * 9999), 400, "200"),
        ]:
            self.assertIn(limit, json.dumps(reply.json(status)))
        self.assertEqual(self.server.value("SELECT count(*) FROM t"), 1)

    def test_health_and_metrics(self):
        for path in ("/healthz", "/readyz"):
            reply = self.server.request("GET", path, headers={"Host": "probe"})
            self.assertEqual(reply.status, 200)
        self.server.send("t", b"nonsense")
        self.server.rows("SELECT * FROM t")
        text = self.server.request("GET", "/metrics").body.decode()
        series = dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
        for name in ['hermod_ingested_rows_total{table="t"}',
                     'hermod_rejected_rows_total{table="t"}',
                     "hermod_query_seconds_count", 'hermod_http_replies_total{status="400"}']:
            self.assertEqual(series[name], "1", name)
        for name in ['hermod_phase_rows{phase="ram"}', 'hermod_memory_bytes{use="ingest"}',
                     "hermod_freshness_seconds_count", "hermod_binlog_sync_seconds_count",
                     "hermod_open_segments"]:
            self.assertGreater(float(series[name]), 0, name)

    @unittest.skipUnless(shutil.which("promtool"), "promtool comes with the package prometheus")
    def test_prometheus_finds_no_fault_in_the_metrics(self):
        text = self.server.request("GET", "/metrics").body
        result = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)
