"""A job in a namespace, whose task stands in no group."""

from ..probe import NODE, output

CLUSTER = NODE


def run(case):
    def complete():
        allocs = case.api.get("/v1/allocations", namespace="tasks-namespace")
        return [alloc for alloc in allocs if alloc["ClientStatus"] == "complete"]

    case.cli("namespace", "apply", "tasks-namespace", check=True)
    job = case.submit()
    case.observe("names", output(case, case.wait_until(complete, "the task's end")[0]))
    case.observe("in the default namespace", case.api.exists(f"/v1/job/{job}"))
