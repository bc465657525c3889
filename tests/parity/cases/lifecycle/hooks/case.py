"""The order of a group's tasks, and what the end of one does to the others."""

from parity.harness.findings import ENDED, by_group

from ..journal import story


def run(case):
    for name, alloc in by_group(case, case.submit(), *ENDED).items():
        case.observe(name, story(case, alloc))
