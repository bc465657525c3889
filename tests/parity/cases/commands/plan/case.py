"""The exit code of `job plan`, on which pipelines decide whether to deploy."""

from ...api import jobs
from ..shell import Shell

SLEEP = 'command = "/bin/sleep"\nargs = ["900"]'


def texts(kind):
    job_id = f"cli-plan-{kind}"
    if kind in jobs.LAUNCHERS:
        text = jobs.launcher(kind, job_id)
    else:
        text = jobs.source("once", job_id).replace('"batch"', f'"{kind}"')
    if kind.startswith("sys"):
        text = text.replace("reschedule {\n      attempts = 0\n    }", "")
    elif kind == "service":
        text = text.replace("reschedule {", "reschedule {\nunlimited = false")
    text = text.replace("command = var.command", SLEEP)
    return job_id, {
        "the same": text,
        "a changed task": text.replace('"900"', '"901"'),
        "a changed restart": text.replace("restart {", 'restart {\ndelay = "1s"'),
        "a count of 0": text.replace("restart {", "count = 0\nrestart {"),
        "no room": text.replace("config {", "resources { memory = 9000000 }\nconfig {")}


def run(case):
    shell = Shell(case)
    for kind in "service", "batch", "system", "sysbatch", *jobs.LAUNCHERS:
        job_id, variants = texts(kind)

        def codes(*names):
            return {name: shell.run("job plan -", variants[name]).code for name in names}

        shell.note(f"a new {kind} job", codes("the same", "a count of 0", "no room"))
        shell.run("job run -detach -", variants["the same"], check=True)
        if kind not in jobs.LAUNCHERS:
            case.wait_for_allocs(job_id, "running")
        shell.note(f"a running {kind} job", codes(*variants))
        case.api.stop(job_id)
        if kind not in jobs.LAUNCHERS:
            case.wait_for_allocs(job_id, "complete")
        shell.note(f"a stopped {kind} job", codes("the same"))
    shell.code("job plan none.hcl", "job plan", "job plan -none", "plan none.hcl")
    shell.code("job plan -", stdin="job {", when="broken")
    shell.code("job plan -", stdin=jobs.source("sleeper", "x").replace("= 32", "= 1"), when="bad")
    shell.code("job plan -address http://127.0.0.1:1 -", stdin=jobs.source("sleeper", "x"))
