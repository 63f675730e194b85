"""Makes the stored data that test_formats.py reads. `./dev fixture` runs it.

Once a format is released its directory must never change: a new format gets another beside it.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from .cluster_support import Cluster, ZooKeeper
from .support import BUILD, Broker, Server, hermod, lines, wait_for

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1"
STORAGE_FIXTURE = FIXTURE.with_name("format-1-storage")
CLUSTER_FIXTURE = FIXTURE.with_name("format-1-cluster")
CLUSTER_ROOT = "/fixture"
PAGES = "CREATE TABLE pages (id BIGINT PRIMARY KEY, title TEXT)"


def event(n):
    return {"ts": f"2026-03-0{1 + n % 2}T12:00:00.{n:09}Z", "n": n, "ratio": n / 4,
            "even": n % 2 == 0, "level": ["info", "warn", "error"][n % 3],
            "trace": f"{n * 2654435761:016x}", "message": f"Request {n % 50} has ended"}


def write_what_is_flushed(server):
    server.rows("CREATE TABLE events (ts TIMESTAMP, n BIGINT, ratio DOUBLE, even BOOLEAN, "
                "level VARCHAR, trace VARCHAR, message TEXT) PARTITION BY DAY(ts)")
    server.insert("events", map(event, range(2100)))
    server.rows("DELETE FROM events WHERE n < 100")
    server.rows("CREATE TABLE stock (shop VARCHAR, item BIGINT, units BIGINT, note TEXT, "
                "PRIMARY KEY (shop, item)) WITH (shards = 2)")
    server.rows("INSERT INTO stock VALUES ('north', 1, 10, 'kept'), ('north', 2, 20, 'added to'), "
                "('south', 1, 30, 'deleted early'), ('south', 2, 40, 'deleted late')")
    server.rows("FLUSH TABLE stock")
    server.rows("DELETE FROM stock WHERE shop = 'south' AND item = 1")
    server.rows("CREATE VIEW errors AS SELECT * FROM events WHERE level = 'error'")


def write_what_is_arranged(server):
    server.rows("CREATE INDEX by_ratio ON events (ratio DESC) INCLUDE (n)")
    server.rows("CREATE TABLE best TIER BY units DESC INTO 2 AS SELECT item, units FROM stock")
    server.rows("INSERT INTO stock VALUES ('east', 3, 5, 'in the second generation')")
    server.rows("REFRESH TABLE best")
    server.rows("DELETE FROM stock WHERE shop = 'east'")


def read_from_kafka(server):
    with subprocess.Popen([BUILD / "tests/kafka_broker"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        try:
            broker = Broker(process)
            broker.tell("topic feed 1")
            broker.send("feed", lines({"n": n} for n in range(3)))
            server.rows("CREATE TABLE fed (n BIGINT)")
            server.rows("CREATE SOURCE feed INTO fed "
                        f"FROM KAFKA (brokers = '{broker.address}', topic = 'feed')")
            wait_for(lambda: server.value("SELECT count(*) FROM fed") == 3, "the messages")
            server.rows("PAUSE SOURCE feed")
        finally:
            process.kill()


def change_stock(server):
    server.send("stock", lines([
        {"shop": "north", "item": 2, "$inc": {"units": 5}},
        {"shop": "south", "item": 2, "$delete": True},
        {"shop": "west", "item": 1, "units": 50},
        {"shop": "no item"},
    ]), {"Idempotency-Key": "first"}).json()


def make_data_directory(folder):
    server = Server(folder)
    server.start()
    try:
        write_what_is_flushed(server)
        write_what_is_arranged(server)
        read_from_kafka(server)
        server.stop()
        server.start()
        server.rows("CREATE TABLE empty (n BIGINT)")
        # These two stay in the binlog.
        server.insert("events", [{**event(2100), "late": "a new column"}])
        change_stock(server)
    finally:
        server.discard()
    return server.data


def make_storage(folder):
    """An offloaded table with a deleted row, and an offline build."""
    storage = folder / "storage"
    storage.mkdir()
    server = Server(folder, "--storage", storage.as_uri())
    server.start()
    try:
        server.rows("CREATE TABLE archive (id BIGINT PRIMARY KEY, note TEXT)")
        server.rows("INSERT INTO archive VALUES (1, 'long ago'), (2, 'deleted'), (3, 'not long')")
        server.rows("OFFLOAD TABLE archive")
        server.rows("DELETE FROM archive WHERE id = 2")
        server.rows("OFFLOAD TABLE archive")
        server.stop()
    finally:
        server.discard()
    (folder / "pages.sql").write_text(PAGES)
    hermod("build", "--ddl", folder / "pages.sql", "--storage", storage.as_uri(), "--name", "site",
           "--part", "0", "-", stdin=lines([{"id": 7, "title": "Front page"}])).check_returncode()
    return storage


def make_cluster(folder):
    """What a killed node leaves in ZooKeeper, in the storage, and still to apply in Kafka."""
    with ZooKeeper() as zookeeper, Cluster(zookeeper, root=CLUSTER_ROOT) as cluster:
        node = cluster.join("old")
        node.rows("CREATE TABLE stock (shop VARCHAR, item BIGINT, units BIGINT, note TEXT, "
                  "PRIMARY KEY (shop, item)) WITH (shards = 2)")
        node.rows("CREATE VIEW northern AS SELECT * FROM stock WHERE shop = 'north'")
        node.rows("INSERT INTO stock VALUES ('north', 2, 20, 'added to'), ('south', 2, 40, NULL)")
        node.rows("FLUSH TABLE stock")
        change_stock(node)
        node.kill()
        shutil.copytree(cluster.folder / "storage", folder / "storage")
        (folder / "kafka").mkdir()
        for shard in folder.glob("storage/clusters/*/*"):
            topic = f"hermod-{shard.parent.name}-{shard.name}"
            cluster.broker.tell(f"save {topic} {folder}/kafka/{topic}")
        shutil.copytree(zookeeper.data, folder / "zookeeper")
    for log in folder.glob("zookeeper/*/log.*"):
        # ZooKeeper sets aside a megabyte.
        log.write_bytes(log.read_bytes().rstrip(b"\0"))
    return folder


def main():
    for make, fixture in [(make_data_directory, FIXTURE), (make_storage, STORAGE_FIXTURE),
                          (make_cluster, CLUSTER_FIXTURE)]:
        if not fixture.exists():
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(make(Path(folder)), fixture)


if __name__ == "__main__":
    main()
