"""Tokens, their roles and tables, and what holds without any."""

import base64
import json

from .support import SystemTest, hermod, lines

CONFIGURATION = b"""
[[tokens]]
token = "admin-0123456789abcdef"
role = "admin"

[[tokens]]
token = "reader-0123456789abcdef"
role = "read"

[[tokens]]
token = "team-reader-0123456789abcdef"
role = "read"
tables = ["open", "team_*"]

[[tokens]]
token = "team-writer-0123456789abcdef"
role = "write"
tables = ["open", "team_*"]

[[tokens]]
token = "team-admin-0123456789abcdef"
role = "admin"
tables = ["open", "team_*"]
"""
OTLP = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [{"severityNumber": 9}]}]}]})
JSON = {"Content-Type": "application/json"}


class TokenTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server("--config", self.write_file("hermod.toml", CONFIGURATION))
        self.become("admin")
        self.server.send("open", b'{"n": 1}\nmalformed', wait="visible").json()
        self.server.send("secret", b'{"n": 2, "classified": 3}\nclassified', wait="visible").json()
        self.server.rows("CREATE VIEW team_good AS SELECT n FROM open")
        self.server.rows("CREATE VIEW team_leak AS SELECT n FROM secret")
        self.server.rows("CREATE VIEW secret_view AS SELECT 'classified'")

    def become(self, who):
        self.server.token = f"{who}-0123456789abcdef"

    def assert_forbidden(self, *statements):
        for statement in statements:
            self.assertEqual(self.server.ask(statement).status, 403, statement)

    def test_every_route_with_data_needs_a_token(self):
        for self.server.token in (None, "wrong", "admin-0123456789abcde"):
            for route in ["POST /v1/sql", "GET /v1/tail", "POST /v1/tables/t/rows", "POST /v1/logs",
                          "POST /_bulk", "GET /metrics", "GET /", "GET /_cluster/health"]:
                reply = self.server.request(*route.split())
                self.assertEqual(reply.error(401)["code"], "unauthenticated", route)
                self.assertIn("Basic", reply.headers["WWW-Authenticate"])
            for path in ("/healthz", "/readyz", "/"):
                reply = self.server.request("GET", path, headers={"Accept": "text/html"})
                self.assertEqual(reply.status, 200)

    def test_a_browser_is_not_offered_its_own_dialog(self):
        self.server.token = None
        reply = self.server.request("POST", "/v1/sql", headers={"User-Agent": "Mozilla/5.0"})
        self.assertNotIn("Basic", reply.headers["WWW-Authenticate"])

    def test_a_token_may_be_a_password_and_lifts_only_the_host_check(self):
        password = base64.b64encode(b"anyone:reader-0123456789abcdef").decode()
        for headers, status in [({"Authorization": f"basic {password}"}, 200),
                                ({"Authorization": "Basic ???"}, 401),
                                ({"Host": "logs.example"}, 200),
                                ({"Origin": "http://elsewhere.example"}, 403)]:
            reply = self.server.request("POST", "/v1/sql", "SELECT 1", headers)
            self.assertEqual(reply.status, status, headers)

    def test_roles(self):
        self.become("reader")
        self.assertEqual(self.server.value("SELECT n FROM secret"), 2)
        self.assertEqual(self.server.request("GET", "/metrics").status, 200)
        self.assert_forbidden("INSERT INTO open (n) VALUES (1)", "DELETE FROM open")
        for path in ("/v1/tables/open/rows", "/open/_bulk", "/v1/logs"):
            self.assertEqual(self.server.request("POST", path, OTLP, JSON).status, 403)

        self.become("team-writer")
        self.server.insert("team_new", [{"n": 1}])
        self.server.rows("INSERT INTO team_new (n) SELECT n FROM open")
        self.assert_forbidden("DROP TABLE team_new", "CREATE VIEW team_v AS SELECT 1")

        self.become("team-admin")
        self.server.rows("DROP TABLE team_new")

    def test_no_query_reaches_another_table(self):
        self.become("team-reader")
        for name in ("open", "OPEN", "team_good"):
            self.assertEqual(self.server.rows(f"SELECT n FROM {name}"), [[1]])
        self.assert_forbidden(
            "SELECT * FROM secret", "SELECT * FROM SECRET", "SELECT * FROM open, secret",
            "SELECT n FROM open UNION ALL SELECT n FROM secret",
            "SELECT * FROM open JOIN secret USING (n)", "SELECT (SELECT max(n) FROM secret)",
            "SELECT * FROM open WHERE n IN (SELECT n FROM secret)",
            "WITH open AS (SELECT * FROM secret) SELECT * FROM open",
            "SELECT * FROM team_leak", "SELECT * FROM secret_view", "EXPLAIN SELECT * FROM secret",
            "DESCRIBE secret", "SHOW CREATE TABLE secret", "SHOW CREATE VIEW secret_view")
        for options in [{"table": "secret"},
                        {"table": "open", "where": "n IN (SELECT n FROM secret)"}]:
            self.assertEqual(self.server.request("GET", "/v1/tail", **options).status, 403)
        self.assertEqual(self.server.request("GET", "/metrics").status, 403)

    def test_an_error_does_not_tell_which_tables_exist(self):
        self.become("team-reader")
        existing, missing = (self.server.ask(f"SELECT * FROM {name}").error(403)["message"]
                             for name in ("secret", "secrez"))
        self.assertEqual(existing.replace("secret", "secrez"), missing)
        self.assertIn("team_good", self.server.ask("SELECT * FROM team_god").error(404)["message"])

    def test_no_change_reaches_another_table(self):
        self.become("team-admin")
        self.assert_forbidden(
            "INSERT INTO secret (n) VALUES (1)", "INSERT INTO open (n) SELECT n FROM secret",
            "DELETE FROM secret", "DELETE FROM open WHERE n IN (SELECT n FROM secret)",
            "DELETE FROM _rejects", "DROP TABLE secret", "DROP VIEW secret_view",
            "FLUSH TABLE secret", "ALTER TABLE secret ADD COLUMN m BIGINT",
            "CREATE TABLE other (n BIGINT)", "CREATE TABLE team_copy AS SELECT n FROM secret",
            "CREATE VIEW team_v AS SELECT * FROM secret", "CREATE VIEW other AS SELECT 1",
            "CREATE VIEW team_v AS FROM _tables", "CREATE TABLE team_copy AS FROM _REJECTS",
            "CREATE INDEX i ON open (n)", "DROP INDEX i",
            "BACKUP TO 'b'", "KILL QUERY 1", "PAUSE SOURCE s",
            f"CREATE SOURCE s INTO open FROM KAFKA (brokers = '127.0.0.1:{self.server.port}', "
            "topic = 't')")
        self.assertEqual(self.server.send("secret", lines([{"n": 1}])).status, 403)
        self.assertEqual(self.server.request("POST", "/v1/logs", OTLP, JSON).status, 403)
        actions = lines([{"index": {"_index": "secret"}}, {}, {"index": {"_index": "open"}}, {}])
        items = self.server.request("POST", "/_bulk", actions, refresh="true").json()["items"]
        self.assertEqual([item["index"]["status"] for item in items], [403, 201])
        self.become("admin")
        self.assertEqual(self.server.value("SELECT count(*) FROM secret"), 1)

    def test_system_tables_show_only_a_tokens_own(self):
        self.server.rows(f"CREATE SOURCE feed INTO secret FROM KAFKA "
                         f"(brokers = '{self.start_broker().address}', topic = 'classified')")
        for table in ("open", "secret"):
            self.server.rows(f"FLUSH TABLE {table}")
        self.become("team-reader")
        self.assertEqual(self.server.rows("SHOW TABLES"), [["open"], ["team_good"], ["team_leak"]])
        self.assertEqual(self.server.rows("SELECT name FROM _tables WHERE kind = 'table'"),
                         [["open"]])
        for table in ("_segments", "_columns", "_shards", "_jobs", "_rejects", "_REJECTS"):
            self.assertEqual(self.server.rows(f"SELECT DISTINCT table_name FROM {table}"),
                             [["open"]], table)
        for table in ("_sources", "_queries"):
            self.assertEqual(self.server.rows(f"SELECT * FROM {table}"), [])
        self.assertEqual(self.server.rows("SELECT count(*), min(raw) FROM _rejects"),
                         [[1, "malformed"]])
        failing = "SELECT * FROM _rejects WHERE CAST(nullif(raw, 'malformed') AS BIGINT) > 0"
        self.assertEqual(self.server.rows(failing), [])

    def test_a_tail_of_the_rejects_shows_only_a_tokens_own(self):
        self.become("team-reader")
        stream = self.open_tail(self.server, table="_rejects")
        self.become("admin")
        self.server.send("secret", b"classified", wait="visible")
        self.server.send("open", b"harmless", wait="visible")
        self.assertEqual(json.loads(stream.readline())["raw"], "harmless")


