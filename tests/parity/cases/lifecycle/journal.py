"""Reads what the tasks of an allocation have noted."""

from parity.harness.findings import outcome


def notes(case, alloc):
    return (case.read(alloc, "alloc/journal") or "").splitlines()


def story(case, alloc):
    """Waits for the last of its tasks, which may outlive the allocation's verdict."""
    def over():
        current = case.api.alloc(alloc)
        states = (current["TaskStates"] or {}).values()
        return states and all(state["State"] == "dead" for state in states) and current

    ended = case.wait_until(over, f"the end of each task of {alloc['Name']}")
    return outcome(ended) | {"notes": notes(case, alloc)}
