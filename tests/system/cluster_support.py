"""Clusters of real nodes on a real ZooKeeper. The broker is librdkafka's mock."""

import re
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from .storage_support import SCRIPTS, Service, free_port
from .support import (
    BUILD, DISCONNECTED, PATIENCE_SECONDS, Broker, Server, SystemTest, wait_for)

TIMEOUT_SECONDS = 3


class ZooKeeper(ExitStack):
    """It keeps its port and its data when it is stopped and started again."""

    def __init__(self, saved_data=None):
        super().__init__()
        self.folder = self.enter_context(tempfile.TemporaryDirectory(prefix="hermod-zookeeper-"))
        self.data = Path(self.folder) / "data"
        if saved_data:
            shutil.copytree(saved_data, self.data)
        self.port = free_port()
        self.start()
        self.callback(self.stop)

    def start(self):
        self.process = subprocess.Popen([SCRIPTS / "zookeeper.sh", self.folder, str(self.port)],
                                        stdout=subprocess.PIPE)
        assert self.process.stdout and self.process.stdout.readline(), "ZooKeeper did not start"

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_SECONDS)


@contextmanager
def hdfs_storage():
    """Gives the URL of a new HDFS."""
    with closing(Service("hdfs")) as hdfs:
        hdfs.wait_until_ready()
        yield f"webhdfs://127.0.0.1:{hdfs.port}/hermod"


class Cable(ExitStack):
    """Carries connections to a port of this machine, until it is unplugged."""

    def __init__(self, target):
        super().__init__()
        self.target = target
        self.plugged = threading.Event()
        self.plugged.set()
        self.callback(self.plugged.set)
        self.listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.callback(self.listener.shutdown, socket.SHUT_RDWR)
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.target))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError), source:
            while (data := source.recv(65536)) and self.plugged.wait():
                sink.sendall(data)
            self.plugged.wait()
            sink.shutdown(socket.SHUT_RDWR)


class Node(Server):
    def __init__(self, folder, name, *flags):
        folder.mkdir()
        super().__init__(folder, "--node", name, *flags)
        self.name = name
        self.port = free_port()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def peer_bytes(self, direction, call=r"[\w-]+"):
        """Of the calls that it has made to other nodes."""
        series = rf'^hermod_peer_bytes_total{{call="{call}",direction="{direction}"}} (\S+)'
        text = self.request("GET", "/metrics").body.decode()
        return sum(map(float, re.findall(series, text, re.M)))

    def rows_or_none(self, statement):
        """None while the cluster cannot answer."""
        with suppress(*DISCONNECTED):
            reply = self.ask(statement)
            return None if reply.status == 503 else reply.json()["rows"]


class Cluster(ExitStack):
    """Has a root of its own in ZooKeeper, its own broker, and by default a directory as storage."""

    def __init__(self, zookeeper, storage=None, timeout=TIMEOUT_SECONDS, root=None):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="hermod-test-")))
        self.zookeeper = zookeeper
        self.root = root or f"/tests/{uuid.uuid4().hex}"
        self.storage = storage or f"file://{self.folder}/storage"
        self.timeout = timeout
        process = self.enter_context(subprocess.Popen(
            [BUILD / "tests/kafka_broker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.callback(process.kill)
        self.broker = Broker(process)
        self.nodes = []

    def flags(self, zookeeper_port=None):
        return ["--zookeeper", f"127.0.0.1:{zookeeper_port or self.zookeeper.port}{self.root}",
                "--zookeeper-timeout", f"{self.timeout}s", "--kafka", self.broker.address,
                "--storage", self.storage]

    def join(self, name, *flags, zookeeper_port=None):
        node = Node(self.folder / name, name, *self.flags(zookeeper_port), *flags)
        self.callback(node.discard)
        node.start()
        self.nodes.append(node)
        return node

    def create_source(self, name, table, partitions=4):
        """On a new topic of the same name."""
        self.broker.tell(f"topic {name} {partitions}")
        self.nodes[0].rows(f"CREATE SOURCE {name} INTO {table} FROM KAFKA "
                           f"(brokers = '{self.broker.address}', topic = '{name}')")

    def logs(self):
        return "".join(f"\n--- {node.name}\n{node.log.read_text()[-3000:]}" for node in self.nodes)


def wait_until_spread(asked, table, nodes):
    """Until each of the nodes, and no other, serves shards of the table, and none is moving."""
    wanted = [[name, "serving"] for name in sorted(node.name for node in nodes)]
    question = f"SELECT DISTINCT node, state FROM _shards WHERE table_name = '{table}' ORDER BY 1"
    wait_for(lambda: asked.rows_or_none(question) == wanted, f"{table} to be spread as {wanted}")


def until_answered(send):
    """Asks again after a 429, a 503 or a broken connection, as a client should."""
    def attempt():
        with suppress(*DISCONNECTED):
            if (reply := send()).status not in (429, 503):
                return reply
        time.sleep(0.05)
    return wait_for(attempt, "an answer")


class ClusterTest(SystemTest):
    zookeeper: ZooKeeper

    @classmethod
    def setUpClass(cls):
        cls.zookeeper = cls.enterClassContext(ZooKeeper())

    def start_cluster(self, names="abc", *flags, **settings):
        self.cluster = self.enterContext(Cluster(self.zookeeper, **settings))
        return [self.cluster.join(name, *flags) for name in names]

    def expect_soon(self, node, statement, rows):
        deadline = time.monotonic() + PATIENCE_SECONDS / 2
        while (found := node.rows_or_none(statement)) != rows and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual(found, rows, self.cluster.logs())
