"""The links, files and CNI plugins of a cluster that is `networked`."""

import shutil
import unittest
from pathlib import Path

from e2e.harness.network import execute

PLUGINS = Path("/usr/lib/cni")
OUTSIDE = "/run/netns/outside"  # Another machine, at the far end of the link "uplink".
UPLINK, UPLINK_IPV6, SECOND = "192.0.2.10", "2001:db8::10", "198.51.100.10"
NEIGHBOUR, NEIGHBOUR_IPV6 = "192.0.2.20", "2001:db8::20"

LINKS = f"""
netns add outside
link add name uplink type veth peer name uplink netns outside
address add {UPLINK}/24 dev uplink
address add {UPLINK_IPV6}/64 dev uplink nodad
link set dev uplink up
link add name second type veth peer name second netns outside
address add {SECOND}/24 dev second
link set dev second up
"""
FAR_ENDS = f"""
address add {NEIGHBOUR}/24 dev uplink
address add {NEIGHBOUR_IPV6}/64 dev uplink nodad
address add 198.51.100.20/24 dev second
link set dev uplink up
link set dev second up
"""
FILES = {
    "/etc/hosts": "127.0.0.1 localhost parity\n192.0.2.20 neighbour\n",
    "/etc/resolv.conf": (
        "nameserver 127.0.0.53\nnameserver 192.0.2.53\nsearch node.test\noptions ndots:2\n")}
# Debian's plugins name no version, and Nomad then places no group that has a bridge.
VERSIONED = """#!/bin/sh
[ -n "$CNI_COMMAND" ] && exec {path}
echo "CNI {path.name} plugin v1.1.1"
"""


def add_links():
    """Requires: any engine has started, since that needs a namespace without routes."""
    execute("ip", "-batch", "-", stdin=LINKS)
    execute("ip", "-netns", "outside", "-batch", "-", stdin=FAR_ENDS)


def furnish(scratch):
    """Requires: this process has its own network and mounts, and an empty /run."""
    if not PLUGINS.is_dir() or not shutil.which("iptables", path="/usr/sbin:/sbin"):
        raise unittest.SkipTest(f"needs iptables, and the CNI plugins in {PLUGINS}")
    execute("mount", "-t", "tmpfs", "tmpfs", "/var/lib")  # Plugins keep their leases there.
    for name, text in FILES.items():
        ours, target = scratch / Path(name).name, Path(name).resolve()
        ours.write_text(text)
        if not target.exists():  # It is a link into /run.
            target.parent.mkdir(parents=True, exist_ok=True)
            target.touch()
        execute("mount", "--bind", str(ours), str(target))
    (scratch / "plugins").mkdir()
    for path in PLUGINS.iterdir():
        wrapper = scratch / "plugins" / path.name
        wrapper.write_text(VERSIONED.format(path=path))
        wrapper.chmod(0o755)
