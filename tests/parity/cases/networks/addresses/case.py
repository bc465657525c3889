"""The address that each `address_mode` gives a service and its check."""

import select
import socket
from contextlib import ExitStack

from ...api.answers import Answers
from ...placement.node import parsed
from .. import inside
from ..traffic import socket_in

CLUSTER = inside.NODE
PREFIX = "networks-addresses-"
NETWORK = {
    "Name": "addresses", "EnableIPv6": True,
    "IPAM": {"Config": [{"Subnet": "172.31.0.0/24"}, {"Subnet": "fd00:31::/64"}]}}
# Each asks for an address that its group does not have.
MISTAKEN = "bridge-driver", "bridge-without-ipv6", "host-alloc", "process-driver"


def targets_of_checks(case, namespaces, count):
    """Listens in the tasks' place, and gives each request's Host by its path."""
    def take_request():
        for listener in select.select(listeners, [], [], 0)[0]:
            with listener.accept()[0] as connection:
                words = connection.recv(4096).decode().split()
            if words:
                targets[words[1].lstrip("/")] = words[words.index("Host:") + 1]
        return len(targets) == count

    targets, listeners = {}, []
    with ExitStack() as stack:
        for namespace in namespaces:
            for port in 8080, 9091:
                listener = socket_in(namespace, socket.AF_INET, socket.SOCK_STREAM)
                listeners.append(stack.enter_context(listener))
                listener.bind(("", port))
                listener.listen()
        case.wait_until(take_request, lambda: f"{count} checks: {targets}")
    return targets


def registered(case, service):
    return [[each["Address"], each["Port"]] for each in case.api.instances(service, health="any")]


def run(case):
    case.engine.request("POST", "/networks/create", NETWORK)
    allocs = inside.start(case)
    inside.alias_addresses(case, allocs)
    for name in "engine", "custom", "six":
        inside.alias_container_addresses(case, allocs[name], "main")
    services = [
        service for group in parsed(case, "job.nomad.hcl")["TaskGroups"]
        for holder in (group, *group["Tasks"]) for service in holder.get("Services") or []
        if group["Name"] not in MISTAKEN]
    for name in (service["Name"] for service in services):
        found = case.wait_until(lambda: registered(case, name), name)
        case.observe(f"service {name.removeprefix(PREFIX)}", found)
    namespaces = [inside.Task(case, allocs[name]).namespace for name in ("bridge", "custom")]
    count = sum(len(service.get("Checks") or []) for service in services)
    case.observe("checks", targets_of_checks(case, namespaces, count))
    for name in MISTAKEN:
        case.observe(f"mistaken {name}", {
            "status": case.api.alloc(allocs[name])["ClientStatus"],
            "service": registered(case, PREFIX + name)})

    stored = parsed(case, "stored.nomad.hcl")
    stored["TaskGroups"][0]["Count"] = 0  # Nomad would want a Consul.
    case.api.put("/v1/jobs", {"Job": stored})
    for service in case.api.get(f"/v1/job/{stored['ID']}")["TaskGroups"][0]["Services"]:
        Answers(case).note(
            f"stored {service['Name']}",
            {key: service.get(key) for key in ("TaggedAddresses", "Weights")})
