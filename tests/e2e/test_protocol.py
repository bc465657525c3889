"""A bad message between a node and a server drops that connection, and nothing else."""

import socket
import struct
from contextlib import suppress

from harness.case import SLACK_SECONDS
from harness.cluster import ClusterCase
from harness.jobs import service
from harness.sandbox import LOOPBACK
from harness.waiting import PATIENCE_SECONDS

LARGEST_FRAME = 16 * 2**20


def header(length):
    return struct.pack(">I", length)


def frame(payload):
    return header(len(payload)) + payload


BAD_MESSAGES = {
    "empty": frame(b""),
    "garbage": frame(bytes(range(255, 0, -1))),
    "largest": frame(b"\xff" * LARGEST_FRAME),
    "oversized": header(LARGEST_FRAME + 1),
    "endless": header(2**32 - 1),
    "http": b"GET /v1/jobs HTTP/1.1\r\nHost: localhost\r\n\r\n",
}


class Frames(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.alloc = self.api.run(service())
        self.process = self.journal.process()

    def tearDown(self):
        self.probe(self.one)
        self.assert_undisturbed(self.alloc, self.process)

    def dial(self):
        return self.enterContext(socket.create_connection((LOOPBACK, self.server.rpc_port)))

    def assert_dropped(self, connection, data, then_hang_up=False):
        """At once, and so not by a timeout."""
        connection.settimeout(SLACK_SECONDS)
        with connection, suppress(ConnectionError):
            connection.sendall(data)
            if then_hang_up:
                connection.shutdown(socket.SHUT_WR)
            while connection.recv(2**16):
                pass

    def start_stray_node(self):
        """Returns an agent, and the socket that it takes for its server's."""
        port = self.sandbox.reserve_port()
        listener = self.enterContext(socket.create_server((LOOPBACK, port)))
        listener.settimeout(PATIENCE_SECONDS)
        stray = self.new_client("stray", servers=[f"{LOOPBACK}:{port}"])
        stray.spawn()
        return stray, listener

    def real_greeting(self):
        """The payload of the first frame that a node sends."""
        stray, listener = self.start_stray_node()
        with listener.accept()[0] as connection:
            (length,) = struct.unpack(">I", connection.recv(4, socket.MSG_WAITALL))
            payload = connection.recv(length, socket.MSG_WAITALL)
        stray.terminate()
        return payload

    def test_bad_first_message(self):
        for name, data in BAD_MESSAGES.items():
            with self.subTest(name):
                self.assert_dropped(self.dial(), data)

    def test_bad_message_after_the_greeting(self):
        greeting = frame(self.real_greeting())
        for name, data in BAD_MESSAGES.items():
            with self.subTest(name):
                connection = self.dial()
                connection.sendall(greeting)
                self.assertTrue(connection.recv(1))
                self.assert_dropped(connection, data)
        self.api.purge_node("stray")

    def test_truncated_greeting(self):
        payload = self.real_greeting()
        for length in range(1, len(payload), len(payload) // 50 + 1):
            self.assert_dropped(self.dial(), frame(payload[:length]))
            self.assert_dropped(self.dial(), frame(payload)[:length], then_hang_up=True)
        self.assertEqual(list(self.api.nodes()), ["one"])

    def test_damaged_greeting(self):
        payload = self.real_greeting()
        for at in range(0, len(payload), len(payload) // 200 + 1):
            damaged = payload[:at] + b"\xff" + payload[at + 1:]
            self.assert_dropped(self.dial(), frame(damaged), then_hang_up=True)

    def test_frames_that_never_come_cost_no_memory(self):
        before = self.server.process.peak_memory_mib()
        for _ in range(40):
            self.dial().sendall(header(LARGEST_FRAME) + b"\x01")
        self.start_client("two")
        self.assertLess(self.server.process.peak_memory_mib() - before, 100)

    def test_node_drops_a_bad_server_and_dials_again(self):
        _, listener = self.start_stray_node()
        for name in ("garbage", "endless"):
            self.assert_dropped(listener.accept()[0], BAD_MESSAGES[name])
        listener.accept()[0].close()
