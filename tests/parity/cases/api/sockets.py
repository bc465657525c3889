"""Runs a command over one of the API's WebSockets."""

import base64
import json
import os
import socket
from http.client import parse_headers
from urllib.parse import urlencode

from e2e.harness.api import Reply
from e2e.harness.remote_exec import Session
from e2e.harness.waiting import PATIENCE_SECONDS


class AnySession(Session):
    """A session on any route."""

    def __init__(self, api, route, query):
        self.output = {"stdout": bytearray(), "stderr": bytearray()}
        self.code, self.reason = None, ""
        self.socket = socket.create_connection((api.host, api.port), PATIENCE_SECONDS)
        self._reader = self.socket.makefile("rb")
        self.socket.sendall((
            f"GET {route}?{urlencode(query)} HTTP/1.1\r\nHost: {api.host}:{api.port}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n").encode())
        status = int(self._reader.readline().split()[1])
        self.reply = Reply(status, parse_headers(self._reader), "")


def converse(api, route, stdin=b"", **query):
    """The exit code and the output, or "refused" if the command did not run."""
    session = AnySession(api, route, {"tty": "false"} | query)
    try:
        if session.reply.status != 101:
            return "refused"
        session.write(stdin)
        session.send(stdin={"close": True})
        code = session.finish()
    except (BrokenPipeError, ConnectionResetError):
        return "refused"
    finally:
        session.close()
    output = {stream: data.decode() for stream, data in session.output.items()}
    return "refused" if code is None else output | {"code": code}


def execute(api, alloc, *argv, stdin=b""):
    route = f"/v1/client/allocation/{alloc['ID']}/exec"
    return converse(api, route, stdin, task="main", command=json.dumps(argv))
