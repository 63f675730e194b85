"""Kills, freezes, restarts, adds and removes nodes under load, and then counts. From tests/:

    python3 -m system.cluster_faults [FAULTS [SEED]]

The seed picks the faults and the rows. Their timing is the machine's.
"""

import collections
import itertools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from .cluster_support import Cluster, ZooKeeper, hdfs_storage, until_answered, wait_until_spread
from .support import DISCONNECTED, PATIENCE_SECONDS, lines

KEYS = 200
BATCH = 20
TABLES = ["CREATE TABLE counters (id BIGINT PRIMARY KEY, posted BIGINT, streamed BIGINT,"
          " mark BIGINT) WITH (shards = 5)",
          "CREATE TABLE events (way VARCHAR, n BIGINT) WITH (shards = 5)"]


class Load:
    """Each method is one client, which notes what it has been promised."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.seed = seed
        self.is_over = threading.Event()
        self.increments = {"posted": collections.Counter(), "streamed": collections.Counter()}
        # A batch is acknowledged only once it is visible.
        self.acknowledged = 0
        self.streamed_events = 0
        self.rejects = 0
        self.sent_once = {}
        self.last_mark = 0

    def clients(self):
        return [self.post_increments, self.post_events, self.post_events_once, self.stream,
                self.update, self.read]

    def turns(self, name, pause):
        dice = random.Random(f"{self.seed} {name}")
        for turn in itertools.count():
            if self.is_over.wait(pause):
                return
            yield turn, dice

    def any_node(self, dice):
        return dice.choice(list(self.cluster.nodes))

    def post(self, dice, table, rows, key, **options):
        return until_answered(lambda: self.any_node(dice).send(
            table, lines(rows), {"Idempotency-Key": key}, **options)).json()

    def increments_of(self, column, dice):
        ids = dice.choices(range(KEYS), k=BATCH)
        self.increments[column].update(ids)
        return [{"id": key, "$inc": {column: 1}} for key in ids]

    def post_increments(self):
        for turn, dice in self.turns("increments", 0.03):
            rows = self.increments_of("posted", dice) + [{"$inc": {"posted": 1}}]
            reply = self.post(dice, "counters", rows, f"turn {turn}")
            assert (reply["accepted"], reply["rejected"]) == (BATCH, 1), reply
            self.rejects += 1

    def post_events(self):
        for turn, dice in self.turns("events", 0.03):
            rows = [{"way": "posted", "n": turn * BATCH + n} for n in range(BATCH)]
            self.post(dice, "events", rows, f"turn {turn}", wait="visible")
            self.acknowledged += BATCH

    def post_events_once(self):
        for turn, dice in self.turns("once", 0.03):
            self.sent_once[turn] = False
            with suppress(*DISCONNECTED):
                reply = self.any_node(dice).send("events", lines([{"way": "once", "n": turn}]))
                assert reply.status in (200, 503), reply
                self.sent_once[turn] = reply.status == 200

    def stream(self):
        for turn, dice in self.turns("stream", 0.05):
            self.cluster.broker.send("hits", lines(self.increments_of("streamed", dice)))
            rows = [{"way": "streamed", "n": turn * BATCH + n} for n in range(BATCH)]
            self.cluster.broker.send("feed", lines(rows) + b'{"n": \n')
            self.streamed_events += BATCH

    def update(self):
        """It rewrites whole rows, and so would lose any increment that it raced with."""
        for turn, dice in self.turns("update", 1):
            statement = f"UPDATE counters SET mark = {turn}, posted = posted + 0"
            until_answered(lambda: self.any_node(dice).ask(statement)).json()
            self.last_mark = turn

    def read(self):
        for _, dice in self.turns("read", 0.05):
            promised = self.acknowledged
            answer = self.any_node(dice).rows_or_none(
                "SELECT count(*), count(DISTINCT n) FROM events WHERE way = 'posted'")
            if answer is not None:
                [[count, distinct]] = answer
                assert promised <= count == distinct, f"{answer} after {promised} were visible"

    def promises(self):
        """Questions, and the answers that they must come to."""
        posted, streamed = self.increments["posted"], self.increments["streamed"]
        events = "SELECT count(*), count(DISTINCT n) FROM events WHERE way = "
        rejects = "SELECT count(*) FROM _rejects WHERE table_name = "
        unanswered = ", ".join(str(n) for n, is_in in self.sent_once.items() if not is_in) or "-1"
        return {
            "SELECT id, coalesce(posted, 0), coalesce(streamed, 0) FROM counters ORDER BY id":
                [[key, posted[key], streamed[key]] for key in sorted(posted | streamed)],
            "SELECT max(mark) FROM counters": [[self.last_mark]],
            events + "'posted'": [[self.acknowledged] * 2],
            events + "'streamed'": [[self.streamed_events] * 2],
            events + f"'once' AND n NOT IN ({unanswered})": [[sum(self.sent_once.values())] * 2],
            "SELECT count(*) - count(DISTINCT n) FROM events WHERE way = 'once'": [[0]],
            rejects + "'counters'": [[self.rejects]],
            rejects + "'events'": [[self.streamed_events // BATCH]],
        }


class Faults:
    """Each method is one fault, which ends with every listed node running."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.dice = random.Random(seed)
        self.names = (f"n{number}" for number in itertools.count())
        self.counts = collections.Counter()

    def strike(self):
        choices = [self.kill, self.kill, self.freeze, self.freeze, self.restart]
        choices += [self.join] if len(self.cluster.nodes) < 4 else []
        choices += [self.lose, self.retire] if len(self.cluster.nodes) > 2 else []
        fault = self.dice.choice(choices)
        fault(self.dice.choice(self.cluster.nodes))
        self.counts[fault.__name__] += 1
        time.sleep(self.dice.uniform(0, 1))

    def kill(self, node):
        node.kill_and_restart()

    def freeze(self, node):
        """For less than the timeout, or more."""
        node.freeze()
        time.sleep(self.dice.uniform(0.3, 2) * self.cluster.timeout)
        node.thaw()

    def restart(self, node):
        node.stop()
        node.start()

    def join(self, _=None):
        self.cluster.join(next(self.names))

    def lose(self, node):
        self.cluster.nodes.remove(node)
        node.kill()

    def retire(self, node):
        self.cluster.nodes.remove(node)
        node.stop()


