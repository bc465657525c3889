"""Real etcd members, and a proxy that notes and loses what passes through it."""

import base64
import http.server
import json
import shutil
import threading
import unittest

from .agent import Daemon
from .api import Api
from .sandbox import LOOPBACK


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class Member(Daemon):
    """`pki` makes it speak TLS, and ask its clients for certificates."""

    is_server = False

    def __init__(self, sandbox, name, host=None, pki=None):
        self.host, self._sandbox, self._pki = host, sandbox, pki
        address = host.address if host else LOOPBACK
        self.api = Api(sandbox.reserve_port(), address, tls=pki and pki.context())
        self.peer_url = f"http://{address}:{sandbox.reserve_port()}"
        super().__init__(sandbox, name, [])

    def join(self, members, folder, flags):
        if not shutil.which("etcd"):
            raise unittest.SkipTest("needs etcd")
        settings = {
            "name": self.name, "data-dir": str(folder / self.name),
            "listen-client-urls": self.api.address, "advertise-client-urls": self.api.address,
            "listen-peer-urls": self.peer_url, "initial-advertise-peer-urls": self.peer_url,
            "initial-cluster": ",".join(f"{each.name}={each.peer_url}" for each in members)}
        if self._pki:
            certificate, key = self._pki.pair("server")
            settings |= {
                "cert-file": certificate, "key-file": key, "trusted-ca-file": self._pki.ca,
                "client-cert-auth": "true"}
        self._settings = settings
        self._program = [*(self.host.prefix if self.host else []), "etcd"]
        self._command += [*self._program, *flags]
        self._command += [f"--{flag}={value}" for flag, value in settings.items()]

    def use_file(self, **settings):
        """From its next start, it reads its settings and these from a file, and has no flags."""
        self._command = [
            *self._program, "--config-file",
            self._sandbox.write(f"{self.name}.json", json.dumps(self._settings | settings))]

    def call(self, route, **body):
        return self.api.request("POST", f"/v3/{route}", body, timeout=5)

    def ready(self):
        return self.call("kv/range", key=encoded("ready")).status == 200

    def leads(self):
        status = self.call("maintenance/status").json()
        return status.get("leader") == status["header"]["member_id"]

    def terminate(self):
        self.kill()

    def expect_alive(self):
        """It exits when its disk is full."""


class LossyProxy:
    """Set `lose` to "request" or "answer", and the next commit loses that. With "version", the next
    question about the version is lost.

    `calls` has the route and body of each request that was answered. `version`, if set, is given
    in place of the member's.
    """

    def __init__(self, member, port):
        self.lose = self.version = None
        self.calls = []
        self.address = f"http://{LOOPBACK}:{port}"
        proxy = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"  # etcd keeps its connections too.
            disable_nagle_algorithm = True

            def do_GET(self):
                if proxy.lose == "version":
                    proxy.lose, self.close_connection = None, True
                    return
                about = member.api.get(self.path)
                about["etcdserver"] = proxy.version or about["etcdserver"]
                self.answer(None, 200, json.dumps(about))

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                lose = None
                if b'"VERSION"' in body and proxy.lose in ("request", "answer"):
                    lose, proxy.lose = proxy.lose, None
                reply = None if lose == "request" else member.api.request("POST", self.path, body)
                if lose:
                    self.close_connection = True
                else:
                    self.answer(json.loads(body), reply.status, reply.text)

            def answer(self, asked, status, text):
                self.send_response(status)
                self.send_header("Content-Length", len(text.encode()))
                self.end_headers()
                self.wfile.write(text.encode())
                proxy.calls.append((self.path, asked))

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer((LOOPBACK, port), Handler)
        self._server.handle_error = lambda *_: None  # A server that exits hangs up.
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
