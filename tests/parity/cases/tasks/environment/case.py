"""A task's whole environment."""

from parity.harness import environment
from parity.harness.findings import by_group

from ..probe import NODE, output

CLUSTER = NODE


def run(case):
    for name, alloc in by_group(case, case.submit(), "complete").items():
        case.alias_alloc(alloc)
        case.observe(name, environment(output(case, alloc)))
