"""Hosts on a private network, which can be cut. Needs root, iproute2 and nftables.

The test itself moves into a new network namespace, the hub, so the machine's own network is never
touched. Each host is another namespace, with a veth to the hub and no route beyond the hosts. The
hub is a router between most, and a switch between those on its LAN.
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
LAN, LAN_GATEWAY = "lan", "10.78.0.1"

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
    return done.stdout


class Host:
    """`prefix` runs a command there. Unlike `ip netns exec`, it leaves the cgroup mounts alone."""

    def __init__(self, namespace, number, on_lan=False):
        self.address = f"10.{78 if on_lan else 77}.0.{number}"
        self.namespace = f"/run/netns/{namespace}"
        self.prefix = ["nsenter", f"--net={self.namespace}"]
        self.link = f"link{number}"  # The name of both ends.
        self._cut_ends = []
        execute(
            "ip", "link", "add", "name", self.link, "type", "veth",
            "peer", "name", self.link, "netns", namespace)
        if on_lan:
            execute("ip", "link", "set", "dev", self.link, "master", LAN)
            self.run("ip", "address", "add", f"{self.address}/24", "dev", self.link)
        else:
            execute("ip", "address", "add", HUB_ADDRESS, "peer", self.address, "dev", self.link)
            self.run("ip", "address", "add", self.address, "peer", HUB_ADDRESS, "dev", self.link)
        for end in [], self.prefix:
            execute(*end, "ip", "link", "set", "dev", self.link, "up")

    def run(self, *command, stdin=""):
        return execute(*self.prefix, *command, stdin=stdin)

    def cut(self, *, outgoing=True, incoming=True, only_from=()):
        """Packets are dropped as they arrive, so their sender learns nothing."""
        addresses = ", ".join(host.address for host in only_from)
        senders = f"ip saddr {{ {addresses} }}" if only_from else ""
        rules = DROP.format(table=self.link, interface=self.link, senders=senders)
        for end, wanted in (([], outgoing), (self.prefix, incoming)):
            if wanted:
                execute(*end, "nft", "-f", "-", stdin=rules)
                self._cut_ends.append(end)

    def heal(self):
        while self._cut_ends:
            execute(*self._cut_ends.pop(), "nft", "delete", "table", "inet", self.link)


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

    def add_lan(self):
        """Also makes the hub a router. It has no route out."""
        execute("ip", "link", "add", "name", LAN, "address", "02:00:00:00:00:01", "type", "bridge")
        execute("ip", "address", "add", f"{LAN_GATEWAY}/24", "dev", LAN)
        execute("ip", "link", "set", "dev", LAN, "up")
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")

    def add_machine(self, on_lan):
        """A host with a default route, whose link's address a node there takes for its own."""
        host = self.add_host(on_lan)
        host.run("ip", "route", "add", "default", "via", LAN_GATEWAY if on_lan else HUB_ADDRESS)
        return host

    def add_host(self, on_lan=False):
        self._hosts.append(Host(self._new_namespace(), len(self._hosts) + 2, on_lan))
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
