"""Builds a table's segments on Spark, for ATTACH. docs/offline-build.md is its manual.

    spark-submit hermod_build.py --ddl docs.sql --storage webhdfs://host:9870/hermod \\
        --name monday hdfs:///exports/docs
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import uuid
import zlib
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import IO, Any

from pyspark import RDD
from pyspark.sql import SparkSession, functions

# A part's share of the rows is then off by about 2%.
SAMPLED_ROWS_PER_PART = 2500
MAX_SAMPLED_ROWS = 1_000_000
GZIP_FORMAT = 16 + zlib.MAX_WBITS
# Spark's default drops microseconds.
JSON_OPTIONS = {"timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
                "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"}


def find_field(row: Any, name: str) -> Any:
    """By a dotted name, however the row nests it."""
    if not isinstance(row, dict):
        return None
    if name in row:
        return row[name]
    nested = (find_field(value, name[len(key) + 1:])
              for key, value in row.items() if name.startswith(f"{key}."))
    return next((value for value in nested if value is not None), None)


@dataclass(frozen=True)
class Tiering:
    """As `hermod build --describe` gives it."""

    score: str
    type: str
    descending: bool
    tiers: int

    def grade(self, line: str) -> float:
        """Smaller for a better score, and worst for none. `hermod build` reports bad lines."""
        try:
            value = self._as_number(find_field(json.loads(line), self.score))
        except (ValueError, TypeError, OverflowError, RecursionError):
            return math.inf
        if math.isnan(value):
            value = math.inf
        return -value if self.descending else value

    def _as_number(self, value: Any) -> float:
        if self.type == "TIMESTAMP" and isinstance(value, str):
            with suppress(ValueError):
                time = datetime.fromisoformat(value.replace("Z", "+00:00"))
                return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()
        return float(value)


def cut_ranges(sample: list[float], ranges: int) -> list[float]:
    """The last grade of each range but the last. Ties share a range, so there may be fewer."""
    grades = sorted(sample)
    ends = {grades[len(grades) * number // ranges] for number in range(1, ranges) if grades}
    return sorted(end for end in ends if end < grades[-1])


def partition_by_score(lines: RDD, tiering: Tiering, parts: int) -> RDD:
    """No score in a later partition beats one in an earlier."""
    size = min(parts * SAMPLED_ROWS_PER_PART, MAX_SAMPLED_ROWS)
    graded = lines.keyBy(tiering.grade)
    ends = cut_ranges(graded.keys().takeSample(False, size, seed=0), parts)
    return graded.partitionBy(len(ends) + 1, lambda grade: bisect_left(ends, grade)).values()


@dataclass(frozen=True)
class PartBuilder:
    """Runs on the executors."""

    command: list[str]
    ddl: bytes
    parts: int
    tiers: int

    def __call__(self, part: int, lines: Iterable[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
            ddl_file = Path(folder, "table.sql")
            ddl_file.write_bytes(self.ddl)
            command = [*self.command, f"--ddl={ddl_file}", f"--part={part}",
                       f"--parts={self.parts}"]
            if self.tiers:
                command.append(f"--tier={1 + part * min(self.tiers, self.parts) // self.parts}")
            status = feed([*command, "-"], lines, output)
            output.seek(0)
            report = output.read().decode(errors="replace").strip()
        if status != 0:
            raise RuntimeError(f"part {part} failed with status {status}: {report}")
        return [report]


def feed(command: list[str], lines: Iterable[str], output: IO[bytes]) -> int:
    """As gzip, whose trailer tells the end of the part from the death of this task."""
    packer = zlib.compressobj(level=0, wbits=GZIP_FORMAT)
    reading_end, writing_end = os.pipe()
    # Even before the program starts, an input that is cut short must not pass for an empty one.
    os.write(writing_end, packer.flush(zlib.Z_SYNC_FLUSH))
    process = subprocess.Popen(command, stdin=reading_end, stdout=output, stderr=output)
    os.close(reading_end)
    try:
        # A program that stops reading says why in its output.
        with suppress(BrokenPipeError), open(writing_end, "wb") as pipe:
            for line in lines:
                pipe.write(packer.compress(f"{line}\n".encode()))
            pipe.write(packer.flush())
    finally:
        process.wait()
    return process.returncode


def read_lines(spark: SparkSession, paths: list[str], file_format: str) -> RDD:
    """A JSON object a line. JSON is passed on as it is, so that Spark changes no value."""
    if file_format == "json":
        return spark.sparkContext.textFile(",".join(paths))
    rows = spark.read.format(file_format).load(paths)
    return rows.select(functions.to_json(functions.struct("*"), JSON_OPTIONS)).rdd.map(
        lambda row: row[0])


def read_tiering(hermod: str, ddl_file: Path) -> Tiering | None:
    described = subprocess.run([hermod, "build", f"--ddl={ddl_file}", "--describe"],
                               stdout=subprocess.PIPE)
    if described.returncode != 0:
        sys.exit(described.returncode)
    tiering = json.loads(described.stdout)["tiering"]
    return tiering and Tiering(**tiering)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Builds a table's segments, for ATTACH.")
    parser.add_argument("inputs", nargs="+", metavar="PATH", help="files or folders of rows")
    parser.add_argument("--ddl", required=True, type=Path, help="a file with the CREATE TABLE")
    parser.add_argument("--storage", required=True, help="as the server's")
    parser.add_argument("--name", required=True, help="the build's name")
    parser.add_argument("--format", default="json", choices=["json", "parquet", "orc"])
    parser.add_argument("--parts", type=int,
                        help="at most so many (one for each split of the input, or each tier)")
    parser.add_argument("--memory", default="1GB", help="for each task's hermod (%(default)s)")
    parser.add_argument("--hermod", default="hermod", help="the program, on every machine")
    arguments = parser.parse_args()
    if arguments.parts is not None and arguments.parts < 1:
        parser.error("--parts must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    tiering = read_tiering(arguments.hermod, arguments.ddl)
    with SparkSession.builder.appName(f"hermod build {arguments.name}").getOrCreate() as spark:
        lines = read_lines(spark, arguments.inputs, arguments.format)
        splits = lines.getNumPartitions()
        if splits == 0:
            sys.exit("the input has no files")
        if tiering:
            even_parts = math.ceil(splits / tiering.tiers) * tiering.tiers
            lines = partition_by_score(lines, tiering, arguments.parts or even_parts)
        elif arguments.parts:
            lines = lines.coalesce(arguments.parts)
        # Another run may cut its parts elsewhere, so ATTACH must not mix the two.
        command = [arguments.hermod, "build", f"--storage={arguments.storage}",
                   f"--name={arguments.name}", f"--run={uuid.uuid4().hex}",
                   f"--memory={arguments.memory}"]
        builder = PartBuilder(command, arguments.ddl.read_bytes(), lines.getNumPartitions(),
                              tiering.tiers if tiering else 0)
        print(*lines.mapPartitionsWithIndex(builder).collect(), sep="\n")


if __name__ == "__main__":
    main()
