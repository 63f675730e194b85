"""Runs the real programs on loopback. To run one suite by hand, from tests/:

    python3 -m unittest system.test_kafka
"""

import http.client
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlencode

PROJECT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", PROJECT / "build")).resolve()
# A sanitizer's own memory hides the server's.
SANITIZED = bool(os.environ.get("SANITIZER"))
SEED = int(os.environ.get("SEED", "1"))
# Only a test that is failing waits so long.
PATIENCE_SECONDS = 120
DISCONNECTED = (OSError, http.client.HTTPException)
CLEAN_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("HERMOD_")
}


def lines(rows):
    return b"".join(json.dumps(row).encode() + b"\n" for row in rows)


def wait_for(condition, description):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {description}"
        time.sleep(0.01)
    return value


def needs(program, package):
    """Skips a test whose program is missing, except in CI."""
    is_expected = shutil.which(program) or "CI" in os.environ
    return unittest.skipUnless(is_expected, f"{program} comes with the package {package}")


def hermod(*arguments, stdin=b"", variables=None):
    """Runs a command to its end. Its output is text."""
    done = subprocess.run([BUILD / "hermod", *arguments], input=stdin, capture_output=True,
                          env=CLEAN_ENVIRONMENT | (variables or {}), timeout=PATIENCE_SECONDS)
    return subprocess.CompletedProcess(
        arguments, done.returncode, done.stdout.decode(), done.stderr.decode())


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self, status=200):
        assert self.status == status, f"HTTP {self.status}, not {status}: {self.body[:500]!r}"
        return json.loads(self.body)

    def error(self, status):
        return self.json(status)["error"]


class Server:
    def __init__(self, folder, *flags):
        self.data = folder / "data"
        self.log = folder / "log"
        self.flags = flags
        self.environment = CLEAN_ENVIRONMENT
        self.port = 0
        self.token = None

    def start(self):
        """Takes a free port the first time, and keeps it."""
        command = [BUILD / "hermod", "serve", "--data", self.data, *self.flags]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen([*command, "--listen", f"127.0.0.1:{self.port}"],
                                            stdout=log, stderr=log, env=self.environment)
        self.port = int(wait_for(self._announcement, "the server to start")[1])

    def _announcement(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"ready at https?://127\.0\.0\.1:(\d+)\D", self.log.read_text())

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()

    def kill(self):
        assert self.process.poll() is None, f"the server had died:\n{self.log.read_text()}"
        self.process.kill()
        self.process.wait()

    def kill_and_restart(self):
        self.kill()
        self.start()

    def discard(self):
        if self.process.returncode is None:
            self.kill()

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS))

    def credentials(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def request(self, method, path, body=None, headers=None, **options):
        with self.connect() as connection:
            connection.request(method, f"{path}?{urlencode(options)}", body,
                               self.credentials() | (headers or {}))
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def ask(self, statement, **options):
        return self.request("POST", "/v1/sql", statement.encode(), **options)

    def rows(self, statement, **options):
        return self.ask(statement, **options).json()["rows"]

    def value(self, statement):
        [[value]] = self.rows(statement)
        return value

    def send(self, table, body, headers=None, **options):
        path = f"/v1/tables/{quote(table, safe='')}/rows"
        return self.request("POST", path, body, headers, **options)

    def insert(self, table, rows):
        """Every row must be accepted, and is visible on return."""
        reply = self.send(table, lines(rows), wait="visible").json()
        assert reply["errors"] == [], reply

    def command(self, name, *arguments, stdin=b""):
        return hermod(name, "--url", self.url, *arguments, stdin=stdin)

    def memory_bytes(self, field):
        """VmRSS is what is resident now, and VmHWM the most that has been."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split(f"{field}:")[1].split()[0])

    def each_phase(self, table):
        """Moves the table's rows through every place where they can be, naming each."""
        yield "in RAM"
        self.kill_and_restart()
        yield "replayed"
        self.rows(f"FLUSH TABLE {table}")
        yield "flushed"
        self.rows(f"OPTIMIZE TABLE {table}")
        self.stop()
        self.start()
        yield "merged and reopened"


class Broker:
    """See kafka_broker.cpp."""

    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().decode().strip()

    def tell(self, command, messages=b""):
        self.process.stdin.write(command.encode() + b"\n" + messages)
        self.process.stdin.flush()
        assert self.process.stdout.readline() == b"ok\n", f"the broker failed at: {command}"

    def send(self, topic, messages):
        self.tell(f"send {topic} {len(messages.splitlines())}", messages)


class SystemTest(unittest.TestCase):
    def setUp(self):
        self.dice = random.Random(SEED)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="hermod-test-")))

    def start_server(self, *flags):
        server = Server(Path(tempfile.mkdtemp(dir=self.folder)), *flags)
        self.addCleanup(server.discard)
        server.start()
        return server

    def start_broker(self):
        process = self.enterContext(subprocess.Popen(
            [BUILD / "tests/kafka_broker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        return Broker(process)

    def start_program(self, *command, **settings):
        process = self.enterContext(subprocess.Popen(command, env=CLEAN_ENVIRONMENT, **settings))
        self.addCleanup(process.kill)
        return process

    def open_tail(self, server, **options):
        """The reply, whose lines can be read as they come."""
        connection = self.enterContext(server.connect())
        connection.request("GET", f"/v1/tail?{urlencode(options)}", headers=server.credentials())
        stream = connection.getresponse()
        self.assertEqual(stream.status, 200)
        return stream

    def write_file(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def assert_memory_below(self, used, limit):
        if not SANITIZED:
            self.assertLess(used, limit)
