"""Which constraints, datacenters and pools a node meets."""

from ..node import NODE, parsed, unplaced

CLUSTER = NODE
PLACES = {"datacenter": ["dc1", "dc2", "d*1"], "pool": ["default", "all"], "rack": ["r2"]}


def run(case):
    case.observe("unplaced", unplaced(case, parsed(case, "job.nomad.hcl")))
    for name, values in PLACES.items():
        for value in values:
            job = parsed(case, "where.nomad.hcl", **{name: value})
            case.observe(f"unplaced with the {name} {value}", unplaced(case, job)["group"])
