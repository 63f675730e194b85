"""OTLP logs in both encodings, over HTTP and from Kafka."""

import json
import struct
import subprocess

from .support import SystemTest, wait_for

JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number, *parts):
    content = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def as_json(*records, resource=()):
    logs = {"scopeLogs": [{"logRecords": records}], "resource": {"attributes": resource}}
    return json.dumps({"resourceLogs": [logs]}).encode()


def as_protobuf(*records, resource=b""):
    return field(1, field(2, *(field(2, record) for record in records)), field(1, resource))


# One request in each encoding, with the resource after its records and a field of the future.
JSON_REQUEST = as_json(
    {"observedTimeUnixNano": "1772366400000000001", "severityNumber": 13, "future": [1],
     "body": {"intValue": 7}, "spanId": "00000000000000AB",
     "attributes": [{"key": "big", "value": {"intValue": "9007199254740993"}},
                    {"key": "raw", "value": {"bytesValue": "/w=="}},
                    {"key": "nan", "value": {"doubleValue": "NaN"}},
                    {"key": "none", "value": {}}]},
    resource=[{"key": "host", "value": {"stringValue": "a"}}])
PROTOBUF_REQUEST = as_protobuf(
    b"\x59" + struct.pack("<Q", 1772366400000000001) + b"\x10\x0d" + field(99, b"future") +
    field(5, b"\x18\x07") + field(10, bytes(7) + b"\xab") +
    field(6, field(1, b"big"), field(2, b"\x18" + varint(9007199254740993))) +
    field(6, field(1, b"raw"), field(2, field(7, b"\xff"))) +
    field(6, field(1, b"nan"), field(2, b"\x21" + struct.pack("<d", float("nan")))) +
    field(6, field(1, b"none"), field(2)),
    resource=field(1, field(1, b"host"), field(2, field(1, b"a"))))
ROW = {"timestamp": "2026-03-01T12:00:00.000000001Z", "severity": "WARN", "severity_number": 13,
       "message": "7", "span_id": "00000000000000ab", "attributes.big": 9007199254740993,
       "attributes.raw": "/w==", "attributes.nan": "nan", "resource.host": "a"}
REQUESTS = [(JSON_REQUEST, JSON), (PROTOBUF_REQUEST, PROTOBUF)]


class OtlpTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server()

    def export(self, body, headers=JSON, **options):
        return self.server.request("POST", "/v1/logs", body, headers, wait="visible", **options)

    def rows_of(self, table):
        reply = self.server.ask(f"SELECT * FROM {table}", format="ndjson")
        return list(map(json.loads, reply.body.splitlines())) if reply.status == 200 else []

    def test_both_encodings_give_the_same_row(self):
        self.assertEqual(self.export(JSON_REQUEST).json(), {})
        reply = self.export(PROTOBUF_REQUEST, PROTOBUF)
        self.assertEqual((reply.status, reply.headers["Content-Type"], reply.body),
                         (200, "application/x-protobuf", b""))
        self.server.send("otel_logs", PROTOBUF_REQUEST, format="otlp", wait="visible").json()
        self.assertEqual(self.rows_of("otel_logs"), [ROW] * 3)

    def test_a_source_takes_both_and_rejects_what_is_neither(self):
        broker = self.start_broker()
        broker.tell("topic otlp_logs 1")
        for message in (JSON_REQUEST, PROTOBUF_REQUEST[:-1], PROTOBUF_REQUEST):
            subprocess.run(["kcat", "-P", "-b", broker.address, "-t", "otlp_logs",
                            self.write_file("message", message)], check=True)
        self.server.rows("CREATE SOURCE s INTO t FROM KAFKA "
                         f"(brokers = '{broker.address}', topic = 'otlp_logs', format = 'otlp')")
        wait_for(lambda: len(self.rows_of("t")) >= 2, "both rows")
        self.assertEqual(self.rows_of("t"), [ROW] * 2)
        [reject] = wait_for(lambda: self.rows_of("_rejects"), "the reject")
        self.assertIn("cut short", reject["reason"])
        self.assertIn("offset 1", reject["origin"])

    def test_a_record_with_no_time_gets_its_arrival(self):
        self.export(as_json({"body": {"stringValue": "m"}})).json()
        self.assertEqual(self.server.rows(
            "SELECT message FROM otel_logs WHERE timestamp > now() - INTERVAL 1 HOUR"), [["m"]])

    def test_a_rejected_record_is_a_partial_success(self):
        self.server.rows("CREATE TABLE t (message BIGINT)")
        records = [{"body": {"stringValue": text}} for text in ("1", "x")]
        partial = self.export(as_json(*records), table="t").json()["partialSuccess"]
        self.assertEqual(partial["rejectedLogRecords"], "1")
        self.assertIn("record 2", partial["errorMessage"])

        request = as_protobuf(*(field(5, field(1, text)) for text in (b"1", b"x")))
        self.assertEqual(self.export(request, PROTOBUF, table="t").body,
                         field(1, b"\x08\x01", field(2, partial["errorMessage"].encode())))
        self.assertEqual(self.server.rows("SELECT message FROM t"), [[1], [1]])

    def test_a_bad_request_is_refused_whole(self):
        nested = field(1, b"x")
        for _ in range(1000):
            nested = field(5, field(1, nested))
        repeated = field(1, field(1, b"k"), field(2, field(1, b"x" * 10**6)))
        for body, headers, status, hint in [
            (b'{"resourceLogs":[', JSON, 400, b"JSON"),
            (b'{"resourceSpans":[{}]}', JSON, 400, b"resourceLogs"),
            (as_json({}, {"timeUnixNano": "noon"}), JSON, 400, b"timeUnixNano"),
            (JSON_REQUEST, {"Content-Type": "text/plain"}, 400, b"Content-Type"),
            (JSON_REQUEST, PROTOBUF, 400, b"Protobuf"),
            (as_protobuf(field(5, nested)), PROTOBUF, 400, b"100 levels"),
            (as_protobuf(*[b""] * 10**4, resource=repeated), PROTOBUF, 413, b"100 MiB"),
        ]:
            reply = self.export(body, headers)
            self.assertEqual(reply.status, status, reply.body)
            self.assertIn(hint, reply.body)
        self.assertEqual(self.export(b"{}").json(), {})
        self.assertEqual(self.server.rows("SHOW TABLES"), [])

    def test_no_damaged_body_brings_the_route_down(self):
        for body, headers in REQUESTS:
            for cut in range(len(body)):
                for damaged in (body[:cut], body[:cut] + self.dice.randbytes(1) + body[cut + 1:]):
                    self.assertIn(self.export(damaged, headers).status, (200, 400), damaged)
            self.assertEqual(self.export(body, headers).status, 200)
