"""Elasticsearch's bulk API, and the requests that its shippers document."""

import gzip

from .support import SystemTest, lines

NDJSON = {"Content-Type": "application/x-ndjson"}


def statuses(reply):
    return [result["status"] for item in reply["items"] for result in item.values()]


class BulkTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server("--elasticsearch-version", "9.1.0")

    def bulk(self, body, path="/_bulk", headers=NDJSON, **options):
        body = body if isinstance(body, bytes) else lines(body)
        return self.server.request("POST", path, body, headers, refresh="true", **options)

    def probe(self, method, path, body=None):
        reply = self.server.request(method, path, body)
        self.assertEqual((reply.status, reply.headers["X-Elastic-Product"]), (200, "Elasticsearch"))
        return reply.json() if reply.body else None

    def test_one_item_for_each_action_in_order(self):
        self.server.rows("CREATE TABLE k (id BIGINT PRIMARY KEY, v VARCHAR)")
        self.server.insert("k", [{"id": 1, "v": "first"}])
        reply = self.bulk([{"create": {"_id": "2"}}, {"v": "b"},
                           {"index": {"_index": "other"}}, {"v": "elsewhere"},
                           {"create": {"_id": "1"}}, {"v": "again"}], "/k/_bulk").json()
        self.assertEqual((reply["errors"], statuses(reply)), (True, [201, 201, 409]))
        self.assertEqual(reply["items"][0]["create"],
                         {"_index": "k", "_id": "2", "status": 201, "result": "created"})
        self.assertEqual(reply["items"][2]["create"]["error"]["type"],
                         "version_conflict_engine_exception")
        self.assertEqual(self.server.rows("SELECT * FROM k ORDER BY id"), [[1, "first"], [2, "b"]])
        self.assertEqual(self.server.value("SELECT v FROM other"), "elsewhere")

    def test_an_unfit_document_stops_no_other(self):
        self.server.rows("CREATE TABLE t (n BIGINT)")
        action = b'{"index":{"_index":"t"}}\n'
        reply = self.bulk(action + b'{"n":1}\n' + action + b'{"n":"x"}\n' + action + b'{"n":3}\n' +
                          action + b'{"n":\n' + b'{"index":{"_index":"_tables"}}\n{}').json()
        self.assertEqual(statuses(reply), [201, 400, 201, 400, 400])
        self.assertIn('"n"', reply["items"][1]["index"]["error"]["reason"])
        self.assertEqual(self.server.rows("SELECT n FROM t ORDER BY n"), [[1], [3]])
        self.assertEqual(self.server.rows("SELECT origin, raw FROM _rejects ORDER BY origin"),
                         [["_bulk line 4", '{"n":"x"}'], ["_bulk line 8", '{"n":']])

    def test_update_and_delete_need_a_key(self):
        self.server.rows("CREATE TABLE k (_id VARCHAR PRIMARY KEY, a BIGINT, b BIGINT)")
        actions = [{"index": {"_id": "x"}}, {"a": 1, "b": 1}, {"index": {"_id": 7}}, {"a": 2},
                   {"update": {"_id": "x"}}, {"doc": {"b": 5}}, {"delete": {"_id": "7"}},
                   {"update": {"_id": "x"}}, {"script": "ctx._source.a++"}, {"delete": {}}]
        self.assertEqual(statuses(self.bulk(actions, "/k/_bulk").json()),
                         [201, 201, 200, 200, 400, 400])
        self.assertEqual(self.server.rows("SELECT * FROM k"), [["x", 1, 5]])
        self.assertEqual(statuses(self.bulk(actions, "/log/_bulk").json()),
                         [201, 201, 400, 400, 400, 400])
        self.assertEqual(self.server.rows("SELECT _id, a FROM log ORDER BY a"),
                         [["x", 1], ["7", 2]])

    def test_every_item_of_a_flood_of_rejects_fails(self):
        reply = self.bulk(b'{"index":{}}\n1\n' * 100_100 + b'{"index":{}}\n{"n":1}', "/t/_bulk")
        self.assertEqual(statuses(reply.json()), [400] * 100_100 + [201])

    def test_filebeat_with_only_the_host_set(self):
        self.assertEqual(self.probe("GET", "/")["version"]["number"], "9.1.0")
        self.assertEqual(self.probe("GET", "/_license")["license"]["status"], "active")
        self.probe("GET", "/_ilm/policy/filebeat")
        self.probe("HEAD", "/_index_template/filebeat-9.1.0")
        self.probe("PUT", "/_index_template/filebeat-9.1.0", b"{" + b" " * 10**6 + b"}")
        self.probe("GET", "/_data_stream/filebeat-9.1.0")
        body = lines([{"create": {"_index": "filebeat-9.1.0"}},
                      {"@timestamp": "2026-03-01T12:00:00.000Z", "log": {"offset": 0}}])
        self.bulk(gzip.compress(body), headers=NDJSON | {"Content-Encoding": "gzip"}).json()
        self.assertEqual(self.server.rows('SELECT * FROM "filebeat-9.1.0"'),
                         [["2026-03-01T12:00:00Z", 0]])

    def test_vector_with_its_health_check(self):
        self.assertEqual(self.probe("GET", "/_cluster/health")["status"], "green")
        self.bulk([{"index": {"_index": "vector"}}, {"message": "m"}], timeout="60s").json()
        self.assertEqual(self.server.rows("SELECT message FROM vector"), [["m"]])

    def test_logstash_with_its_probes(self):
        self.probe("HEAD", "/")
        self.assertEqual(self.probe("GET", "/_license")["license"]["type"], "basic")
        self.assertFalse(self.probe("GET", "/_xpack")["features"]["ilm"]["available"])
        self.probe("HEAD", "/_template/logstash")
        self.assertTrue(self.probe("PUT", "/_index_template/ecs-logstash", b"{}")["acknowledged"])
        reply = self.bulk([{"create": {"_id": None, "_index": "logs", "routing": None}}, {"n": 1}],
                          filter_path="errors,items.*.error,items.*.status").json()
        self.assertEqual((reply["errors"], statuses(reply)), (False, [201]))
        self.assertEqual(self.server.rows("SELECT n FROM logs"), [[1]])

    def test_rsyslogs_type_is_ignored(self):
        self.bulk([{"index": {"_index": "t", "_type": "events"}}, {"n": 1}],
                  headers={"Content-Type": "application/json; charset=utf-8"}).json()
        self.assertEqual(self.server.rows("SELECT n FROM t"), [[1]])

    def test_a_body_whose_actions_cannot_be_read_writes_nothing(self):
        good = b'{"index":{"_index":"t"}}\n{"n":1}\n'
        for body, status, hint in [
            (b"", 400, "no actions"),
            (good + b'{"n":2}\n', 400, "line 3"),
            (good + b'{"index":{"_index":"t"}}\n', 400, "cut short"),
            (good + b'{"upsert":{}}\n{}\n', 400, "index, create"),
            (good + b'{"index":{}}\n{}\n', 400, "no _index"),
            (good + b'{"index":{"_index":["t"]}}\n{}\n', 400, "a string"),
            (b'{"delete":{"_index":"t"}}\n' * 500_001, 413, "500000"),
            (b"".join(b'{"delete":{"_index":"t%d"}}\n' % n for n in range(1001)), 413, "1000"),
        ]:
            self.assertIn(hint, self.bulk(body).error(status)["reason"])
        self.assertEqual(self.server.rows("SHOW TABLES"), [])

    def test_no_damaged_body_brings_the_route_down(self):
        self.server.rows("CREATE TABLE k (id BIGINT PRIMARY KEY)")
        body = lines([{"create": {"_id": "1"}}, {"a": {"b": [1]}}, {"delete": {"_id": "1"}},
                      {"update": {"_id": "2"}}, {"doc": {"a": "\u00e9"}}])
        for cut in range(len(body)):
            for damaged in (body[:cut], body[:cut] + self.dice.randbytes(1) + body[cut + 1:]):
                self.assertIn(self.bulk(damaged, "/k/_bulk").status, (200, 400), damaged)
        self.assertFalse(self.bulk(body, "/k/_bulk").json()["errors"])
