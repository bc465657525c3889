"""Sends a request with a token, and counts its answer's bytes without keeping them."""

from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from time import monotonic

from api import LOOPBACK
from scaling.bulk import Request

PIECE_SIZE = 1 << 20
KEPT_SIZE = 4096
SILENCE_SECONDS = 1
WEBSOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13",
             "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}


@dataclass
class Reply:
    status: int
    seconds: float
    size: int = 0
    start: bytes = b""


class Client:
    """It has no time limit of its own."""

    def __init__(self, port: int, token: str) -> None:
        self._connection = HTTPConnection(LOOPBACK, port)
        self._token = token
        self._asked_at = 0.0

    def close(self) -> None:
        self._connection.close()

    def ask(self, request: Request, headers: dict[str, str] | None = None) -> None:
        self._asked_at = monotonic()
        # A server that refuses a body by its length need not read it.
        with suppress(BrokenPipeError, ConnectionResetError):
            self._connection.request(request.method, request.path, request.body or None,
                                     {"X-Nomad-Token": self._token} | (headers or {}))

    def hear(self, endless: bool = False, kept_size: int = KEPT_SIZE) -> Reply:
        """An endless answer is followed until it falls silent."""
        connection = self._connection.sock
        response = self._connection.getresponse()
        reply = Reply(response.status, monotonic() - self._asked_at)
        if endless:
            connection.settimeout(SILENCE_SECONDS)
        read = response.fp.read1 if response.status == 101 else response.read1
        kept = bytearray()
        with suppress(TimeoutError):
            while piece := read(PIECE_SIZE):
                kept += piece[:kept_size - len(kept)]
                reply.size += len(piece)
                reply.seconds = monotonic() - self._asked_at
        if response.length:
            raise ConnectionError("the answer was cut short")
        response.close()
        if endless:
            self.close()
        reply.start = bytes(kept)
        return reply
