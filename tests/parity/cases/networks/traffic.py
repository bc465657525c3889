"""Sends from one network namespace to a listener in another."""

import ctypes
import socket
from concurrent.futures import ThreadPoolExecutor

from e2e.harness.network import CLONE_NEWNET

NODE = "/proc/self/ns/net"
PROTOCOLS = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}
NO_ANSWER = "no answer"
SILENCE_SECONDS = 3  # Longer than IPv6 takes to accept a new address.


def socket_in(namespace, family, kind):
    """A socket stays in the namespace in which it was made, so a thread goes there to make it."""
    def make():
        with open(namespace) as handle:
            if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), f"cannot enter {namespace}")
        return socket.socket(family, kind)

    with ThreadPoolExecutor(1) as thread:
        made = thread.submit(make).result()
    made.settimeout(SILENCE_SECONDS)
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return made


def _exchange(client, listener, target):
    client.connect(target)
    client.send(b"?")
    if listener.type == socket.SOCK_STREAM:
        connection, peer = listener.accept()
        with connection:
            connection.recv(1)
            connection.send(b"!")
    else:
        _, peer = listener.recvfrom(1)
        listener.sendto(b"!", peer)
    client.recv(1)
    return f"answered, and came from {peer[0]}"


def send(source, target, destination, port, protocols=PROTOCOLS):
    """By protocol, what comes of sending to `target` while `destination` listens on `port`."""
    family = socket.AF_INET6 if ":" in target[0] else socket.AF_INET

    def attempt(kind):
        with socket_in(destination, family, kind) as listener, \
                socket_in(source, family, kind) as client:
            listener.bind(("", port))
            if kind == socket.SOCK_STREAM:
                listener.listen()
            try:
                return _exchange(client, listener, target)
            except OSError:
                return NO_ANSWER

    with ThreadPoolExecutor() as pool:
        return dict(zip(protocols, pool.map(attempt, map(PROTOCOLS.get, protocols))))


def answered(results):
    """For traffic that returns to its bridge, whose source depends on the kernel's modules."""
    return {protocol: result != NO_ANSWER for protocol, result in results.items()}


def ports(alloc):
    """The node's port for each label."""
    return {port["Label"]: port["Value"] for port in alloc["AllocatedResources"]["Shared"]["Ports"]}
