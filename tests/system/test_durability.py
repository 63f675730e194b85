"""What writers over HTTP can count on, whenever the server ends."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from .support import DISCONNECTED, SystemTest, hermod, lines, wait_for


class DurabilityTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server()

    def write_until(self, end_server, send):
        """Calls send(number) from three threads, and returns the numbers that were answered."""
        numbers, answered = itertools.count(), []

        def write():
            for number in numbers:
                try:
                    send(number).json()
                except DISCONNECTED:
                    return
                answered.append(number)

        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(write) for _ in range(3)]
            try:
                wait_for(lambda: len(answered) > 5, "the first replies")
                time.sleep(self.dice.uniform(0, 0.3))
            finally:
                end_server()
        for writer in writers:
            writer.result()
        self.server.start()
        return set(answered), next(numbers)

    def test_an_answered_request_is_kept_and_no_request_is_split(self):
        self.server.rows("CREATE TABLE t (turn BIGINT, request BIGINT)")
        for turn, end_server in enumerate([self.server.kill] * 4 + [self.server.stop]):
            def send(number):
                return self.server.send("t", lines([{"turn": turn, "request": number}] * 40))

            answered, _ = self.write_until(end_server, send)
            stored = dict(self.server.rows(
                f"SELECT request, count(*) FROM t WHERE turn = {turn} GROUP BY request"))
            self.assertLessEqual(answered, set(stored))
            self.assertEqual(set(stored.values()), {40})

    def test_a_resent_increment_counts_once(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, hits BIGINT)")
        body, total = lines({"id": n, "$inc": {"hits": 1}} for n in range(20)), 0
        for turn in range(3):
            def send(number):
                return self.server.send("t", body, {"Idempotency-Key": f"{turn}/{number}"})

            _, attempted = self.write_until(self.server.kill, send)
            for number in range(attempted):
                self.assertEqual(send(number).json()["accepted"], 20)
            total += attempted
            self.server.rows("FLUSH TABLE t" if turn == 1 else "COMMIT TABLE t")
            self.assertEqual(self.server.rows("SELECT hits FROM t"), [[total]] * 20)

    def test_a_change_shows_only_at_its_commit(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, stock BIGINT, name TEXT) "
                         "WITH (commit_interval = '1h')")
        self.server.insert("t", [{"id": 1, "stock": 9, "name": "red mug"}, {"id": 2, "stock": 4}])
        self.server.send("t", lines([
            {"id": 1, "$inc": {"stock": -1}, "$set": {"name": "blue mug"}},
            {"id": 2, "$delete": True},
            {"id": 1, "$inc": {"stock": -2}},
        ])).json()
        everything = "SELECT id, stock, name FROM t ORDER BY id"
        self.assertEqual(self.server.rows(everything), [[1, 9, "red mug"], [2, 4, None]])
        self.server.rows("COMMIT TABLE t")
        for phase in self.server.each_phase("t"):
            self.assertEqual(self.server.rows(everything), [[1, 6, "blue mug"]], phase)
            self.assertEqual(self.server.rows("SELECT id FROM t WHERE match(name, 'red')"), [])

    def test_readers_see_whole_requests_while_segments_merge(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, coins BIGINT)")
        self.server.insert("t", [{"id": n, "coins": 10} for n in range(100)])
        finished = threading.Event()

        def read():
            totals = set()
            while not finished.is_set():
                totals.add(tuple(self.server.rows("SELECT count(*), sum(coins) FROM t")[0]))
            return totals

        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(read)
            try:
                for step in range(100):
                    payer, payee = self.dice.sample(range(100), 2)
                    self.server.insert("t", [{"id": payer, "$inc": {"coins": -3}},
                                             {"id": payee, "$inc": {"coins": 3}}])
                    if step % 10 == 0:
                        self.server.rows("OPTIMIZE TABLE t")
            finally:
                finished.set()
        self.assertEqual(reader.result(), {(100, 1000)})

    def test_statements_that_change_rows_survive_a_kill(self):
        self.server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT)")
        for statement, rows in [
            ("INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)", [[1, 10], [2, 20], [3, 30]]),
            ("UPDATE t SET n = n + id WHERE id > 1", [[1, 10], [2, 22], [3, 33]]),
            ("DELETE FROM t WHERE n = 22", [[1, 10], [3, 33]]),
        ]:
            self.server.rows(statement)
            self.server.kill_and_restart()
            self.assertEqual(self.server.rows("SELECT id, n FROM t ORDER BY id"), rows, statement)

    def test_sigterm_leaves_every_row_on_disk(self):
        self.server.send("t", lines([{"n": 1}] * 5)).json()
        self.server.stop()
        self.server.start()
        self.assertEqual(
            self.server.rows("SELECT phase, row_count FROM _segments WHERE table_name = 't'"),
            [["disk", 5]])

    def test_a_backup_is_a_data_directory_of_its_instant(self):
        self.server.insert("t", [{"n": 1}])
        self.server.rows("BACKUP TO 'first'")
        self.server.insert("t", [{"n": 2}])
        self.server.stop()
        self.server.data = (self.server.data / "backups/first").rename(self.folder / "restored")
        self.server.start()
        self.assertEqual(self.server.rows("SELECT n FROM t"), [[1]])

    def test_check_names_a_damaged_file(self):
        self.server.insert("t", [{"n": self.dice.getrandbits(60)} for _ in range(30_000)])
        self.server.stop()
        self.assertEqual(hermod("check", "--data", self.server.data).returncode, 0)

        files = [file for file in self.server.data.rglob("*") if file.is_file()]
        victim = max(files, key=lambda file: file.stat().st_size)
        content = bytearray(victim.read_bytes())
        content[len(content) // 3] ^= 0x10
        victim.write_bytes(content)
        result = hermod("check", "--data", self.server.data)
        self.assertEqual(result.returncode, 1)
        self.assertIn(victim.name, result.stdout)