def check(node, promises):
    deadline = time.monotonic() + PATIENCE_SECONDS / 2
    for question, wanted in promises.items():
        while (found := node.rows_or_none(question)) != wanted:
            assert time.monotonic() < deadline, f"{question}\n  gave {found}\n  and not {wanted}"
            time.sleep(0.1)


def run(cluster, count, seed):
    """Returns a summary, or fails."""
    faults, load = Faults(cluster, seed), Load(cluster, seed)
    for _ in range(3):
        faults.join()
    for statement in TABLES:
        cluster.nodes[0].rows(statement)
    cluster.create_source("hits", "counters")
    cluster.create_source("feed", "events")
    with ThreadPoolExecutor(len(load.clients())) as pool:
        clients = [pool.submit(client) for client in load.clients()]
        try:
            time.sleep(1.5)
            while faults.counts.total() < count and not any(client.done() for client in clients):
                faults.strike()
        finally:
            load.is_over.set()
        for client in clients:
            client.result()

    wait_until_spread(cluster.nodes[0], "counters", cluster.nodes)
    for node in cluster.nodes:
        check(node, load.promises())
    # All of it must also come back from Kafka and the storage alone.
    for node in list(cluster.nodes):
        faults.lose(node)
    faults.join()
    check(cluster.nodes[0], load.promises())
    increments = sum(counts.total() for counts in load.increments.values())
    events = load.acknowledged + load.streamed_events + sum(load.sent_once.values())
    return (f"Seed {seed}: {faults.counts.total()} faults {dict(faults.counts)} lost and doubled "
            f"none of {increments} increments and {events} rows")


def main(count="100", seed="1"):
    with (ZooKeeper() as zookeeper, hdfs_storage() as storage,
          Cluster(zookeeper, storage, timeout=2) as cluster):
        try:
            print(run(cluster, int(count), int(seed)))
        except AssertionError:
            print(cluster.logs(), file=sys.stderr)
            raise


if __name__ == "__main__":
    main(*sys.argv[1:])
