"""Stand-ins for statsd, statsite, Datadog's agent and the system's logger."""

import socket
import threading
from contextlib import suppress

from .sandbox import LOOPBACK
from .waiting import wait_until


class Collector:
    """Listens once it is made. `messages` has each datagram, or each line of a stream."""

    def __init__(self, kind, where, family=socket.AF_INET):
        self.messages = []
        self._listener = socket.socket(family, kind)
        self._sockets = [self._listener]
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind(where)
        if family == socket.AF_INET:
            self.port = self._listener.getsockname()[1]
            self.address = f"{LOOPBACK}:{self.port}"
        if kind == socket.SOCK_STREAM:
            self._listener.listen()
        receive = self._read_streams if kind == socket.SOCK_STREAM else self._read_datagrams
        threading.Thread(target=receive, daemon=True).start()

    def _read_datagrams(self):
        with suppress(OSError):
            while datagram := self._listener.recv(65536):
                self.messages.append(datagram.decode())

    def _read_streams(self):
        with suppress(OSError):
            while True:
                self._sockets.append(self._listener.accept()[0])
                with suppress(ConnectionError), self._sockets[-1].makefile() as stream:
                    for line in stream:
                        self.messages.append(line)

    def lines(self, prefix=""):
        return [
            line for message in self.messages[:] for line in message.splitlines()
            if line.startswith(prefix)]

    def wait_for(self, prefix, mention=""):
        """The first line that begins with `prefix` and has `mention`."""
        return wait_until(
            lambda: next((line for line in self.lines(prefix) if mention in line), None),
            lambda: f"{prefix!r} with {mention!r}, after {self.lines(prefix)[-3:]}")

    def close(self):
        for each in self._sockets:
            with suppress(OSError):  # This wakes the reader even where it reports an error.
                each.shutdown(socket.SHUT_RDWR)
            each.close()


def udp(port=0):
    return Collector(socket.SOCK_DGRAM, (LOOPBACK, port))


def tcp(port=0):
    return Collector(socket.SOCK_STREAM, (LOOPBACK, port))


def syslog():
    """Only for a /dev that `private_machine.replace_dev` has made."""
    return Collector(socket.SOCK_DGRAM, "/dev/log", socket.AF_UNIX)
