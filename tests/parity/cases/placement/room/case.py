"""How much of a group fits a node's resources, ports, volumes and devices."""

from ..node import NODE, parsed, unplaced

CLUSTER = NODE


def run(case):
    job = parsed(case, "job.nomad.hcl")
    for group in job["TaskGroups"]:
        alone = job | {"TaskGroups": [group]}
        (count,) = unplaced(case, alone).values()
        if group.get("Networks"):  # Nomad has a port once for each address, and IPv6 may add one.
            case.observe(f"all of {group['Name']} fits", count == 0)
        else:
            case.observe(f"unplaced of {group['Name']}", count)
    (device,) = job["TaskGroups"][-1]["Tasks"][0]["Resources"]["Devices"]
    case.observe("device", device)
    case.observe("unplaced with all_at_once", unplaced(case, parsed(case, "all-at-once.nomad.hcl")))
