"""A client of the websocket behind `alloc exec`."""

import base64
import hashlib
import json
import os
import socket
import struct
from http.client import parse_headers
from urllib.parse import urlencode

from .api import Reply
from .sandbox import LOOPBACK
from .waiting import PATIENCE_SECONDS

ACCEPT_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
TEXT, CLOSE, PING, PONG = 1, 8, 9, 10


class Session:
    """`reply` is the answer to the handshake. `output` holds the bytes read so far by stream, and
    `reason` what the agent said as it closed."""

    def __init__(self, api, alloc, argv, headers=None, **query):
        self.output = {"stdout": bytearray(), "stderr": bytearray()}
        self.code, self.reason = None, ""
        self.socket = socket.create_connection((LOOPBACK, api.port), PATIENCE_SECONDS)
        self._reader = self.socket.makefile("rb")
        key = base64.b64encode(os.urandom(16)).decode()
        query = {"task": "main", "tty": "false", "command": json.dumps(argv)} | query
        headers = {
            "Host": f"{LOOPBACK}:{api.port}", "Connection": "Upgrade", "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": key} | (headers or {})
        lines = [f"GET /v1/client/allocation/{alloc['ID']}/exec?{urlencode(query)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())

        status, answer = int(self._reader.readline().split()[1]), parse_headers(self._reader)
        body = self._reader.read(int(answer.get("Content-Length", 0)))
        self.reply = Reply(status, answer, body.decode())
        accept = base64.b64encode(hashlib.sha1((key + ACCEPT_SUFFIX).encode()).digest()).decode()
        if status == 101 and answer["Sec-WebSocket-Accept"] != accept:
            raise AssertionError(f"a wrong handshake: {answer}")

    def send_frame(self, payload, kind=TEXT):
        """Of less than 64 KiB."""
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0x80 | 126, size)
        self.socket.sendall(bytes([0x80 | kind]) + length + bytes(4) + payload)  # A mask of zeros.

    def send(self, **message):
        self.send_frame(json.dumps(message).encode())

    def write(self, data):
        for start in range(0, len(data), 2**15):
            self.send(stdin={"data": base64.b64encode(data[start:start + 2**15]).decode()})

    def _read_message(self):
        """None at the end of the connection."""
        message = b""
        while len(head := self._reader.read(2)) == 2:
            kind, size = head[0] & 0x0F, head[1]
            if size >= 126:
                size = int.from_bytes(self._reader.read(2 if size == 126 else 8), "big")
            payload = self._reader.read(size)
            if kind == CLOSE:
                self.reason = payload[2:].decode()
                return None
            if kind == PING:
                self.send_frame(payload, PONG)
            elif kind != PONG:
                message += payload
                if head[0] & 0x80:
                    return json.loads(message)
        return None

    def _advance(self):
        """False once there is no more to read."""
        if self.reply.status != 101:
            raise AssertionError(f"refused with {self.reply.status}: {self.reply.text}")
        if (message := self._read_message()) is None:
            return False
        for stream, received in self.output.items():
            received += base64.b64decode(message.get(stream, {}).get("data", ""))
        if message.get("exited"):
            self.code = message["result"].get("exit_code", 0)
        return self.code is None

    def read_until(self, text):
        while text not in self.output["stdout"]:
            if not self._advance():
                raise AssertionError(f"no {text} in {self.output}: {self.code} {self.reason}")

    def finish(self):
        """Reads to the end. Returns the exit code, or None if the connection ended without one."""
        while self._advance():
            pass
        return self.code

    def close(self):
        self._reader.close()
        self.socket.close()
