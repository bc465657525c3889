"""Keys that Drover runs and Nomad does not. The end-to-end tests show what they do."""

from parity.harness.findings import ENDED, by_group

from ..node import NODE

CLUSTER = NODE
KEYS = "disruption_budget", "max_run_duration", "schedule", "toleration"


def run(case):
    for key in KEYS:
        case.observe(f"{key} is valid", case.cli("job", "validate", f"{key}.nomad.hcl").code == 0)
    allocs = by_group(case, case.submit("pids_limit.nomad.hcl"), *ENDED)
    case.observe("with pids_limit", {name: alloc["ClientStatus"] for name, alloc in allocs.items()})
