"""Hosts on a private network, which can be cut. Needs root, iproute2 and nftables.

The test itself moves into a new network namespace, the hub, so the machine's own network is never
touched. Each host is another namespace, with a veth to the hub and no route beyond the hosts.
"""

import ctypes
import os
import secrets
import shutil
import subprocess
import unittest
from pathlib import Path

CLONE_NEWNET = 0x40000000
HUB_ADDRESS = "10.77.0.1"

DROP = """
table inet {table} {{
  chain arriving {{
    type filter hook prerouting priority 0
    iifname "{interface}" {senders} drop
  }}
}}
"""


def execute(*command, stdin=""):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise OSError(f"{' '.join(command)}: {' '.join(done.stderr.split())}")


class Host:
    """`prefix` runs a command there. Unlike `ip netns exec`, it leaves the cgroup mounts alone."""

    def __init__(self, namespace, number):
        self.address = f"10.77.0.{number}"
        self.prefix = ["nsenter", f"--net=/run/netns/{namespace}"]
        self._link = f"link{number}"  # The name of both ends.
        self._cut_ends = []
        execute(
            "ip", "link", "add", "name", self._link, "type", "veth",
            "peer", "name", self._link, "netns", namespace)
        for end, near, far in (
            ([], HUB_ADDRESS, self.address), (self.prefix, self.address, HUB_ADDRESS)
        ):
            execute(*end, "ip", "address", "add", near, "peer", far, "dev", self._link)
            execute(*end, "ip", "link", "set", "dev", self._link, "up")

    def cut(self, *, outgoing=True, incoming=True, only_from=()):
        """Packets are dropped as they arrive, so their sender learns nothing."""
        addresses = ", ".join(host.address for host in only_from)
        senders = f"ip saddr {{ {addresses} }}" if only_from else ""
        rules = DROP.format(table=self._link, interface=self._link, senders=senders)
        for end, wanted in (([], outgoing), (self.prefix, incoming)):
            if wanted:
                execute(*end, "nft", "-f", "-", stdin=rules)
                self._cut_ends.append(end)

    def heal(self):
        while self._cut_ends:
            execute(*self._cut_ends.pop(), "nft", "delete", "table", "inet", self._link)


class Network:
    def __init__(self):
        self._namespaces = []
        self._hosts = []

    def enter(self):
        """Moves the test to the hub, or skips it."""
        if missing := [tool for tool in ("ip", "nft", "nsenter") if not shutil.which(tool)]:
            raise unittest.SkipTest(f"needs {' and '.join(missing)}")
        try:
            hub = self._new_namespace()
        except OSError as error:
            raise unittest.SkipTest(f"cannot make a network namespace: {error}")
        with open(f"/run/netns/{hub}") as handle:
            if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        execute("ip", "address", "add", f"{HUB_ADDRESS}/32", "dev", "lo")

    def _new_namespace(self):
        name = f"drover-e2e-{secrets.token_hex(6)}"
        execute("ip", "netns", "add", name)
        self._namespaces.append(name)
        execute("ip", "-netns", name, "link", "set", "dev", "lo", "up")
        return name

    def add_host(self):
        self._hosts.append(Host(self._new_namespace(), len(self._hosts) + 2))
        return self._hosts[-1]

    def add_routed_host(self):
        """One that can reach the others of its kind."""
        host = self.add_host()
        execute(*host.prefix, "ip", "route", "add", "10.77.0.0/24", "via", HUB_ADDRESS)
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")  # The hub's own.
        return host

    def heal(self):
        for host in self._hosts:
            host.heal()

    def close(self):
        """Links and rules go with their namespaces, at the exit of the last process in each."""
        for name in self._namespaces:
            execute("ip", "netns", "delete", name)
