"""A relay to the test's registry, which holds back the end of a layer."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from .docker import REGISTRY
from .sandbox import LOOPBACK

FREE_BYTES = 700_000  # Of each connection. The layer has about a million.


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        passed = 0
        with suppress(OSError), socket.create_connection(REGISTRY.split(":")) as registry:
            other = {self.request: registry, registry: self.request}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                if (passed := passed + len(data)) > FREE_BYTES:
                    self.server.may_finish.wait()
                other[source].sendall(data)


class SlowRegistry(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__((LOOPBACK, 0), Relay)
        self.address = f"{LOOPBACK}:{self.server_address[1]}"
        self.may_finish = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.may_finish.set()
        self.shutdown()
        self.server_close()
