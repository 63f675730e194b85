"""Real clients: rsyslog as docs/shippers.md sets it up, and the official Node.js libraries."""

import json
import re
import subprocess

from .support import PATIENCE_SECONDS, PROJECT, SystemTest, needs, wait_for

ADMIN = "admin-0123456789abcdef"
SHIPPER = "shipper-0123456789abcdef"
CONFIGURATION = f"""
admin_token = "{ADMIN}"

[[tokens]]
token = "{SHIPPER}"
role = "write"
tables = ["syslog", "events", "declared", "otel_logs"]
"""
MESSAGES = [f'line {n} says "caf\u00e9" \\ <b>' for n in range(500)]


def documented_blocks(language):
    page = (PROJECT / "docs/shippers.md").read_text()
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


class ShipperTest(SystemTest):
    def setUp(self):
        super().setUp()
        configuration = self.write_file("hermod.toml", CONFIGURATION.encode())
        self.server = self.start_server("--config", configuration)
        self.server.token = ADMIN

    def run_node(self, script):
        command = ["node", PROJECT / "tests/clients" / script, self.server.url, SHIPPER]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def ship_with_rsyslog(self, output):
        source = self.write_file("app.log", "".join(f"{text}\n" for text in MESSAGES).encode())
        configuration = f"""
            global(workDirectory="{self.folder}")
            module(load="imfile")
            input(type="imfile" file="{source}" tag="app" severity="warning")
            {documented_blocks("rsyslog")[0]}
            {output}"""
        self.start_program("rsyslogd", "-n", "-iNONE", "-f",
                           self.write_file("rsyslog.conf", configuration.encode()))

        def all_rows():
            reply = self.server.ask("SELECT message, severity FROM syslog "
                                    "WHERE app = 'app' AND ts > now() - INTERVAL 1 HOUR")
            rows = reply.json()["rows"] if reply.status == 200 else []
            return len(rows) >= len(MESSAGES) and rows

        self.assertCountEqual(wait_for(all_rows, "rsyslog's rows"),
                              [[text, "warning"] for text in MESSAGES])

    @needs("rsyslogd", "rsyslog-elasticsearch")
    def test_rsyslog_through_bulk(self):
        output = documented_blocks("rsyslog")[1]
        self.ship_with_rsyslog(
            output.replace("7440", str(self.server.port)).replace("TOKEN", SHIPPER))

    @needs("rsyslogd", "rsyslog-kafka")
    def test_rsyslog_through_kafka(self):
        broker = self.start_broker()
        broker.tell("topic syslog 2")
        self.server.rows(documented_blocks("sql")[0].replace("127.0.0.1:9092", broker.address))
        output = documented_blocks("rsyslog")[2]
        self.ship_with_rsyslog(output.replace("127.0.0.1:9092", broker.address))

    def test_the_elasticsearch_client(self):
        self.server.rows("CREATE TABLE declared (n BIGINT)")
        self.assertEqual(json.loads(self.run_node("elasticsearch.js")), {
            "version": "8.17.0", "statuses": [201, 400], "successful": 3000, "failed": 0,
            "refusal": [403, "security_exception"]})
        self.assertEqual(self.server.rows("SELECT n FROM declared"), [[1]])
        self.server.rows("COMMIT TABLE events")
        self.assertEqual(self.server.rows("SELECT sum(n), count(DISTINCT user.name) FROM events"),
                         [[sum(range(3000)), 3000]])

    def test_the_opentelemetry_exporters(self):
        self.run_node("opentelemetry.js")
        common = {"resource.service.name": "cart", "scope.name": "checkout", "scope.version": "1.2"}
        expected = [
            common | {"timestamp": "2026-03-01T12:00:00.123456789Z", "severity": "ERROR",
                      "severity_number": 17, "message": "paiement refus\u00e9",
                      "trace_id": "5b8efff798038103d269b633813fc60c", "span_id": "0000000000000042",
                      "attributes.count": -3, "attributes.ratio": 0.5, "attributes.retried": True,
                      "attributes.tags": '["a","b"]', "attributes.http.status": 502},
            common | {"timestamp": "2026-03-01T12:00:01Z", "severity": "Notice",
                      "event_name": "cart.viewed", "message": '{"items":2}', "body.items": 2},
        ]
        self.server.rows("COMMIT TABLE otel_logs")
        reply = self.server.ask("SELECT * FROM otel_logs", format="ndjson")
        rows = [{name: value for name, value in json.loads(line).items() if value is not None}
                for line in reply.body.splitlines()]
        self.assertCountEqual(rows, 2 * expected)
