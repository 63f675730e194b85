"""Real storage servers, and what is asked of both kinds."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from .proxy import Answer, Proxy
from .support import (
    BUILD, CLEAN_ENVIRONMENT, PATIENCE_SECONDS, Server, SystemTest, needs, wait_for)

SCRIPTS = Path(__file__).parents[2] / "tools/services"
SUMMARY = "SELECT count(*), sum(n), count(DISTINCT tag) FROM t WHERE match(message, 'event')"
PHASES = "SELECT DISTINCT phase FROM _segments WHERE table_name = 't'"
# The machine's own credentials, endpoints and proxies must never reach a test.
ISOLATED_ENVIRONMENT = {
    name: value for name, value in CLEAN_ENVIRONMENT.items()
    if not name.upper().startswith(("AWS_", "HADOOP_", "KRB5", "SSL_"))
    and not name.lower().endswith("_proxy")
} | {"KRB5_CONFIG": "/dev/null", "KRB5CCNAME": "MEMORY:"}


def free_port():
    """The two after it are free too, and none is in the range of outgoing connections."""
    while True:
        port = 20000 + uuid.uuid4().int % 10000
        with suppress(OSError):
            for offset in range(3):
                socket.create_server(("127.0.0.1", port + offset)).close()
            return port


def needs_service(*names):
    """Skips a test whose servers are not installed and cannot be, except in CI."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hermod/services"
    if all((cache / name / "installed").exists() for name in names):
        return lambda test: test
    return needs("micromamba", "of that name, which Debian lacks: see docs/storage.md")


class Service:
    """One of tools/services. The first run installs it."""

    def __init__(self, name, **variables):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"hermod-{name}-"))
        self.process = subprocess.Popen([SCRIPTS / f"{name}.sh", self.folder, str(self.port)],
                                        stdout=subprocess.PIPE, env=CLEAN_ENVIRONMENT | variables)

    def wait_until_ready(self):
        assert self.process.stdout and self.process.stdout.readline(), "the service did not start"

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_SECONDS)
        shutil.rmtree(self.folder)


class StoreFailure(Exception):
    pass


class Store:
    """See store_shell.cpp."""

    def __init__(self, process):
        self.process = process

    def __call__(self, *words):
        self.process.stdin.write(" ".join(map(str, words)).encode() + b"\n")
        self.process.stdin.flush()
        kind, length = self.process.stdout.readline().split()
        reply = self.process.stdout.read(int(length))
        if kind != b"ok":
            raise StoreFailure(f"{kind.decode()}: {reply.decode()}")
        return reply

    def names(self, folder):
        return self("list", folder).decode().split()


class StorageTest(SystemTest):
    """Each test has a path of its own in the service, and reaches it through a proxy."""

    service: Service

    def location(self, proxy):
        """The URL and the variables that name the test's path behind a proxy."""
        raise NotImplementedError

    def setUp(self):
        super().setUp()
        self.path = uuid.uuid4().hex
        self.proxy = self.start_proxy()
        self.url, self.variables = self.location(self.proxy)
        self.store = self.open_store()

    def start_proxy(self, port=None, tls_files=None):
        return self.enterContext(closing(Proxy(port or self.service.port, tls_files)))

    def environment(self, **variables):
        return ISOLATED_ENVIRONMENT | self.variables | variables

    def open_store(self, url=None, stall_seconds=60, **variables):
        process = self.enterContext(subprocess.Popen(
            [BUILD / "tests/store_shell", url or self.url],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=self.environment(STALL_SECONDS=str(stall_seconds), **variables)))
        return Store(process)

    def serve(self):
        server = Server(Path(tempfile.mkdtemp(dir=self.folder)), "--storage", self.url)
        server.environment = self.environment()
        self.addCleanup(server.discard)
        server.start()
        return server

    def failed_start(self, url=None, **variables):
        """What a new server says as it exits."""
        done = subprocess.run(
            [BUILD / "hermod", "serve", "--data", self.folder / "new", "--listen", "127.0.0.1:0",
             "--storage", url or self.url],
            capture_output=True, env=self.environment(**variables), timeout=PATIENCE_SECONDS)
        self.assertNotEqual(done.returncode, 0)
        return (done.stdout + done.stderr).decode()

    def upload(self, key, size, store=None):
        content = self.dice.randbytes(size)
        (store or self.store)("upload", key, self.write_file("upload", content))
        return content

    def fails(self, pattern):
        return self.assertRaisesRegex(StoreFailure, pattern)

    def make_certificate(self):
        files = self.folder / "certificate.pem", self.folder / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=t",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0],
                        "-keyout", files[1]], check=True, capture_output=True)
        return files


def lose_disk(server):
    server.kill()
    shutil.rmtree(server.data)


