"""An agent that can run bridge groups, in namespaces from which no traffic can leave."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent import Agent, fresh_agent
from api import BenchmarkError

CLONE_NEWNS, CLONE_NEWNET = 0x20000, 0x40000000
PLUGINS, OFFERED = Path("/usr/lib/cni"), Path("/run/plugins")
NODE_ADDRESS = "192.0.2.10"
OUTSIDE = ("nsenter", "--net=/run/netns/outside")  # Runs a command on the far side of a veth.

# /var/lib is where plugins keep their leases.
ISOLATE = f"""
mount --make-rprivate /
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/lib
ip link set dev lo up
ip netns add outside
ip link add name uplink type veth peer name uplink netns outside
ip address add {NODE_ADDRESS}/24 dev uplink
ip link set dev uplink up
ip -netns outside address add 192.0.2.20/24 dev uplink
ip -netns outside link set dev uplink up
echo done
"""


def _isolate() -> None:
    """Each call leaves the last one's bridge and rules behind."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS | CLONE_NEWNET) != 0:
        raise BenchmarkError(f"cannot make namespaces: {os.strerror(ctypes.get_errno())}")
    shell = subprocess.run(["sh", "-ec", ISOLATE], capture_output=True, text=True)
    if shell.stdout != "done\n":  # The reaper of orphans may take the exit code.
        raise BenchmarkError(f"cannot set up the namespaces: {shell.stderr}")


@contextmanager
def bridged_agent(binary: str) -> Iterator[Agent]:
    """Debian's plugins name no version, and Nomad then places no group that has a bridge. So
    scripts name one while the agent starts, and then give way to the real plugins."""
    _isolate()
    OFFERED.mkdir()
    offered = [OFFERED / plugin.name for plugin in PLUGINS.iterdir()]
    for path in offered:
        path.write_text(f"#!/bin/sh\necho CNI {path.name} plugin v1.1.1\n")
        path.chmod(0o755)
    with fresh_agent(binary, extra=f'client {{\n cni_path = "{OFFERED}"\n}}\n') as agent:
        agent.wait_for_node()
        for path in offered:
            path.unlink()
            path.symlink_to(PLUGINS / path.name)
        yield agent
