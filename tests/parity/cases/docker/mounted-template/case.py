"""What a container reads in a template that is mounted as one file, when its signal arrives."""

from .. import archives, tasks

CLUSTER = tasks.DEFAULT
VARIABLE = "nomad/jobs/docker-mounted-template"


def run(case):
    def observe(moment):
        for alloc in allocs:
            text = case.wait_for_file(alloc, f"alloc/tmp/{moment}", "\n")
            case.observe(f"{alloc['TaskGroup']} at the {moment}", text.strip())

    archives.install(case.engine)
    case.api.put_variable(VARIABLE, text="the old text")
    allocs = case.wait_for_allocs(case.submit(), "running", count=3)
    observe("start")
    case.api.put_variable(VARIABLE, text="new")  # It is shorter, so a missed truncation shows.
    observe("signal")
