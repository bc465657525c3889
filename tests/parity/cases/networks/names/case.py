"""The host name, /etc/hosts and /etc/resolv.conf under each driver, and the mode `none`."""

from .. import inside

CLUSTER = inside.NODE


def run(case):
    allocs = inside.start(case)
    inside.alias_addresses(case, allocs)
    case.observe("statuses", {group: alloc["ClientStatus"] for group, alloc in allocs.items()})
    for group, alloc in allocs.items():
        if alloc["ClientStatus"] != "running":
            continue
        for name in sorted(alloc["TaskStates"]):
            task = inside.Task(case, alloc, name)
            if name == "docker":
                inside.alias_container_addresses(case, alloc, name)
            case.observe(f"{name} in {group}", task.names())
            if group == "none":
                case.observe(f"network of {name} in {group}", task.links())
    for group in "host-dns", "bridge-dns", "filled-dns", "hostname":
        inside.note_allocation(case, allocs[group])
