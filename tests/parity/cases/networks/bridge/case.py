"""One namespace for a group's tasks of every driver, and who reaches its ports."""

from parity.harness.network import NEIGHBOUR, OUTSIDE, UPLINK

from .. import inside
from ..traffic import NODE, answered, ports, send

CLUSTER = inside.NODE


def run(case):
    allocs = inside.start(case)
    inside.alias_addresses(case, allocs)
    for alloc in allocs.values():
        inside.note_allocation(case, alloc)
    mixed = allocs["mixed"]
    tasks = {name: inside.Task(case, mixed, name) for name in ("raw_exec", "exec", "docker")}
    for name, task in tasks.items():
        case.observe(f"environment of {name}", task.environment())
        case.observe(f"network of {name}", task.links())
    case.observe("environment without ports", inside.Task(case, allocs["portless"]).environment())

    own, peer = tasks["docker"].namespace, inside.Task(case, allocs["peer"]).namespace
    address, port = mixed["NetworkStatus"]["Address"], ports(mixed)
    for name in "raw_exec", "exec":
        case.observe(
            f"localhost from {name}", send(tasks[name].namespace, ("127.0.0.1", 99), own, 99))
    for label, to in {"zero": None, "same": None, "fixed": 81, "kept": None}.items():
        case.observe(f"port {label}", send(OUTSIDE, (UPLINK, port[label]), own, to or port[label]))
    mapped = UPLINK, port["mapped"]
    for name, source in {"outside": OUTSIDE, "node": NODE}.items():
        case.observe(f"mapped from {name}", send(source, mapped, own, 8080))
    for name, source in {"peer": peer, "itself": own}.items():
        case.observe(f"mapped from {name}", answered(send(source, mapped, own, 8080)))
    case.observe("mapped on loopback", send(NODE, ("127.0.0.1", port["mapped"]), own, 8080))
    for name, source in {"node": NODE, "peer": peer}.items():
        case.observe(f"own address from {name}", send(source, (address, 99), own, 99))
    case.observe("out", send(own, (NEIGHBOUR, 18503), OUTSIDE, 18503))
    case.observe("to the node", send(own, (UPLINK, 18503), NODE, 18503, ["tcp"]))
    case.observe("to the gateway", send(own, ("172.26.64.1", 18503), NODE, 18503))
