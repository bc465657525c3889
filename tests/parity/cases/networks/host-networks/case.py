"""The address of a port on each named network, and when two ports collide."""

from parity.harness import Cluster
from parity.harness.network import OUTSIDE, SECOND, UPLINK

from ...api.answers import Answers
from ...docker import containers
from ...placement.node import parsed, unplaced
from .. import inside
from ..traffic import NODE, ports, send

CLUSTER = Cluster(networked=True, docker=inside.DOCKER, config="""
client {
  meta {
    network = "by-cidr"
  }
  reserved {
    reserved_ports = "18540"
  }
  host_network "by-cidr" {
    cidr           = "192.0.2.0/24"
    reserved_ports = "18530-18532"
  }
  host_network "by-interface" {
    interface = "second"
  }
  host_network "both" {
    cidr      = "192.0.2.10/32"
    interface = "uplink"
  }
  host_network "six" {
    cidr = "2001:db8::/64"
  }
  host_network "nowhere" {
    cidr = "203.0.113.0/24"
  }
  host_network "mismatch" {
    cidr      = "192.0.2.0/24"
    interface = "second"
  }
}""")


def run(case):
    allocs = inside.start(case)
    inside.alias_addresses(case, allocs)
    Answers(case).note("the node's", case.api.node().get("HostNetworks"))
    tasks = {name: inside.Task(case, alloc) for name, alloc in allocs.items()}
    for alloc in allocs.values():
        inside.note_allocation(case, alloc)
    for name in "host", "bridge", "docker":
        case.observe(f"environment of {name}", tasks[name].environment())
    (instance,) = case.wait_until(
        lambda: case.api.instances("networks-host-networks"), "the service")
    case.observe("service", [instance["Address"], instance["Port"]])

    def reach(group, label, to, source, address):
        target = address, ports(allocs[group])[label]
        case.observe(
            f"{label} of {group} on {address}",
            send(source, target, tasks[group].namespace, to, ["tcp"]))

    for address in UPLINK, SECOND:
        for label, to in {"default": 80, "cidr": 81, "interface": 82}.items():
            reach("bridge", label, to, OUTSIDE, address)
    reach("bridge", "default", 80, NODE, "127.0.0.1")
    container = containers.find(case.engine, allocs["docker"], "main")
    case.observe("published", container["HostConfig"]["PortBindings"])

    job = parsed(case, "room.nomad.hcl")
    for group in job["TaskGroups"]:
        (count,) = unplaced(case, job | {"TaskGroups": [group]}).values()
        case.observe(f"unplaced of {group['Name']}", count)
