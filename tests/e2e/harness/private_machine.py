"""Links, host names and a /dev that only this test and its children see. Needs root."""

import ctypes
import os
import shutil
import socket
import unittest

from .docker import CLONE_NEWNS
from .network import CLONE_NEWNET, execute

# In the order in which the kernel lists them. Both ends of each link stay in the namespace.
LINKS = {
    "lan": ["10.1.2.3/16", "192.168.7.9/24", "fd00:1::5/64", "fe80::5/64"],
    "wan": ["11.22.33.44/24", "172.16.0.4/28", "2a00:7::9/48"],
    "mesh": ["100.64.0.7/32"],
    "spare": ["10.9.0.1/8"],
}
DOWN = "spare"
DEFAULT_ROUTE = "via", "11.22.33.1", "dev", "wan"


def enter():
    """Leaves the test with loopback alone and with mounts of its own, or skips it."""
    if not shutil.which("ip"):
        raise unittest.SkipTest("needs ip")
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | CLONE_NEWNS) != 0:
        raise unittest.SkipTest(f"cannot make namespaces: {os.strerror(ctypes.get_errno())}")
    execute("mount", "--make-rprivate", "/")
    execute("ip", "link", "set", "dev", "lo", "up")


def add_links():
    """Only for a network namespace that the test has made."""
    for name, addresses in LINKS.items():
        execute("ip", "link", "add", "name", name, "type", "veth", "peer", "name", f"far-{name}")
        for end in name, f"far-{name}":
            execute("ip", "link", "set", "dev", end, "addrgenmode", "none")
            execute("ip", "link", "set", "dev", end, "down" if name == DOWN else "up")
        for address in addresses:
            flags = ["nodad"] if ":" in address else []
            execute("ip", "address", "add", address, "dev", name, *flags)
    execute("ip", "route", "add", "default", *DEFAULT_ROUTE)


def accepts(address, port):
    """Whether something listens there."""
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        return probe.connect_ex((address, port)) == 0


class HostNames:
    """Takes the place of /etc/hosts, and of every other source of names."""

    def __init__(self, sandbox):
        self._file = sandbox.write("hosts", "")
        self.set({})
        execute("mount", "--bind", str(self._file), "/etc/hosts")
        only_files = sandbox.write("nsswitch.conf", "hosts: files\n")
        execute("mount", "--bind", str(only_files), "/etc/nsswitch.conf")

    def set(self, names):
        """Gives each name its list of addresses."""
        lines = [f"{address} {name}\n" for name, some in names.items() for address in some]
        self._file.write_text("".join(["127.0.0.1 localhost\n", *lines]))


def replace_dev(sandbox):
    """Leaves a /dev with no `log`, which the test may then make."""
    folder = sandbox.path / "dev"
    sandbox.mount_small_disk(folder, 1)
    execute("cp", "-a", "/dev/null", "/dev/zero", "/dev/urandom", "/dev/fd", str(folder))
    execute("mount", "--move", str(folder), "/dev")
