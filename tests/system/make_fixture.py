"""Makes the data directory that test_formats.py reads. `./dev fixture` runs it.

Once a format is released its directory must never change: a new format gets another beside it.
"""

import shutil
import tempfile
from pathlib import Path

from .support import Server, lines

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1"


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


def write_what_is_replayed(server):
    server.insert("events", [{**event(2100), "late": "a new column"}])
    server.send("stock", lines([
        {"shop": "north", "item": 2, "$inc": {"units": 5}},
        {"shop": "south", "item": 2, "$delete": True},
        {"shop": "west", "item": 1, "units": 50},
        {"shop": "no item"},
    ]), {"Idempotency-Key": "first"}).json()


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        server.start()
        try:
            write_what_is_flushed(server)
            server.stop()
            server.start()
            server.rows("CREATE TABLE empty (n BIGINT)")
            write_what_is_replayed(server)
        finally:
            server.discard()
        shutil.rmtree(FIXTURE, ignore_errors=True)
        shutil.copytree(server.data, FIXTURE)


if __name__ == "__main__":
    main()
