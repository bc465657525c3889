"""Drover's answers have more fields. The other cases leave those out, and this one pins that."""

from .. import jobs


def run(case):
    jobs.register(case, "once", "api-additions")
    (alloc,) = case.wait_for_allocs("api-additions", "complete")
    case.observe("an allocation has an Outcome", "Outcome" in alloc)
