"""Keys that act only among several nodes, or not at all: what the server keeps of them."""

from parity.harness.findings import stored_groups

from ..node import NODE

CLUSTER = NODE
OF_A_GROUP = (
    "Disconnect", "MaxClientDisconnect", "Migrate", "PreventRescheduleOnLost",
    "StopAfterClientDisconnect", "Volumes")


def set_fields(value):
    if not isinstance(value, dict):
        return value
    return {key: set_fields(item) for key, item in value.items() if item}


def run(case):
    job = case.api.get(f"/v1/job/{case.submit()}")
    case.observe("job", [job["Priority"], job["UI"], job["Update"]["Stagger"]])
    for name, group in stored_groups(case, job["ID"]).items():
        case.observe(name, set_fields({key: group.get(key) for key in OF_A_GROUP}))
    case.observe("a task's disk is valid", case.cli("job", "validate", "disk.nomad.hcl").code == 0)
