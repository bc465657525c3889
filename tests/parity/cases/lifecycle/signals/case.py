"""What a task is sent when it is signalled, restarted and stopped, and how long it is given."""

import time

from e2e.harness.api import events
from parity.harness.findings import by_group

from ..journal import story

WAITING = "stubborn", "task-delay", "group-delay", "both-delays"


def run(case):
    job = case.submit()
    allocs = by_group(case, job, "running")
    for alloc in allocs.values():
        case.wait_for_file(alloc, "alloc/journal", "start")
    case.cli("alloc", "signal", "-s", "SIGUSR2", allocs["default"]["ID"], check=True)
    case.wait_for_file(allocs["default"], "alloc/journal", "USR2")
    case.cli("alloc", "restart", allocs["kill_signal"]["ID"], check=True)
    case.wait_for_file(allocs["kill_signal"], "alloc/journal", "\nstart")

    ordered = time.time_ns()
    case.api.stop(job)
    for name, alloc in allocs.items():
        seen = story(case, alloc)
        if name in WAITING:
            ended = events(case.api.alloc(alloc), kind="Terminated")[-1]["Time"]
            seen["is given 2 s"] = ended - ordered >= 2e9
        case.observe(name, seen)