class Contract(StorageTest):
    """What must hold on any storage."""

    def test_objects_are_written_read_listed_and_removed(self):
        content = self.upload("a/b/file", 100_000)
        self.assertEqual(self.store("create", "a/small", "text"), b"created")
        self.assertEqual(self.store("get", "a/b/file"), content)
        for offset, length in [(0, 1), (99_999, 1), (4321, 50_000), (100_000, 0)]:
            self.assertEqual(self.store("read", "a/b/file", offset, length),
                             content[offset:offset + length])
        self.assertEqual(self.store.names("a"), ["b", "small"])
        self.store("remove", "a/b")
        self.assertEqual(self.store.names("a/b"), ["file"])
        for key in ["a/b/file", "a/b", "a/b/file", "never/was"]:
            self.store("remove", key)
        self.assertEqual(self.store.names("a"), ["small"])
        self.assertEqual(self.store.names("never"), [])
        self.assertEqual(self.store("get", "a/b/file"), b"(missing)")

    def test_a_missing_or_short_object_is_damage_and_never_fewer_bytes(self):
        self.upload("short", 1000)
        with self.fails("^damaged_data: .*/short is damaged: it ends before offset 1100"):
            self.store("read", "short", 900, 200)
        with self.fails("^damaged_data: .*/short is damaged: it ends before offset 1001"):
            self.store("read", "short", 1000, 1)
        with self.fails("^damaged_data: .*/absent is missing"):
            self.store("read", "absent", 0, 1)

    def test_one_of_eight_racing_writers_creates(self):
        stores = [self.open_store() for _ in range(8)]
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(lambda n: stores[n]("create", "race/key", n), range(8)))
        self.assertEqual(sorted(replies), [b"created"] + [b"taken"] * 7)
        self.assertEqual(int(self.store("get", "race/key")), replies.index(b"created"))
        self.assertEqual(self.store.names("race"), ["key"])

    def test_failures_are_retried_a_bounded_number_of_times(self):
        self.store("create", "key", "text")
        self.proxy.treat("GET", lambda _: Answer(503), times=4)
        self.assertEqual(self.store("get", "key"), b"text")
        self.proxy.treat_all("GET", lambda _: Answer(503))
        for requests in (5, 1):
            self.proxy.requests.clear()
            with self.fails("^unreachable: the storage .* is out of reach: cannot read key: .*503"):
                self.store("get", "key")
            self.assertEqual(len(self.proxy.requests), requests)
        self.proxy.heal()
        self.assertEqual(self.store("get", "key"), b"text")

    def test_a_server_that_hangs_is_given_up(self):
        released = threading.Event()
        self.addCleanup(released.set)
        self.proxy.treat_all("GET", lambda _: released.wait() and None)
        with self.fails("^unreachable: .*too slow"):
            self.open_store(stall_seconds=1)("get", "key")

    def test_tls_is_verified(self):
        certificate, key = self.make_certificate()
        self.url, self.variables = self.location(self.start_proxy(tls_files=(certificate, key)))
        trusting = self.open_store(SSL_CERT_FILE=str(certificate))
        content = self.upload("file", 5000, trusting)
        self.assertEqual(trusting("read", "file", 10, 4000), content[10:4010])
        self.assertIn("certificate", self.failed_start())

    def test_a_new_server_needs_its_storage_and_names_it(self):
        self.proxy.treat_all("", lambda _: None)
        self.assertIn(f"the storage {self.url} is out of reach", self.failed_start())

    def test_tables_outlive_the_machine_and_an_outage(self):
        server, count = self.serve(), 60_000
        server.rows("CREATE TABLE t (ts TIMESTAMP, n BIGINT, tag VARCHAR, message TEXT) "
                    "PARTITION BY DAY(ts)")
        server.insert("t", [dict(ts=f"2026-03-0{1 + n % 2}", n=n, tag=uuid.UUID(int=n**5).hex,
                                 message=f"event {n * n:x}") for n in range(count)])
        wanted = [[count, sum(range(count)), count]]
        server.rows("OFFLOAD TABLE t")
        self.assertEqual(server.rows(PHASES), [["remote"]])
        self.assertEqual(list(server.data.glob("tables/*/*")), [])

        lose_disk(server)
        server.start()
        self.assertEqual(server.value("SELECT count(*) FROM t"), count)
        self.proxy.treat_all("", lambda _: None)
        server.kill_and_restart()
        server.insert("t", [dict(ts="2026-03-09", n=0, message="late")])
        self.assertEqual(server.rows("SELECT message FROM t WHERE ts > '2026-03-05'"), [["late"]])
        for statement in (SUMMARY, "OFFLOAD TABLE t"):
            self.assertIn(self.url, server.ask(statement).error(503)["message"])
        self.proxy.heal()
        wait_for(lambda: server.ask(SUMMARY).status == 200, "the storage to be found again")
        self.assertEqual(server.rows(SUMMARY), wanted)

        server.rows("DELETE FROM t WHERE n = 1")
        server.rows("OPTIMIZE TABLE t")
        server.rows("OFFLOAD TABLE t")
        lose_disk(server)
        server.start()
        self.assertEqual(server.rows("SELECT count(*), sum(n) FROM t"), [[count, wanted[0][1] - 1]])
        server.rows("DROP TABLE t")
        wait_for(lambda: self.store.names("tables") == [], "the folder to be removed")
