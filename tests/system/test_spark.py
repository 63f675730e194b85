"""The PySpark job, on real Spark and real HDFS."""

import subprocess

from .storage_support import ISOLATED_ENVIRONMENT, SCRIPTS, Service, needs_service
from .support import BUILD, PROJECT, Server, SystemTest, lines

DOCS = ("CREATE TABLE docs (id BIGINT PRIMARY KEY, company BIGINT, \"rank.score\" DOUBLE, "
        "title TEXT) TIER BY \"rank.score\" DESC INTO 3 CLUSTER BY company WITH (shards = 2)")
# Its task for the last part dies with half of the rows sent.
DYING_TASK = f"""#!/bin/sh
case " $* " in
  *" --part=5 "*) head --bytes 100000 | "{BUILD}/hermod" "$@" ;;
  *) exec "{BUILD}/hermod" "$@" ;;
esac
"""


@needs_service("hdfs", "spark")
class SparkTest(SystemTest):
    def run_job(self, program):
        return subprocess.run(
            [SCRIPTS / "spark.sh", self.folder / "spark", PROJECT / "spark/hermod_build.py",
             "--ddl", self.folder / "docs.sql", "--storage", self.url, "--name", "monday",
             "--parts", "6", "--hermod", program, self.folder / "rows"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=ISOLATED_ENVIRONMENT)

    def test_a_job_that_failed_is_run_again_and_gives_even_tiers(self):
        hdfs = Service("hdfs")
        self.addCleanup(hdfs.close)
        self.url = f"webhdfs://127.0.0.1:{hdfs.port}/hermod"
        scores = [None if n % 100 == 0 else self.dice.paretovariate(1) for n in range(30_000)]
        self.write_file("docs.sql", DOCS.encode())
        self.write_file("rows", lines(
            {"id": 2**53 + n, "company": n % 7, "rank": {"score": score}, "title": f"žluté {n % 5}"}
            for n, score in enumerate(scores)))
        dying = self.write_file("dying", DYING_TASK.encode())
        dying.chmod(0o755)
        hdfs.wait_until_ready()
        server = Server(self.folder, "--storage", self.url)
        server.environment = ISOLATED_ENVIRONMENT
        self.addCleanup(server.discard)
        server.start()
        server.rows(DOCS)

        failed = self.run_job(dying)
        self.assertNotEqual(failed.returncode, 0)
        self.assertIn("part 5 is not built: standard input: the gzip data is cut short",
                      failed.stdout)
        self.assertIn("the build 'monday' is incomplete",
                      server.ask("ATTACH 'monday' TO TABLE docs").error(400)["message"])

        done = self.run_job(BUILD / "hermod")
        self.assertEqual(done.returncode, 0, done.stdout)
        server.rows("ATTACH 'monday' TO TABLE docs")
        self.assertEqual(server.rows("SELECT count(DISTINCT id), count(*), max(id) FROM docs"),
                         [[30_000, 30_000, 2**53 + 29_999]])
        tiers = server.rows("SELECT tier, sum(row_count) FROM _segments "
                            "WHERE table_name = 'docs' GROUP BY tier ORDER BY tier")
        self.assertEqual([tier for tier, _ in tiers], [1, 2, 3])
        for _, rows in tiers:
            self.assertAlmostEqual(rows, 10_000, delta=1000)
        best = server.ask("SELECT rank.score FROM docs WHERE match(title, 'žluté 3') "
                          "ORDER BY 1 DESC LIMIT 5").json()
        wanted = sorted(filter(None, scores[3::5]), reverse=True)[:5]
        self.assertEqual(best["rows"], [[score] for score in wanted])
        self.assertLessEqual(best["stats"]["segments_read"], best["stats"]["segments_total"] / 3)
