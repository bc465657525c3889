"""Which tasks `job restart` starts again."""

from ...api import jobs
from ..shell import Shell

ID = "cli-restart"
TASKS = {"web": ("setup", "main", "helper"), "db": ("store",)}
# The flags, and the tasks whose next start shows that the restart is over.
RESTARTS = {
    "-batch-size 50% -batch-wait 10ms": ("main", "helper", "store"),
    "-group db -on-error fail": ("store",),
    "-task helper -batch-size 2": ("helper",),
    "-all-tasks -group web": ("setup", "main", "helper"),
    "-group none": (),
    "-group db -task main": ()}
REFUSED = [
    "-task main -all-tasks", "-task main -reschedule", "-batch-size 0", "-batch-size 1.5",
    "-batch-wait soon", "-on-error none"]


def run(case):
    shell = Shell(case)
    allocs = jobs.wait_for_count(case, case.submit(), 3)

    def starts():
        return {
            f"{alloc['Name']} {task}": len(case.read(alloc, f"{task}/local/starts") or "")
            for alloc in allocs for task in TASKS[alloc["TaskGroup"]]}

    def at_rest():
        return all(
            state["State"] == ("dead" if task == "setup" else "running")
            for alloc in case.api.allocs(ID) for task, state in alloc["TaskStates"].items())

    case.wait_until(lambda: all(starts().values()) and at_rest(), "every task's start")
    for flags, awaited in RESTARTS.items():
        before = starts()
        shell.do(f"job restart -yes {flags} {ID}")
        case.wait_until(lambda: at_rest() and all(
            count > before[name] for name, count in starts().items() if name.endswith(awaited)
        ), f"the starts after {flags}")
        shell.note(flags, {name: count - before[name] for name, count in starts().items()})

    shell.code(f"job restart -yes -reschedule -no-shutdown-delay -group db {ID}")
    old = [alloc["ID"] for alloc in allocs]
    shell.note("replaced", [a["Name"] for a in jobs.running(case, ID) if a["ID"] not in old])
    shell.code(*(f"job restart -yes {flags} {ID}" for flags in REFUSED))
    shell.code("job restart -yes cli-none", "job restart -yes")
    shell.code(f"job restart -group none {ID}", when="with no terminal")
