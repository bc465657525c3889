"""What each change_mode does when a variable changes."""

PATH = "nomad/jobs/templates-changes"
JOURNAL = "main/local/value.journal"
GROUPS = 9
AWAITED = {"restart": "start two", "signal": "signal", "script": "script", "forgiven": "script"}
FAILING = "fatal", "slow"


def run(case):
    def change(value, number):
        case.api.put_variable(PATH, value=value, steady="same", round=number)

    change("one", "1")
    job_id = case.submit()
    allocs = {a["TaskGroup"]: a for a in case.wait_for_allocs(job_id, "running", count=GROUPS)}
    for alloc in allocs.values():
        case.wait_for_file(alloc, JOURNAL, "start")

    change("two", "1")
    for group, mention in AWAITED.items():
        case.wait_for_file(allocs[group], JOURNAL, mention)
    case.wait_for_allocs(job_id, "failed", count=len(FAILING))
    survivors = [alloc for group, alloc in allocs.items() if group not in FAILING]
    for alloc in survivors:
        case.wait_for_file(alloc, "main/local/witness", "two 1")

    # Whatever the first change set off has happened once a second one has arrived.
    change("two", "2")
    for alloc in survivors:
        case.wait_for_file(alloc, "main/local/witness", "two 2")
    for group, alloc in allocs.items():
        now = case.api.alloc(alloc)
        case.observe(group, {
            "status": now["ClientStatus"], "restarts": now["TaskStates"]["main"]["Restarts"],
            "file": case.read(alloc, "main/local/value"), "journal": case.read(alloc, JOURNAL)})
    case.observe("a script's argument", case.read(allocs["script"], "main/local/argument"))
