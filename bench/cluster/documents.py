"""JSON documents of 1 KB: a time, an id, some labels and numbers, and words by Zipf's law."""

import itertools
import json
import random
import string

COLUMNS = """ts TIMESTAMP, level VARCHAR, service VARCHAR, host VARCHAR, status BIGINT,
    user_id BIGINT, latency_ms DOUBLE, message TEXT"""
VOCABULARY = 50_000
# Their bodies are drawn ahead, so that making one costs little.
BODIES = 30_000
WORDS = 120
FIRST_MILLISECOND = 1_772_000_000_000


class Documents:
    def __init__(self) -> None:
        dice = random.Random(1)
        self.words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9)))
                      for _ in range(VOCABULARY)]
        weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
        self.bodies = [json.dumps({
            "level": dice.choices(["info", "warn", "error"], [90, 8, 2])[0],
            "service": f"service-{dice.randrange(40)}",
            "host": f"host-{dice.randrange(500)}",
            "status": dice.choices([200, 404, 500], [93, 5, 2])[0],
            "user_id": dice.randrange(1_000_000),
            "latency_ms": round(dice.expovariate(0.02), 2),
            "message": " ".join(dice.choices(self.words, cum_weights=weights, k=WORDS)),
        })[1:].encode() for _ in range(BODIES)]

    def lines(self, first: int, count: int) -> bytes:
        return b"".join(
            b'{"id": %d, "ts": %d, %s\n' % (n, FIRST_MILLISECOND + n, self.bodies[n % BODIES])
            for n in range(first, first + count))