class DefaultsTest(SystemTest):
    def test_without_tokens_only_known_names_and_sites_are_served(self):
        server = self.start_server("--allow-host", "logs.example")
        for headers, status in [({"Host": "logs.example:7440"}, 200),
                                ({"Host": "rebound.example"}, 403),
                                ({"Origin": "http://elsewhere.example"}, 403)]:
            for path in ("/v1/sql", "/"):
                reply = server.request("GET", path, headers=headers, q="SELECT 1")
                self.assertEqual(reply.status, status, (path, headers))

    def test_sql_opens_no_file_outside_the_data_directory(self):
        server = self.start_server()
        outside = self.write_file("outside", b"")
        source = ("CREATE SOURCE s INTO t FROM KAFKA "
                  f"(brokers = '127.0.0.1:{server.port}', topic = 't'")
        for setting, value, hint in [
            ("ssl.ca.location", outside, "ssl.ca.pem"),
            ("ssl.key.location", outside, "ssl.key.pem"),
            ("sasl.oauthbearer.token.endpoint.url", f"file://{outside}", "https://"),
            ("sasl.kerberos.keytab", outside, "no setting"),
            ("plugin.library.paths", outside, "no setting"),
            ("timezone", outside, "time zone"),
        ]:
            error = server.ask(f"""{source}, "{setting}" = '{value}')""").error(400)
            self.assertIn(hint, error["message"])
        self.assertEqual(server.ask("BACKUP TO '../outside'").status, 400)

    def test_a_bad_configuration_is_placed_and_never_quotes_a_secret(self):
        token = '[[tokens]]\ntoken = "hidden-0123456789abcdef"\n'
        for text, hint in [
            ('tls_certficate = "a"', 'did you mean "tls_certificate"'),
            ('tls_key = "a"', "both"),
            ('[[token]]\ntoken = "hidden"', 'did you mean "tokens"'),
            ('[tokens]\ntoken = "hidden"', "[[tokens]]"),
            ('[[tokens]]\ntoken = "hidden"\nrole = "read"', "16"),
            ('admin_token = "hidden"', "16"),
            (token, "hermod.toml:1: a token needs role"),
            (token + 'role = "read"\ntable = ["a"]', 'did you mean "tables"'),
            (token + 'role = "read"\ntables = "a"', "a list"),
            (token + 'role = "read"\ntables = ["*_logs"]', "followed by *"),
            (token + 'role = "read"\nmemory = "1GB"', "above the first"),
            (2 * (token + 'role = "read"\n'), "hermod.toml:4: the same token"),
            ("no_auth = true\n" + token + 'role = "read"', "no_auth"),
        ]:
            done = hermod("serve", "--data", self.folder / "data", "--listen", "127.0.0.1:0",
                          "--config", self.write_file("hermod.toml", text.encode()))
            self.assertEqual(done.returncode, 1, text)
            self.assertIn(hint, done.stderr)
            self.assertNotIn("hidden", done.stderr)
