"""Which tasks a failing check restarts, and how often."""

from e2e.harness.api import events
from parity.harness.findings import by_group


def run(case):
    allocs = by_group(case, case.submit(), "failed")
    for name, alloc in allocs.items():
        case.observe(name, {
            f"starts of {task}": case.read(alloc, f"alloc/{task}").count("start")
            for task in ("main", "other")})
    started = events(allocs["of-a-task"], kind="Started")[0]
    ended = events(allocs["of-a-task"], kind="Terminated")[0]
    case.observe("has its grace", ended["Time"] - started["Time"] >= 3e9)
