"""A node whose allocations have networks of their own. Needs root, iproute2, nft and conntrack.

The test moves into new network and mount namespaces, which are the node's. Another host is on the
node's one link, and knows no route to its allocations. The test opens its own sockets in each
namespace, so a task need only be there.
"""

import ctypes
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import unittest
import uuid
from contextlib import contextmanager
from pathlib import Path

from . import private_machine
from .case import Case, needs_root
from .cluster import ClusterCase
from .jobs import SECOND, service, task
from .network import CLONE_NEWNET, execute
from .waiting import wait_until

NODE_ADDRESS, OTHER_ADDRESS = "10.78.0.1", "10.78.0.2"
ON_LAN = 'network_interface = "lan"\n'
BRIDGE, GATEWAY = "nomad", "172.26.64.1"
ONE_ADDRESS = 'bridge_network_subnet = "172.26.64.0/30"\n'
PORT, INNER_PORT = 8080, 80
TCP, UDP = socket.SOCK_STREAM, socket.SOCK_DGRAM
PLUGINS = Path("/usr/lib/cni")
BOOT_ID = "/proc/sys/kernel/random/boot_id"

# Unlike `idle`, it starts no process while it waits.
RESTING = "note start; exec sleep 600"


def need(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        raise unittest.SkipTest(f"needs {' and '.join(missing)}")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def network(mode="bridge", port=PORT, **fields):
    """The field of a group that maps this static port, if any, to INNER_PORT."""
    ports = [{"Label": "web", "Value": port, "To": INNER_PORT}] if port else []
    return {"Networks": [{"Mode": mode, "ReservedPorts": ports} | fields]}


def networked(name="app", mode="bridge", port=PORT, script=RESTING, **group_fields):
    """A service whose one task has the job's name."""
    only = task(script, name, KillTimeout=60 * SECOND)
    return service(only, name=name, **network(mode, port) | group_fields)


class Space:
    """A network namespace, by a file that stands for it."""

    def __init__(self, path):
        self.path = path

    @classmethod
    def of(cls, process):
        return cls(f"/proc/{process.pid}/ns/net")

    @property
    def identity(self):
        return os.stat(self.path).st_ino

    @contextmanager
    def entered(self):
        def enter(handle):
            if ctypes.CDLL(None, use_errno=True).setns(handle.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

        with open(NODE.path) as home, open(self.path) as away:
            enter(away)
            try:
                yield
            finally:
                enter(home)

    def socket(self, kind, timeout=10, port=None, address="", family=socket.AF_INET):
        with self.entered():
            made = socket.socket(family, kind)
        made.settimeout(timeout)
        if port:
            made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            made.bind((address, port))
            if kind == TCP:
                made.listen()
        return made

    def ip(self, words):
        with self.entered():
            return output_of("ip", *words.split())

    def links(self):
        return {link["ifname"] for link in json.loads(self.ip("-json link"))}

    def address(self, link="eth0"):
        (found,) = json.loads(self.ip(f"-json -4 address show dev {link}"))
        return found["addr_info"][0]["local"]

    def set(self, setting, value):
        with self.entered():
            Path("/proc/sys/net", setting).write_text(str(value))


NODE = Space("/proc/thread-self/ns/net")


def exchange(source, target, address=NODE_ADDRESS, port=PORT, kind=TCP, inner=INNER_PORT,
             timeout=10):
    """Sends a word and its answer. Returns the sender as `target` saw it, or None on a failure."""
    word = secrets.token_bytes(8)
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with (target.socket(kind, timeout, inner, family=family) as server,
          source.socket(kind, timeout, family=family) as client):
        try:
            client.connect((address, port))
            client.send(word)
            if kind == UDP:
                heard, sender = server.recvfrom(8)
                server.sendto(heard, sender)
            else:
                accepted, sender = server.accept()
                with accepted:
                    accepted.send(accepted.recv(8))
            return sender[0] if client.recv(8) == word else None
        except OSError:
            return None


def ruleset():
    return output_of("nft", "list", "ruleset")


class HasOtherHost:
    """Mixed into a Case that has namespaces of its own."""

    def add_other_host(self):
        need("nft", "conntrack", "unshare")
        self.other = Space(self.sandbox.write("other-host", ""))
        execute("unshare", f"--net={self.other.path}", "true")
        NODE.ip(f"link add name lan type veth peer name lan netns {self.other.path}")
        for end, address in (NODE, NODE_ADDRESS), (self.other, OTHER_ADDRESS):
            end.ip(f"address add {address}/24 dev lan")
            end.ip("link set dev lan up")
        NODE.set("ipv4/ip_forward", 0)  # A new namespace inherits the machine's setting.
        self._first_links = NODE.links()

    def space_of(self, name="app", nth=1):
        return Space.of(self.journal.process(name, nth))

    def start_job(self, name="app", **options):
        """Runs a `networked` job, and returns its namespace."""
        nth = len(self.journal.notes(f"{name} start")) + 1
        self.api.run(networked(name, **options))
        return self.space_of(name, nth)

    def assert_reaches(self, source, target, address=NODE_ADDRESS, port=PORT, **options):
        """By TCP and by UDP. Returns the sender as `target` saw it."""
        for kind in TCP, UDP:
            sender = exchange(source, target, address, port, kind, **options)
            self.assertIsNotNone(sender, f"no answer from {address}:{port} by {kind.name}")
        return sender

    def assert_connected(self, space, port=PORT):
        self.assertEqual(self.assert_reaches(self.other, space, port=port), OTHER_ADDRESS)
        self.assertEqual(
            self.assert_reaches(space, self.other, OTHER_ADDRESS, INNER_PORT), NODE_ADDRESS)

    def wait_until_connected(self, space, port=PORT):
        wait_until(
            lambda: exchange(self.other, space, port=port, timeout=0.2),
            lambda: f"port {port} to answer, with\n{ruleset()}", 10)
        self.assert_connected(space, port)

    def records(self):
        return list(self.sandbox.path.glob("*/client/networks/*"))

    def leftovers(self):
        """All that allocations' networks have left. The node's bridges and table may stay."""
        bridges = {link["ifname"] for link in json.loads(NODE.ip("-json link show type bridge"))}
        allocs = r"172\.26\.(?!64\.[01]\b)\d+\.\d+"
        return [
            *NODE.links() - self._first_links - bridges,
            *(point for point in self.sandbox.mounts() if point.name == "namespace"),
            *self.records(),
            *self.sandbox.path.glob("leases/*/172.*"),
            *re.findall(f".*{allocs}.*", ruleset() + output_of("conntrack", "-L"))]

    def wait_until_clean(self):
        """The records go last, and cost the least to look at."""
        wait_until(
            lambda: not self.records() and not self.leftovers(),
            lambda: f"the end of {self.leftovers()}", 15)


@needs_root
class MachineCase(HasOtherHost, Case):
    """Has no agent yet."""

    def setUp(self):
        private_machine.enter()
        super().setUp()
        self.add_other_host()


class NodeCase(MachineCase, ClusterCase):
    """Has a server. `start_node` adds `self.node`, which can die while the server takes orders."""

    def start_node(self, client="", name="one", **options):
        self.node = self.start_client(name, ON_LAN + client, **options)

    def stop_job(self, name="app"):
        self.api.stop(name)
        self.api.wait_for_job("dead", name)

    def end_processes_and_mounts(self):
        self.node.power_off()
        for point in reversed(self.sandbox.mounts()):
            if point.is_relative_to(self.node.data_dir):
                execute("umount", "--lazy", str(point))

    def reboot(self, new_boot_id=True):
        """Leaves the node's files, and nothing of what it made in the kernel. It stays off."""
        self.end_processes_and_mounts()
        for link in NODE.links() - self._first_links:
            # A veth may already have gone with its namespace.
            subprocess.run(["ip", "link", "delete", "dev", link], capture_output=True)
        execute("nft", "flush", "ruleset")
        execute("conntrack", "-F")
        NODE.set("ipv4/ip_forward", 0)
        if new_boot_id:
            file = self.sandbox.write("boot_id", f"{uuid.uuid4()}\n")
            if not file.samefile(BOOT_ID):
                execute("mount", "--bind", str(file), BOOT_ID)


# It notes each call, as in "first ADD". A file such as `first-ADD-hangs` changes what it does.
SCRIPTED_PLUGIN = """#!/bin/bash
folder=${0%/*} name=${0##*/}
mark=$folder/$name-$CNI_COMMAND
input=$(cat)
echo "$input" > "$mark.json"
env > "$mark.env"
echo "$name $CNI_COMMAND $$ $EPOCHREALTIME $E2E_NODE" >> "$folder/../journal/notes"
while [ -e "$mark-hangs" ]; do sleep 0.1; done
if [ -e "$mark-fails" ]; then cat "$mark-fails"; exit 1; fi
if [ "$CNI_COMMAND" = ADD ]; then
  if [[ $input = *prevResult* ]]; then
    code='import json; print(json.dumps(json.loads(input())["prevResult"]))'
    exec python3 -S -c "$code" <<< "$input"
  fi
  echo '{"cniVersion": "1.0.0", "ips": [{"address": "172.26.9.9/24"}]}'
fi
"""

PORTMAP = {"type": "portmap", "capabilities": {"portMappings": True}, "snat": True}


class CniCase(NodeCase):
    """Has Debian's plugins, and two scripted ones, "first" and "last"."""

    def setUp(self):
        need("iptables", str(PLUGINS / "bridge"))
        super().setUp()
        self.plugins = self.sandbox.shared_folder("plugins")
        for name in "first", "last":
            self.sandbox.write(f"plugins/{name}", SCRIPTED_PLUGIN).chmod(0o755)

    def start_node(self, client="", **options):
        super().start_node(f"""
            cni_path = "{self.plugins}:{PLUGINS}"
            cni_config_dir = "{self.sandbox.path}/cni"
            {client}""", **options)

    def define(self, *plugins, name="net", version="1.0.0", **fields):
        """A plugin is its configuration, or only its type."""
        chain = [{"type": each} if isinstance(each, str) else each for each in plugins]
        config = {"cniVersion": version, "name": name, "plugins": chain} | fields
        return self.sandbox.write_json(f"cni/{name}.conflist", config)

    def bridge_plugin(self, subnet="172.26.64.0/24"):
        return {
            "type": "bridge", "bridge": "cni0", "isGateway": True, "ipMasq": True,
            "ipam": {
                "type": "host-local", "subnet": subnet, "routes": [{"dst": "0.0.0.0/0"}],
                "dataDir": f"{self.sandbox.path}/leases"}}

    def make(self, behaviour, answer='{"code": 11, "msg": "the switch is away"}'):
        """Takes words such as "first-ADD-fails". Deleting the file that it returns ends that."""
        return self.sandbox.write(f"plugins/{behaviour}", answer)

    def last_call(self, name):
        """The input and the variables of a call such as "first-ADD"."""
        lines = (self.plugins / f"{name}.env").read_text().splitlines()
        variables = dict(line.split("=", 1) for line in lines if line.startswith("CNI_"))
        return json.loads((self.plugins / f"{name}.json").read_text()), variables
