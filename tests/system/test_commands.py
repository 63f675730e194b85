"""The program as people run it."""

import gzip
import os
import pty
import select
import signal
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .support import BUILD, CLEAN_ENVIRONMENT, PATIENCE_SECONDS, SystemTest, hermod, lines, wait_for

# With this in each row, a few thousand rows make several requests.
PADDING = " " * 2000


def padded_lines(rows):
    return lines(rows).replace(b"}\n", b"}" + PADDING.encode() + b"\n")


class LoadTest(SystemTest):
    def test_files_of_each_kind(self):
        server = self.start_server()
        skippable_frame = b"P*M\x18" + bytes(4)
        zstd = subprocess.run(["zstd"], input=b'{"n": 4}', capture_output=True, check=True).stdout
        files = [self.write_file("a.json", b'[{"n": 1},\n {"n": 2}]'),
                 self.write_file("b.csv.gz", gzip.compress(b"n;city\r\n3;Oslo\r\n")),
                 self.write_file("c.ndjson.zst", zstd),
                 self.write_file("d.zst", skippable_frame + zstd),
                 self.write_file("empty.json", b"")]
        result = server.command("load", "t", *files, "-", stdin=b'{"n": 5}')
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("6 rows", result.stdout)
        self.assertEqual(server.rows("SELECT n FROM t ORDER BY n"), [[1], [2], [3], [4], [4], [5]])

    def test_a_skipped_title_is_pointed_out(self):
        file = self.write_file("sales.csv", b"Sales for March\n\nitem,price\nhat,2\n")
        result = self.start_server().command("load", "t", file)
        self.assertEqual(result.returncode, 0)
        self.assertIn("warning: line 3 was taken as the header", result.stderr)

    def test_write_options_are_flags(self):
        server = self.start_server()
        server.command("load", "--format", "csv", "--time-format", "%d/%m/%Y %H:%M",
                       "--timezone", "Europe/Oslo", "t", "-", stdin=b"ts,n\n03/02/2026 13:00,1\n")
        self.assertEqual(server.rows("SELECT ts FROM t"), [["2026-02-03T12:00:00Z"]])

    def test_a_rejected_row_is_named_by_file_and_line(self):
        server = self.start_server()
        good = padded_lines({"n": n} for n in range(3000))
        file = self.write_file("rows.ndjson", good + b"{broken\n" + good)
        result = server.command("load", "t", file)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"{file}:3001: ", result.stderr)
        self.assertEqual(server.value("SELECT count(*) FROM t"), 6000)

    def test_a_file_in_the_wrong_format_is_not_all_sent_to_rejects(self):
        server = self.start_server()
        file = self.write_file("access", (b"plain text" + PADDING.encode() + b"\n") * 5000)
        result = server.command("load", "t", file)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "(?s)set the format option.*no more were sent")
        result = server.command("load", "--pattern", "(?<word>plain)", "t", file)
        self.assertIn("5,000 rows", result.stdout)

    def test_a_file_that_cannot_be_read_is_named(self):
        server = self.start_server()
        good = self.write_file("good.json", b'{"n": 1}')
        missing = server.command("load", "t", good, self.folder / "missing.json")
        self.assertEqual(missing.returncode, 1)
        self.assertIn("missing.json", missing.stderr)
        server.ask("SELECT * FROM t").error(404)

        cut = self.write_file("cut.json.gz", gzip.compress(b'{"n": 2}')[:-9])
        damaged = server.command("load", "t", good, cut)
        self.assertEqual(damaged.returncode, 1)
        self.assertIn("cut.json.gz", damaged.stderr)
        self.assertEqual(server.rows("SELECT n FROM t"), [[1]])

    def test_the_last_row_of_a_key_wins(self):
        server = self.start_server()
        server.rows("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT)")
        # The last request is tiny, and would overtake the one before it.
        rows = padded_lines({"id": n % 10, "n": n} for n in range(8000))
        files = [self.write_file("a.json", rows), self.write_file("b.json", b'{"id": 0, "n": -1}')]
        self.assertEqual(server.command("load", "t", *files).returncode, 0)
        self.assertEqual(server.rows("SELECT n FROM t ORDER BY id"),
                         [[-1]] + [[n] for n in range(7991, 8000)])

    def test_a_load_rides_out_a_kill_within_the_servers_memory(self):
        server = self.start_server("--memory", "200MB")
        server.rows("CREATE TABLE t (n BIGINT) WITH (commit_interval = '10ms')")
        file = self.write_file("rows.json", padded_lines({"n": n} for n in range(120_000)))
        with ThreadPoolExecutor(1) as pool:
            load = pool.submit(server.command, "load", "t", file)
            wait_for(lambda: server.value("SELECT count(*) FROM t") > 5000, "the first rows")
            server.kill()
            self.assertFalse(load.done())
            server.start()
        self.assertEqual(load.result().returncode, 0, load.result().stderr)
        self.assertEqual(server.rows("SELECT count(*), count(DISTINCT n) FROM t"), [[120_000] * 2])
        self.assert_memory_below(server.memory_bytes("VmHWM"), 200_000_000)


class SqlTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.server = self.start_server()
        self.server.insert("cities", [{"population": 700_000, "name": "Oslo"}])

    def test_one_statement(self):
        for flags, output in [
            ([], "name │ population\n─────┼───────────\nOslo │     700000\n"),
            (["--format", "csv"], "name,population\nOslo,700000\n"),
            (["--format", "ndjson"], '{"name":"Oslo","population":700000}\n'),
        ]:
            result = self.server.command("sql", *flags, "SELECT name, population FROM cities")
            self.assertEqual((result.returncode, result.stdout), (0, output))

    def test_a_script_stops_at_its_first_error(self):
        script = b"SELECT ';' AS a; -- one; two\nSELECT nmae\nFROM cities;\nDROP TABLE cities"
        result = self.server.command("sql", "--format", "csv", stdin=script)
        self.assertEqual((result.returncode, result.stdout), (1, 'a\n";"\n'))
        self.assertIn("line 2: SELECT nmae\n               ^\n", result.stderr)
        self.assertEqual(self.server.value("SELECT count(*) FROM cities"), 1)

    def test_a_server_that_is_not_there(self):
        self.server.stop()
        for arguments in (["sql", "SELECT 1"], ["load", "t", "-"]):
            result = self.server.command(*arguments)
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"cannot connect to 127.0.0.1:{self.server.port}", result.stderr)

    def test_the_shell_completes_continues_and_remembers(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        shell = self.enterContext(subprocess.Popen(
            [BUILD / "hermod", "sql", "--url", self.server.url], stdin=terminal, stdout=terminal,
            stderr=terminal, env=CLEAN_ENVIRONMENT | {"HOME": str(self.folder), "TERM": "xterm"},
            start_new_session=True))  # libedit passes a signal on to its whole process group.
        self.addCleanup(shell.kill)
        os.close(terminal)

        def type_and_expect(keys, *texts):
            os.write(keyboard, keys)
            screen = b""
            for text in texts:
                while text not in screen:
                    self.assertTrue(select.select([keyboard], [], [], PATIENCE_SECONDS)[0], screen)
                    screen += os.read(keyboard, 4096)
                screen = screen.split(text, 1)[1]

        type_and_expect(b"", b"hermod> ")
        type_and_expect(b"select popu\t\n", b"-> ")
        type_and_expect(b"from cit\t;\n", b"700000", b"1 row in", b"hermod> ")
        type_and_expect(b"\x1b[A\n", b"700000", b"hermod> ")
        wait_for(lambda: not termios.tcgetattr(keyboard)[3] & termios.ICANON, "raw mode")
        type_and_expect(b"\x12", b"bck:")
        wait_for(lambda: ") S " in Path(f"/proc/{shell.pid}/stat").read_text(), "a wait for a key")
        shell.send_signal(signal.SIGINT)
        type_and_expect(b"", b"hermod> ")
        type_and_expect(b"create source s (sasl.password = 'hunter2');\n", b"^", b"hermod> ")
        os.write(keyboard, b"\\q\n")
        self.assertEqual(shell.wait(PATIENCE_SECONDS), 0)
        history = (self.folder / ".hermod_history").read_text()
        self.assertIn("population", history)
        self.assertNotIn("hunter2", history)


class ServeTest(SystemTest):
    def test_a_directory_or_a_port_in_use_is_named(self):
        server = self.start_server()
        address = f"127.0.0.1:{server.port}"
        for data, listen, named in [(server.data, "127.0.0.1:0", server.data),
                                    (self.folder / "other", address, address)]:
            result = hermod("serve", "--data", data, "--listen", listen)
            self.assertEqual(result.returncode, 1)
            self.assertIn(str(named), result.stderr)

    def test_a_misspelt_flag_or_command_gets_a_suggestion(self):
        for arguments, nearest in [(["check", "--dat", "x"], '"--data"'), (["laod"], '"load"')]:
            result = hermod(*arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(nearest, result.stderr)

    def test_many_more_tables_than_may_be_open(self):
        server = self.start_server("--open-tables", "2")
        for n in range(30):
            server.insert(f"t{n}", [{"n": n}])
            server.rows(f"FLUSH TABLE t{n}")
        self.assertEqual([server.value(f"SELECT n FROM t{n}") for n in range(30)], list(range(30)))
        metrics = server.request("GET", "/metrics").body.decode()
        self.assertRegex(metrics, r"\nhermod_open_segments [1-4]\n")

    def test_a_configuration_file_is_obeyed(self):
        config = self.write_file("hermod.toml", b'allow_host = ["logs.example"]')
        server = self.start_server("--config", config)
        self.assertEqual(server.rows("SELECT 1", headers={"Host": "logs.example"}), [[1]])

    def test_the_demos_query_finds_rows_and_its_source_is_not_left_behind(self):
        server = self.start_server("--demo")
        wait_for(lambda: "Ctrl-C" in server.log.read_text(), "the guide")
        query = server.log.read_text().split('-d "')[1].split('"')[0]
        wait_for(lambda: b"checkout" in server.ask(query).body, "the demo's rows")
        server.stop()
        server.flags = ()
        server.start()
        self.assertEqual(server.rows("SELECT name FROM _sources"), [])
