"""A server on a small file system of its own, which fills up."""

import subprocess
from pathlib import Path

from .support import Server, SystemTest, hermod, lines, wait_for

MOUNT_AND_WAIT = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && cat'


class FullDiskTest(SystemTest):
    def setUp(self):
        super().setUp()
        point = self.folder / "disk"
        point.mkdir()
        holder = self.enterContext(subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_WAIT, point],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if holder.stdout.readline() != b"mounted\n":
            self.skipTest("this machine allows no user namespace to mount a file system in")
        self.disk = Path(f"/proc/{holder.pid}/root{point}")
        self.server = Server(self.folder)
        self.server.data = self.disk / "data"
        self.addCleanup(self.server.discard)
        self.server.start()
        self.acknowledged = 0

    def write(self, table="t"):
        rows = lines({"noise": self.dice.randbytes(50).hex()} for _ in range(1000))
        reply = self.server.send(table, rows, wait="visible")
        if reply.status == 200 and table == "t":
            self.acknowledged += 1000
        return reply

    def fill_disk(self):
        with self.assertRaises(OSError), open(self.disk / "filler", "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    def assert_nothing_lost(self):
        stored = self.server.value("SELECT count(DISTINCT noise) FROM t")
        self.assertEqual(stored, self.acknowledged)

    def test_writes_get_507_and_resume_once_there_is_room(self):
        (self.disk / "filler").write_bytes(bytes(6 << 20))
        while (reply := self.write()).status == 200:
            pass
        self.assertIn("Free some space", reply.error(507)["message"])
        self.fill_disk()
        self.server.ask("FLUSH TABLE t").error(507)
        self.assert_nothing_lost()

        (self.disk / "filler").unlink()
        self.write().json()
        self.server.rows("CREATE TABLE other (n BIGINT)")
        self.server.kill_and_restart()
        self.assert_nothing_lost()

    def test_it_starts_and_answers_and_a_drop_makes_room(self):
        for _ in range(30):
            self.write("large").json()
        self.server.rows("FLUSH TABLE large")
        self.write().json()
        self.server.kill()
        self.fill_disk()
        self.server.start()
        self.assert_nothing_lost()
        self.write().error(507)

        self.server.rows("DROP TABLE large")
        wait_for(lambda: self.write().status == 200, "a write to succeed")
        self.server.stop()
        self.assertEqual(hermod("check", "--data", self.server.data).returncode, 0)
        self.server.start()
        self.assert_nothing_lost()
        self.server.ask("SELECT * FROM large").error(404)
