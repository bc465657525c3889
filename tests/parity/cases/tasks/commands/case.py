"""How a command is found, what its arguments become, and how its end is reported."""

from parity.harness.findings import ENDED, by_group, outcome

from ..probe import NODE, output

CLUSTER = NODE


def run(case):
    for name, alloc in by_group(case, case.submit(), *ENDED).items():
        case.alias_alloc(alloc)
        case.observe(name, outcome(alloc) | {"output": output(case, alloc) or ""})
