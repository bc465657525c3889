"""Whatever a token has open ends soon after the token has lost the right to open it."""

import select
import socket
import time
from contextlib import suppress
from datetime import datetime
from urllib.parse import urlencode

from harness import processes
from harness.acl import AclCase
from harness.case import SLACK_SECONDS, slow
from harness.jobs import POLITE, service, task
from harness.remote_exec import Session
from harness.sandbox import LOOPBACK
from harness.waiting import wait_for_exit, wait_until

LIMIT_SECONDS = 5
CLOSE_FRAME = b"\x88"  # A websocket may then stay connected, to wait for an answer.
RULES = """namespace "default" {
  capabilities = ["list-jobs", "read-job", "read-fs", "alloc-exec", "alloc-node-exec"]
}"""
NOTHING = 'node_pool "default" { policy = "read" }'


class Request:
    """Stays open until the agent ends its answer."""

    def __init__(self, api, route, **query):
        self.socket = socket.create_connection((LOOPBACK, api.port))
        self.socket.sendall(
            f"GET {route}?{urlencode(query)} HTTP/1.1\r\nHost: {LOOPBACK}\r\n"
            f"Connection: close\r\nX-Nomad-Token: {api.token}\r\n\r\n".encode())

    def close(self):
        self.socket.close()


class Listener:
    """Reads whatever has come, and never waits. All that is sent is ASCII, but for framing."""

    def __init__(self, connection):
        self._socket = connection.socket
        self.received, self._ended = b"", False

    def has_ended(self):
        while not self._ended and select.select([self._socket], [], [], 0)[0]:
            data = b""
            with suppress(ConnectionResetError):
                data = self._socket.recv(2**16)
            self.received += data
            self._ended = not data or CLOSE_FRAME in data
        return self._ended


class Revocation(AclCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.alloc = self.api.run(service(task(f"echo first; {POLITE}")))
        self.journal.process()
        self.others, _ = self.open_all(self.token(RULES))

    def listen(self, connection):
        self.addCleanup(connection.close)
        return Listener(connection)

    def open_all(self, token):
        """Returns the listeners by name, and the processes of the commands."""
        listeners, commands = {}, []
        index = self.api.request("GET", "/v1/job/app").index
        for agent in self.server, self.one:
            api, files = agent.api.using(token["SecretID"]), f"/v1/client/fs/%s/{self.alloc['ID']}"
            streams = {
                "log": Request(api, files % "logs", task="main", type="stdout", follow="true"),
                "file": Request(api, files % "stream", path="alloc/logs/main.stdout.0"),
                "events": Request(api, "/v1/event/stream", topic="Job")}
            for name, request in streams.items():
                listener = listeners[f"{name} by {agent.name}"] = self.listen(request)
                wait_until(lambda: listener.has_ended() or listener.received, f"the {name}")
                self.assertIn(b"200 OK", listener.received)
            listeners[f"query by {agent.name}"] = self.listen(
                Request(api, "/v1/job/app", index=index + 10**6, wait="5m"))
            session = Session(
                api, self.alloc, ["sh", "-c", "echo $$; exec sleep 600"], api.headers())
            listeners[f"exec by {agent.name}"] = self.listen(session)
            session.read_until(b"\n")
            commands.append(processes.find(int(session.output["stdout"])))
        return listeners, commands

    def check(self, revoke, **fields):
        """`revoke` takes the token, and returns the time of its end if that is not now."""
        def still_open():
            return [name for name, listener in listeners.items() if not listener.has_ended()]

        token = self.token(RULES, **fields)
        listeners, commands = self.open_all(token)
        self.assertEqual(still_open(), list(listeners))
        left = max(0, (revoke(token) or 0) - time.time())
        wait_until(
            lambda: not still_open(), lambda: f"the end of {still_open()}",
            left + LIMIT_SECONDS + SLACK_SECONDS)
        wait_for_exit(*commands)
        for agent in self.server, self.one:
            self.assertIn(b"403 Forbidden", listeners[f"query by {agent.name}"].received)
        self.assertEqual([name for name, other in self.others.items() if other.has_ended()], [])

    def test_deletion(self):
        def delete(token):
            self.drover("acl", "token", "delete", token["AccessorID"])

        self.check(delete)

    @slow
    def test_expiry(self):
        self.check(
            lambda token: datetime.fromisoformat(token["ExpirationTime"]).timestamp(),
            ExpirationTTL="6s")

    def test_change_of_its_policy(self):
        def narrow(token):
            (name,) = token["Policies"]
            self.api.put(f"/v1/acl/policy/{name}", {"Name": name, "Rules": NOTHING})

        self.check(narrow)

    def test_change_to_another_policy(self):
        def move(token):
            change = {"Policies": self.token(NOTHING)["Policies"]}
            self.api.put(f"/v1/acl/token/{token['AccessorID']}", token | change)

        self.check(move)
