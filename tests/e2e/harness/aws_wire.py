"""What AWS's services have in common: signatures, errors, paging and the query protocol."""

import hashlib
import hmac
import json
import re
import select
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from .sandbox import LOOPBACK
from .waiting import wait_until

REGION = "eu-west-1"
ACCOUNT = "123456789012"
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)")


@dataclass(frozen=True)
class Keys:
    id: str
    secret: str = "se/cr+et"
    token: str | None = None

    @property
    def env(self):
        keys = {"AWS_ACCESS_KEY_ID": self.id, "AWS_SECRET_ACCESS_KEY": self.secret}
        return keys | ({"AWS_SESSION_TOKEN": self.token} if self.token else {})

    def sign(self, scope, headers, body, path="/"):
        """SigV4 of a POST. `headers` are those to sign, in lower case."""
        names = sorted(headers)
        request = "\n".join([
            "POST", path, "", *(f"{name}:{headers[name]}" for name in names), "", ";".join(names),
            hashlib.sha256(body).hexdigest()])
        digest = hashlib.sha256(request.encode()).hexdigest()
        text = f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{digest}"
        key = f"AWS4{self.secret}".encode()
        for part in (*scope.split("/"), text):
            key = hmac.digest(key, part.encode(), "sha256")
        return key.hex()


KEYS = Keys("AKIATEST")


class Refusal(Exception):
    def __init__(self, code, message="as the test asked", status=400):
        super().__init__(code, message, status)
        self.code, self.message, self.status = code, message, status


THROTTLED = Refusal("Throttling", "Rate exceeded")
UNAVAILABLE = Refusal("ServiceUnavailable", status=503)
DENIED = Refusal("AccessDenied", status=403)


def xml(value, member="member"):
    """A dict's entries become elements, but for those that are None. A list's become members."""
    if isinstance(value, dict):
        return "".join(f"<{k}>{xml(v, member)}</{k}>" for k, v in value.items() if v is not None)
    if isinstance(value, list):
        return "".join(xml({member: item}, member) for item in value)
    return escape(str(value))


def page(items, token, size):
    """The page that starts at `token`, and the next one's token, which must be escaped."""
    start = int(token.removeprefix("a+/&=")) if token else 0
    return items[start:start + size], f"a+/&={start + size}" if items[start + size:] else None


@dataclass
class Call:
    action: str
    parameters: dict
    connection: socket.socket = field(repr=False)
    at: float = field(default_factory=time.time)
    key_id: str | None = None
    refusal: str | None = None

    def __getitem__(self, name):
        if name not in self.parameters:
            raise Refusal("MissingParameter", f"{name} is required")
        return self.parameters[name]

    def get(self, name, default=None):
        return self.parameters.get(name, default)

    def members(self, name, suffix=""):
        pattern = re.compile(rf"{name}\.member\.\d+{suffix}")
        return [value for key, value in self.parameters.items() if pattern.fullmatch(key)]

    def caller_has_left(self):
        return bool(select.select([self.connection], [], [], 0)[0])


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # The client may leave when it likes.
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if target := self.headers["X-Amz-Target"]:
            call = Call(target.partition(".")[2], json.loads(body), self.connection)
        else:
            parameters = dict(parse_qsl(body.decode(), keep_blank_values=True))
            call = Call(parameters.pop("Action"), parameters, self.connection)
        try:
            status, result = 200, self.server.answer(call, self, body) or {}
            text = self.server.result_as_xml(call.action, result)
        except Refusal as refusal:
            status, call.refusal = refusal.status, refusal.code
            result = {"__type": f"com.amazonaws.sqs#{refusal.code}", "message": refusal.message}
            text = self.server.error_as_xml({"Code": refusal.code, "Message": refusal.message})
        self.server.calls.append(call)
        reply = (json.dumps(result) if target else text).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/x-amz-json-1.0" if target else "text/xml")
        self.send_header("Content-Length", len(reply))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class FakeService(ThreadingHTTPServer):
    """Serves once it is made. The action GetThing is the method `do_GetThing`, given the `Call`.

    `keys` are those whose signatures it accepts, or None for all. `calls` has the answered ones.
    """

    request_queue_size = 256
    signing_name = None
    signing_region = REGION

    def __init__(self):
        super().__init__((LOOPBACK, 0), Request)
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}"
        self.keys, self.calls, self._refusals = [KEYS], [], {}
        self.lock = threading.Condition()
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_bind(self):
        """Unlike the base class, asks no name server what it is called."""
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def result_as_xml(self, action, result):
        return xml({f"{action}Response": {f"{action}Result": result}})

    def error_as_xml(self, error):
        return xml({"ErrorResponse": {"Error": error}})

    def refuse(self, action, refusal, times=float("inf")):
        self._refusals[action] = refusal, times

    def relent(self):
        self._refusals = {}

    def calls_to(self, action, **parameters):
        return [
            call for call in self.calls
            if call.action == action and parameters.items() <= call.parameters.items()]

    def wait_for_calls(self, action, count=1):
        wait_until(lambda: len(self.calls_to(action)) >= count, f"call {count} of {action}")
        return self.calls_to(action)

    def answer(self, call, request, body):
        if self.keys is not None:
            self._check_signature(call, request, body)
        with self.lock:
            refusal, times = self._refusals.get(call.action, (None, 0))
            if times:
                self._refusals[call.action] = refusal, times - 1
                raise Refusal(*refusal.args)
        if not hasattr(self, f"do_{call.action}"):
            raise Refusal("InvalidAction", call.action)
        return getattr(self, f"do_{call.action}")(call)

    def _check_signature(self, call, request, body):
        if not (parts := AUTHORIZATION.fullmatch(request.headers["Authorization"] or "")):
            raise Refusal("MissingAuthenticationToken", status=403)
        call.key_id, scope, names, signature = parts.groups()
        known = {(keys.id, keys.token): keys for keys in self.keys}
        if not (keys := known.get((call.key_id, request.headers["X-Amz-Security-Token"]))):
            raise Refusal("InvalidClientTokenId", "The security token is invalid", 403)
        headers = {name: request.headers[name] for name in names.split(";")}
        day = headers["x-amz-date"][:8]
        due_scope = f"{day}/{self.signing_region}/{self.signing_name}/aws4_request"
        if (scope, signature) != (due_scope, keys.sign(due_scope, headers, body, request.path)):
            raise Refusal("SignatureDoesNotMatch", "The signature does not match", 403)
