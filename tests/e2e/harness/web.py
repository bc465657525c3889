"""A web server in the test's own process, for files, git repositories and trouble.

An answer is a function of the request. Bytes stand for a 200 with that body.
"""

import os
import ssl
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from .sandbox import LOOPBACK


def reply(status, body=b"", **headers):
    def answer(request):
        request.begin(status, {"Content-Length": len(body)} | headers)
        request.wfile.write(body)
    return answer


def redirect(location, status=302):
    return reply(status, Location=location)


def chunked(body):
    """Does not tell its length beforehand."""
    def answer(request):
        request.begin(200, {"Transfer-Encoding": "chunked"})
        for start in range(0, len(body), 5000):
            chunk = body[start:start + 5000]
            request.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        request.wfile.write(b"0\r\n\r\n")
    return answer


def broken(request):
    """Hangs up in the middle of the body."""
    request.begin(200, {"Content-Length": 1000})
    request.wfile.write(b"half")


def hanging(request):
    """Falls silent in the middle of the body, until the client leaves."""
    broken(request)
    request.rfile.read()


def dripping(request):
    """Is never silent for long, and takes a minute."""
    request.begin(200, {"Content-Length": 600})
    for _ in range(600):
        request.wfile.write(b".")
        if request.server.closed.wait(0.1):
            return


def git_backend(root):
    """Git's own protocol, for the repositories in a folder."""
    def answer(request):
        target = urlsplit(request.path)
        output = subprocess.run(
            ["git", "http-backend"], capture_output=True,
            input=request.rfile.read(int(request.headers.get("Content-Length", 0))),
            env={
                "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": root, "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": request.command, "PATH_INFO": target.path,
                "QUERY_STRING": target.query,
                "CONTENT_TYPE": request.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
                "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            }).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        reply(int(headers.pop("Status", "200").split()[0]), body, **headers)(request)
    return answer


def make_certificate(folder, address=LOOPBACK):
    """A file with a key, and a certificate for the address that it has signed itself."""
    path = folder / f"{address}.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", f"/CN=test {address}",
         "-addext", f"subjectAltName=IP:{address}", "-keyout", path, "-out", path],
        check=True, capture_output=True)
    return path


@dataclass
class Visit:
    target: str
    headers: Message
    over: bool = False


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(OSError):  # The client may leave when it likes.
            super().handle()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        visit = Visit(self.path, self.headers)
        self.server.visits.append(visit)
        answers = self.server.routes.get(urlsplit(self.path).path, [self.server.otherwise])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        try:
            (answer if callable(answer) else reply(200, answer))(self)
        finally:
            visit.over = True

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    """Serves once it is made; with a certificate, by HTTPS. It goes by the path alone, so it can
    stand in for a proxy too."""

    def __init__(self, address=LOOPBACK, certificate=None):
        super().__init__((address, 0), Request)
        self.routes, self.visits, self.otherwise = {}, [], reply(404)
        self.closed = threading.Event()
        self.port = self.server_address[1]
        self.url = f"{'https' if certificate else 'http'}://{address}:{self.port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_bind(self):
        """Unlike the base class, asks no name server what it is called."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def serve(self, path, *answers):
        """Gives the answers in turn, and the last from then on. Returns the URL."""
        self.routes[path] = list(answers)
        return self.url + path

    def visits_to(self, path):
        return [visit for visit in self.visits if urlsplit(visit.target).path == path]

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()
