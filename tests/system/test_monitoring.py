"""The dashboard and alerts of monitoring/ under a real Prometheus, and the server's log."""

import http.client
import json
import re
import socket
import subprocess
from contextlib import closing
from urllib.parse import urlencode

from .support import DISCONNECTED, PROJECT, SystemTest, lines, needs, wait_for

MONITORING = PROJECT / "monitoring"
TOKEN = "admin-0123456789abcdef"


def dashboard_expressions():
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$instance", ".+").replace("$__rate_interval", "1m")
            for panel in panels for target in panel["targets"]]


def alert_series():
    expressions = re.findall(r"expr: (.*)", (MONITORING / "alerts.yml").read_text())
    return re.findall(r"\b(?:hermod|process)_\w+", " ".join(expressions))


@needs("promtool", "prometheus")
class PrometheusTest(SystemTest):
    def start_prometheus(self, server):
        configuration = {
            "global": {"scrape_interval": "250ms"},
            "rule_files": [str(MONITORING / "alerts.yml")],
            "scrape_configs": [{"job_name": "hermod", "authorization": {"credentials": TOKEN},
                                "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}]}],
        }
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self.port = unused.getsockname()[1]
        file = self.write_file("prometheus.yml", json.dumps(configuration).encode())
        self.prometheus = self.start_program(
            "prometheus", f"--config.file={file}", f"--storage.tsdb.path={self.folder}/tsdb",
            f"--web.listen-address=127.0.0.1:{self.port}", "--log.level=error")

    def has_data(self, expression):
        self.assertIsNone(self.prometheus.poll())
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
                connection.request("GET", "/api/v1/query?" + urlencode({"query": expression}))
                reply = connection.getresponse()
                self.assertIn(reply.status, (200, 503), expression)
                results = json.load(reply)["data"]["result"] if reply.status == 200 else []
        except DISCONNECTED:
            return False
        return any(result["value"][1] != "NaN" for result in results)

    def test_every_expression_has_data_from_a_loaded_server(self):
        server, broker = self.start_server("--admin-token", TOKEN), self.start_broker()
        server.token = TOKEN
        self.start_prometheus(server)
        broker.tell("topic events 2")
        server.rows("CREATE SOURCE feed INTO logs FROM KAFKA "
                    f"(brokers = '{broker.address}', topic = 'events')")
        waiting = dashboard_expressions() + alert_series()
        self.assertGreater(len(waiting), 30)

        def all_have_data():
            broker.send("events", lines({"n": n} for n in range(100)))
            server.send("logs", b'{"n": 1}\nunfit').json()
            server.rows("FLUSH TABLE logs")
            server.rows("SELECT n, count(*) FROM logs GROUP BY n")
            while waiting and self.has_data(waiting[0]):
                waiting.pop(0)
            return not waiting

        try:
            wait_for(all_have_data, "data")
        finally:
            self.assertEqual(waiting[:1], [])

    def test_each_alert_fires_when_it_should(self):
        done = subprocess.run(["promtool", "test", "rules", MONITORING / "alerts_test.yml"],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(re.findall(r"alert: (\w+)", (MONITORING / "alerts.yml").read_text()),
                         re.findall(r"alertname: (\w+)",
                                    (MONITORING / "alerts_test.yml").read_text()))


class LogTest(SystemTest):
    def test_json_lines_name_slow_statements_and_no_secret(self):
        server = self.start_server("--log-format", "json", "--slow-query", "0s",
                                   "--admin-token", TOKEN)
        server.token = TOKEN
        statement = "SELECT 'two\nlines \"quoted\"'"
        server.rows(statement)
        server.ask("CREATE SOURCE s INTO t FROM KAFKA (\"sasl.password\" = 'hidden')").error(400)
        server.stop()

        text = server.log.read_text()
        entries = list(map(json.loads, text.splitlines()))
        self.assertTrue(all({"time", "level", "message"} <= entry.keys() for entry in entries))
        good, failed = (entry for entry in entries if entry["message"] == "slow statement")
        self.assertEqual((good["sql"], good["outcome"], good["token"], good["rows_scanned"]),
                         (statement, "ok", "admin_token", 0))
        self.assertEqual(failed["outcome"], "failed")
        for secret in ("hidden", TOKEN):
            self.assertNotIn(secret, text)

    def test_a_text_line_cannot_be_forged_and_quick_statements_make_none(self):
        for threshold, count in [("0s", 1), ("1h", 0)]:
            server = self.start_server("--slow-query", threshold)
            server.rows("SELECT '\nforged'")
            logged = [line for line in server.log.read_text().splitlines() if "forged" in line]
            self.assertEqual(len(logged), count)
            for line in logged:
                self.assertRegex(line, r"Z warning slow statement elapsed_ms=\d+ .* sql=\"SELECT")
