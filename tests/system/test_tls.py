"""HTTPS, with Python's client, curl and Hermod's own."""

import http.client
import socket
import ssl
import subprocess
from contextlib import closing

from .support import PATIENCE_SECONDS, SystemTest, hermod, lines


class TlsTest(SystemTest):
    def setUp(self):
        super().setUp()
        self.certificate, self.key = self.make_certificate("own")
        self.server = self.start_server("--tls-certificate", self.certificate,
                                        "--tls-key", self.key)
        self.url = f"https://127.0.0.1:{self.server.port}"
        self.trust = {"SSL_CERT_FILE": str(self.certificate)}

    def make_certificate(self, name):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=test", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                       check=True, capture_output=True)
        return certificate, key

    def connect_securely(self):
        context = ssl.create_default_context(cafile=self.certificate)
        return closing(http.client.HTTPSConnection("127.0.0.1", self.server.port, context=context,
                                                   timeout=PATIENCE_SECONDS))

    def test_large_bodies_pass_both_ways(self):
        rows = [{"n": n, "text": f"{self.dice.getrandbits(2000):x}"} for n in range(5000)]
        loaded = hermod("load", "--url", self.url, "t", "-", stdin=lines(rows),
                        variables=self.trust)
        self.assertEqual(loaded.returncode, 0, loaded.stderr)
        query = "SELECT text FROM t ORDER BY n"
        expected = "".join(f"{line}\n" for line in ["text", *(row["text"] for row in rows)])

        own = hermod("sql", "--url", self.url, "--format", "csv", query, variables=self.trust)
        self.assertEqual(own.stdout, expected)
        for flags in (["--tls-max", "1.2"], ["--tlsv1.3"], ["--http1.0", "--no-alpn"]):
            curl = subprocess.run(["curl", "-sS", "--noproxy", "*", "--cacert", self.certificate,
                                   *flags, f"{self.url}/v1/sql?format=csv", "-d", query],
                                  check=True, capture_output=True, text=True)
            self.assertEqual(curl.stdout, expected)

    def test_a_tail_and_a_refusal_are_encrypted_too(self):
        self.server.connect = self.connect_securely
        self.server.rows("CREATE TABLE t (n BIGINT)")
        stream = self.open_tail(self.server, table="t")
        self.server.insert("t", [{"n": 1}])
        self.assertEqual(stream.readline(), b'{"n":1}\n')
        self.assertEqual(self.server.ask("SELECT 1" + " " * 2**23).status, 413)

    def test_a_server_that_cannot_be_verified_is_refused(self):
        unknown = hermod("sql", "--url", self.url, "SELECT 1")
        self.assertIn("not trusted: self-signed", unknown.stderr)
        misnamed = hermod("load", "--url", self.url.replace("127.0.0.1", "localhost"), "t", "-",
                          stdin=b"{}", variables=self.trust)
        self.assertIn("hostname mismatch", misnamed.stderr)
        self.assertEqual((unknown.returncode, misnamed.returncode), (1, 1))

    def test_a_client_that_speaks_no_tls_harms_nothing(self):
        self.assertIn("https://", self.server.ask("SELECT 1").error(400)["message"])
        with socket.create_connection(("127.0.0.1", self.server.port)) as noise:
            noise.sendall(self.dice.randbytes(1000))
        self.server.connect = self.connect_securely
        self.assertEqual(self.server.value("SELECT 1"), 1)

    def test_files_that_cannot_work_are_named(self):
        _, other_key = self.make_certificate("other")
        missing = self.folder / "missing.pem"
        for certificate, key, culprit in [(missing, self.key, missing),
                                          (self.certificate, other_key, other_key)]:
            done = hermod("serve", "--data", self.folder / "data", "--listen", "127.0.0.1:0",
                          "--tls-certificate", certificate, "--tls-key", key)
            self.assertEqual(done.returncode, 1)
            self.assertIn(str(culprit), done.stderr)
