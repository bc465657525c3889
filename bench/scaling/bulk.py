"""Sends many requests over several connections, for a fraction of http.client's CPU."""

import re
import selectors
import socket
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

from api import LOOPBACK, BenchmarkError

CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


class Request(NamedTuple):
    method: str
    path: str
    body: bytes = b""

    def encode(self) -> bytes:
        head = f"{self.method} {self.path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n"
        return f"{head}Content-Length: {len(self.body)}\r\n\r\n".encode() + self.body


class Answer(NamedTuple):
    request: Request
    status: int
    body: bytes

    def require_success(self) -> None:
        if self.status != 200:
            method, path, _ = self.request
            raise BenchmarkError(f"{method} {path}: {self.status} {self.body[:300]!r}")


def _receive(connection: socket.socket, request: Request) -> Answer:
    def more() -> bytes:
        if data := connection.recv(65536):
            return data
        raise ConnectionError(f"{request.method} {request.path}: the connection closed")

    data = more()
    while b"\r\n\r\n" not in data:
        data += more()
    head, _, body = data.partition(b"\r\n\r\n")
    if not (length := CONTENT_LENGTH.search(head)):
        raise BenchmarkError(f"{request.method} {request.path}: no Content-Length")
    while len(body) < int(length[1]):
        body += more()
    return Answer(request, int(head.split(maxsplit=2)[1]), body)


def answers(port: int, requests: Iterable[Request], connections: int = 16) -> Iterator[Answer]:
    """In the order of their arrival. It has no time limit of its own."""
    unsent = iter(requests)
    awaited: dict[socket.socket, Request] = {}

    def send_next(connection: socket.socket) -> None:
        if request := next(unsent, None):
            awaited[connection] = request
            connection.sendall(request.encode())
        else:
            selector.unregister(connection)

    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for _ in range(connections):
            connection = stack.enter_context(socket.create_connection((LOOPBACK, port)))
            selector.register(connection, selectors.EVENT_READ, connection)
            send_next(connection)
        while awaited:
            for key, _ in selector.select():
                yield _receive(key.data, awaited.pop(key.data))
                send_next(key.data)


def send_all(port: int, requests: Iterable[Request]) -> None:
    for answer in answers(port, requests):
        answer.require_success()
