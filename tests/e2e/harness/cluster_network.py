"""The base classes of tests of the cluster network, and work that runs on it."""

import json
import shutil
import unittest
from dataclasses import dataclass

from . import processes, traffic
from .cluster import ClusterCase, NetworkCase
from .docker import IMAGE
from .job_sets import container, pod
from .jobs import on, service, task
from .waiting import wait_until

TUNNEL_PORT = 4649
WEB_PORT = 7000

RESTS = "note start; exec sleep 600"

# Serves the pod's host name.
WEB = f"""
cd "$(mktemp -d)"; hostname > index.html
exec busybox httpd -f -p {WEB_PORT}
"""


def shell(script=WEB, name="main", **fields):
    """A container that is the same under docker and exec."""
    command = ["/bin/sh", "-ec", script.replace("$", "$$")]
    return container(name=name, image=IMAGE, command=command, **fields)


@dataclass
class Place:
    """Where a task really runs."""

    alloc: dict
    process: processes.Process

    @property
    def namespace(self):
        return f"/proc/{self.process.pid}/ns/net"

    @property
    def address(self):
        return self.variable("DROVER_ALLOC_IP")

    def variable(self, name):
        return dict(entry.partition("=")[::2] for entry in self.process.environment()).get(name)


class RunsPods:
    """Mixed into a case that has left the machine's own network."""

    driver = "exec"

    def setUp(self):
        if not shutil.which("busybox"):
            raise unittest.SkipTest("needs busybox")
        super().setUp()

    def pod(self, *containers, **fields):
        usual = {"runtimeClassName": self.driver, "terminationGracePeriodSeconds": 0}
        return pod(*containers or [shell()], **usual | fields)

    def place_of(self, alloc):
        """Waits until the allocation has become WEB's server."""
        def found():
            return [
                p for p in processes.descendants()
                if p.name == "busybox" and f"NOMAD_ALLOC_ID={alloc['ID']}" in p.environment()]

        return Place(alloc, wait_until(found, f"the server of {alloc['Name']}")[0])

    def start_set(self, manifest, count):
        """Returns the members' places, by their names."""
        self.sets.submit(manifest)
        members = self.sets.wait_for_members("running", count, manifest["metadata"]["name"])
        return {member["JobSet"]["Member"]: self.place_of(member) for member in members}

    def inside(self, place, script):
        """What the script prints in the pod."""
        command = "alloc", "exec", "-task", "main", place.alloc["ID"], "/bin/sh", "-ec", script
        return self.drover(*command).stdout

    def fetch(self, place, *hosts):
        """The names that these hosts serve to the pod, once it knows them and they listen."""
        return self.inside(place, f"""
            for host in {" ".join(hosts)}; do
                case $host in
                    set-*) until grep -qF "$host" /etc/hosts; do sleep 0.05; done
                esac
                until busybox wget -qO- "http://$host:{WEB_PORT}"; do sleep 0.05; done
            done""").split()

    def assert_reaches(self, source, target, port=0):
        """By TCP and UDP, with more than a packet holds, and from its own address."""
        self.assertEqual(traffic.send_datagram(source, target, port), source.address)
        self.assertEqual(traffic.send_datagram(source, target, port, 20_000), source.address)
        self.assertEqual(traffic.send_stream(source, target, port), source.address)


class OverlayCase(RunsPods, NetworkCase):
    """The server is on the hub. Each node is on the hub's LAN, or is routed to by the hub."""

    def setUp(self):
        super().setUp()
        self.network.add_lan()

    def new_node(self, name, on_lan=True):
        host = self.network.add_machine(on_lan)
        host.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/conf/all/rp_filter")  # The strictest.
        agent = ClusterCase.new_client(self, name, host=host)
        agent.host, agent.witness = host, self.api
        return agent

    def start_node(self, name, on_lan=True):
        node = self.new_node(name, on_lan)
        node.start()
        return node

    def start_group(self, node, name=None):
        """Runs a job in the mode "cluster" there. It has the node's name unless given one."""
        name = name or node.name
        job = service(task(RESTS, name), name=name, Networks=[{"Mode": "cluster"}])
        return Place(self.api.run(job | on(node.name)), self.journal.process(name))

    def tunnel_of(self, node):
        """What `ip` says of its VXLAN link, once it has one."""
        def links():
            listed = node.host.run("ip", "-json", "-details", "link", "show", "type", "vxlan")
            return [link for link in json.loads(listed) if "UP" in link.get("flags", [])]

        return wait_until(links, f"the tunnel of {node.name}")[0]

    def wait_for_route(self, node, place, present=True):
        """Waits until the node sends what is for that place through its tunnel, or does not."""
        def route():
            return node.host.run("ip", "route", "get", place.address)

        wait_until(lambda: ("drover-x" in route()) == present, lambda: f"a change in {route()}")
