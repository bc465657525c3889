"""Traffic between network namespaces. The test holds both ends, so it needs no agent alive.

A place is anything with a `namespace`, which is a path, and an `address`.
"""

import ctypes
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from .network import CLONE_NEWNET
from .waiting import PATIENCE_SECONDS, wait_until

TCP, UDP = socket.SOCK_STREAM, socket.SOCK_DGRAM


def socket_in(place, kind, port=None):
    """A socket stays in the namespace of the thread that made it."""
    def make():
        with open(place.namespace) as handle:
            if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return socket.socket(socket.AF_INET, kind)

    with ThreadPoolExecutor(1) as thread:
        made = thread.submit(make).result()
    made.settimeout(PATIENCE_SECONDS)
    if port is not None:
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.bind(("", port))
    return made


def connect(source, target, port=0, through=None):
    """Both ends of a TCP connection. `through` is the address and port to dial, if others."""
    with socket_in(target, TCP, port) as listener:
        listener.listen()
        caller = socket_in(source, TCP)
        caller.connect(through or (target.address, listener.getsockname()[1]))
        called = listener.accept()[0]
    called.settimeout(PATIENCE_SECONDS)
    return caller, called


def stream(one, other, size=300_000):
    """Sends that many bytes each way."""
    for sender, receiver in (one, other), (other, one):
        sent = os.urandom(size)
        with ThreadPoolExecutor(1) as thread, receiver.makefile("rb") as reader:
            thread.submit(sender.sendall, sent)
            if reader.read(size) != sent:
                raise AssertionError("the stream was changed on its way")


def send_stream(source, target, port=0, through=None):
    """Returns the address from which the target saw it come."""
    caller, called = connect(source, target, port, through)
    with caller, called:
        stream(caller, called)
        return called.getpeername()[0]


def send_datagram(source, target, port=0, size=100, through=None):
    """Likewise for a datagram and its echo, either of which may be lost and is then sent again."""
    def echoed():
        with suppress(TimeoutError):
            caller.sendto(sent, destination)
            received, origin = called.recvfrom(2**16)
            called.sendto(received, origin)
            return caller.recvfrom(2**16) == (sent, destination) and origin[0]

    sent = os.urandom(size)
    with socket_in(source, UDP) as caller, socket_in(target, UDP, port) as called:
        destination = through or (target.address, called.getsockname()[1])
        for each in caller, called:
            each.settimeout(0.2)
        return wait_until(echoed, f"an echo of {size} bytes from {destination} to {source.address}")
