"""A bridge with its own name and subnets, IPv6 and hairpin mode."""

from subprocess import check_output

from parity.harness import Cluster
from parity.harness.network import NEIGHBOUR_IPV6, OUTSIDE, UPLINK, UPLINK_IPV6

from .. import inside
from ..traffic import NODE, answered, ports, send

CLUSTER = Cluster(networked=True, docker=inside.DOCKER, config=inside.ROOT + """
client {
  bridge_network_name         = "six"
  bridge_network_subnet       = "10.60.0.0/24"
  bridge_network_subnet_ipv6  = "fd00:60::/64"
  bridge_network_hairpin_mode = true
}""")


def run(case):
    allocs = inside.start(case)
    inside.alias_addresses(case, allocs)
    mixed = allocs["mixed"]
    inside.note_allocation(case, mixed)
    for name in "exec", "docker":
        task = inside.Task(case, mixed, name)
        case.observe(f"environment of {name}", task.environment())
        case.observe(f"names of {name}", task.names())
    case.observe("network", task.links())
    bridge = check_output("ip -brief address show dev six scope global".split(), text=True)
    case.observe("the bridge", bridge.split()[2:])
    (instance,) = case.wait_until(
        lambda: case.api.instances("networks-ipv6", health="any"), "the service")
    case.observe("service", [instance["Address"], instance["Port"]])

    own, peer = task.namespace, inside.Task(case, allocs["peer"]).namespace
    address, port = mixed["NetworkStatus"]["AddressIPv6"], ports(mixed)["mapped"]
    for name, source in {"outside": OUTSIDE, "node": NODE}.items():
        case.observe(f"mapped from {name}", send(source, (UPLINK_IPV6, port), own, 8080))
    for name, source in {"peer": peer, "itself": own}.items():
        case.observe(f"mapped from {name}", answered(send(source, (UPLINK_IPV6, port), own, 8080)))
    case.observe("mapped from itself by IPv4", answered(send(own, (UPLINK, port), own, 8080)))
    case.observe("own address from peer", send(peer, (address, 99), own, 99))
    case.observe("out", send(own, (NEIGHBOUR_IPV6, 99), OUTSIDE, 99))
