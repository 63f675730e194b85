"""Stands between Hermod and a real server on loopback, so that a test can make things go wrong."""

import http.client
import re
import ssl
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOP_HEADERS = {"connection", "content-length", "expect", "transfer-encoding"}


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes
    port: int

    def matches(self, pattern):
        return re.search(pattern, f"{self.method} {self.target}") is not None

    def forward(self, claimed_length=None):
        """With a claimed length above the body's, the connection breaks off after the body."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            length = {"Content-Length": str(claimed_length or len(self.body))}
            connection.request(self.method, self.target, self.body, self.headers | length)
            if claimed_length:
                return None
            reply = connection.getresponse()
            return Answer(reply.status, reply.read(), end_to_end(reply.headers))


def end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in HOP_HEADERS}


def lose_the_answer(request):
    request.forward()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        port, target = self.server.port_behind, self.path
        if redirected := re.fullmatch(r"/datanode/(\d+)(/.*)", target):
            port, target = int(redirected[1]), redirected[2]
        request = Request(self.command, target, end_to_end(self.headers), body, port)
        self.server.requests.append(request)
        answer = self.server.treatment_for(request)(request)
        if answer is None:
            self.close_connection = True
            return
        self.send_response_only(answer.status)
        for name, value in answer.headers.items():
            if name == "Location":
                value = re.sub(r"^http://127\.0\.0\.1:", f"{self.server.url}/datanode/", value)
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer.body)))
        self.end_headers()
        self.wfile.write(answer.body)

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def handle(self):
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    """A treatment takes a Request, and returns an Answer or None to break the connection."""

    request_queue_size = 64

    def __init__(self, port_behind, tls_files=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls_files:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls_files)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls_files else 'http'}://{self.address}"
        self.port_behind = port_behind
        self.requests = []
        self.rules = []
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def treat(self, pattern, treatment, times=1):
        """For the next requests whose "METHOD target" matches."""
        self.rules.append([pattern, treatment, times])

    def treat_all(self, pattern, treatment):
        self.treat(pattern, treatment, times=float("inf"))

    def heal(self):
        self.rules = []

    def treatment_for(self, request):
        with self.lock:
            for rule in self.rules:
                pattern, treatment, times = rule
                if times > 0 and request.matches(pattern):
                    rule[2] -= 1
                    return treatment
        return Request.forward

    def count(self, pattern):
        return sum(request.matches(pattern) for request in self.requests)
