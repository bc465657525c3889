"""How often, and after which delays, a failed allocation is replaced."""


def run(case):
    job = case.submit()
    allocs = case.wait_for_allocs(job, "failed", count=9)
    case.api.wait_for_job("dead", job)
    case.observe("allocations", len(case.api.allocs(job)))
    for group in sorted({alloc["TaskGroup"] for alloc in allocs}):
        chain = [alloc for alloc in allocs if alloc["TaskGroup"] == group]
        for number, alloc in enumerate(chain):
            case.alias_id(alloc["ID"], f"alloc {number}")
        case.observe(group, {
            "names": [alloc["Name"] for alloc in chain],
            "previous": [alloc.get("PreviousAllocation", "") for alloc in chain],
            "delays": [event["Delay"] / 1e9 for event in chain[-1]["RescheduleTracker"]["Events"]]})
