"""From a broker to answers, through kills and outages."""

import time
from collections import Counter

from .support import SystemTest, lines, wait_for

PHRASES = ["disk full", "full disk scan", "Retry after timeout", "cache miss", "peer 10.0.0.1 left"]


def log_rows(dice, count):
    return [
        {
            "seq": seq,
            "ts": f"2026-03-{dice.randint(1, 4):02}T{dice.randrange(24):02}:00:00Z",
            "host": f"web-{dice.randrange(30)}",
            "bytes": dice.choice([None, dice.randrange(10**6)]),
            "message": dice.choice(PHRASES),
        }
        for seq in range(count)
    ]


def expected_answers(rows):
    sizes = [row["bytes"] for row in rows if row["bytes"] is not None]
    hosts = Counter(row["host"] for row in rows if row["ts"] >= "2026-03-03")
    by_time = sorted(rows, key=lambda row: (row["ts"], row["seq"]))
    return {
        "SELECT count(*), count(bytes), sum(bytes), max(bytes) FROM logs":
            [[len(rows), len(sizes), sum(sizes), max(sizes)]],
        "SELECT host, count(*) FROM logs WHERE ts >= '2026-03-03' GROUP BY host ORDER BY host":
            sorted(map(list, hosts.items())),
        "SELECT seq, ts, message FROM logs ORDER BY ts, seq LIMIT 10 OFFSET 3":
            [[row["seq"], row["ts"], row["message"]] for row in by_time[3:13]],
        """SELECT seq FROM logs WHERE match(message, '"disk full" OR RETRY') ORDER BY seq""":
            [[row["seq"]] for row in rows if row["message"] in (PHRASES[0], PHRASES[2])],
    }


class KafkaTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.broker = self.start_broker()
        self.broker.tell("topic events 3")
        self.server = self.start_server()

    def create_source(self, table):
        self.server.rows(f"CREATE SOURCE feed INTO {table} FROM KAFKA "
                         f"(brokers = '{self.broker.address}', topic = 'events')")

    def wait_until_read(self, messages, table):
        offsets = "SELECT sum(next_offset) FROM _sources"
        wait_for(lambda: self.server.value(offsets) == messages, f"{messages} messages")
        self.server.rows(f"COMMIT TABLE {table}")

    def test_logs_give_the_same_answers_in_every_phase(self):
        rows = log_rows(self.dice, 4000)
        self.broker.send("events", lines(rows))
        self.create_source("logs")
        self.wait_until_read(len(rows), "logs")
        for phase in self.server.each_phase("logs"):
            for statement, answer in expected_answers(rows).items():
                self.assertEqual(self.server.rows(statement), answer, f"{phase}: {statement}")

    def test_kills_neither_lose_nor_double_a_message(self):
        self.server.rows("CREATE TABLE t (seq BIGINT)")
        self.create_source("t")
        rounds, batch = 8, 2000
        for turn in range(rounds):
            good = lines({"seq": turn * batch + n} for n in range(batch))
            self.broker.send("events", good + b"broken %d\n" % turn)
            time.sleep(self.dice.uniform(0, 0.4))
            if self.dice.random() < 0.3:
                self.server.rows("FLUSH TABLE t")
            self.server.kill_and_restart()
        self.wait_until_read(rounds * (batch + 1), "t")
        self.server.kill_and_restart()
        self.assertEqual(self.server.rows("SELECT count(*), count(DISTINCT seq) FROM t"),
                         [[rounds * batch, rounds * batch]])
        self.assertEqual(self.server.rows("SELECT raw FROM _rejects ORDER BY raw"),
                         [[f"broken {turn}"] for turn in range(rounds)])

    def test_kills_apply_each_increment_once(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, hits BIGINT)")
        self.create_source("t")
        increments = lines({"id": n % 8, "$inc": {"hits": 1}} for n in range(800))
        for _ in range(5):
            self.broker.send("events", increments)
            time.sleep(self.dice.uniform(0, 0.4))
            self.server.kill_and_restart()
        self.wait_until_read(4000, "t")
        self.assertEqual(self.server.rows("SELECT hits FROM t"), [[500]] * 8)

    def test_a_source_outlasts_a_pause_a_restart_and_an_outage(self):
        self.broker.send("events", b'{"n": 1}\n')
        self.create_source("t")
        self.wait_until_read(1, "t")
        self.server.rows("PAUSE SOURCE feed")
        self.broker.send("events", b'{"n": 2}\n')
        self.server.kill_and_restart()
        self.assertEqual(self.server.rows("SELECT DISTINCT state FROM _sources"), [["paused"]])
        self.server.rows("CREATE TABLE u (n BIGINT)")
        self.server.rows("CREATE SOURCE witness INTO u FROM KAFKA"
                         f" (brokers = '{self.broker.address}', topic = 'events')")
        wait_for(lambda: self.server.value("SELECT count(*) FROM u") == 2, "the other source")
        self.server.rows("DROP SOURCE witness")
        self.assertEqual(self.server.rows("SELECT n FROM t"), [[1]])

        self.broker.tell("go_away")
        self.server.rows("RESUME SOURCE feed")
        self.broker.tell("come_back")
        self.wait_until_read(2, "t")
        self.assertEqual(self.server.rows("SELECT n FROM t ORDER BY n"), [[1], [2]])
