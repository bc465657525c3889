"""Running, showing, changing and stopping a job."""

from ...api import jobs
from ...api.answers import each, only
from ..shell import Shell

ID = "cli-jobs"
VERSION = only("ID", "Version", "Stop")


def status(found):
    return [{
        "Summary": job["Summary"]["Summary"],
        "Allocations": each("Name")(job["Allocations"]), "Evaluations": bool(job["Evaluations"]),
        "LatestDeployment": only("Status")(job["LatestDeployment"])} for job in found]


def showing(shell):
    shell.shows("job status", ID, "{{range .}}{{.Summary.JobID}} {{len .Allocations}}{{end}}",
                status)
    shell.shows("job inspect", ID, "{{.ID}} {{.Priority}} {{.Datacenters}}", VERSION)
    shell.json(f"job inspect {ID}", lambda found: {k: VERSION(job) for k, job in found.items()})
    shell.shows("job history", ID, "{{range .}}{{.Version}} {{.Stable}}{{end}}", VERSION)
    shell.shows("job history -version 0", ID, "{{.Version}}", VERSION)
    shell.shows("job deployments", ID, "{{range .}}{{.Status}}{{end}}", each("Status"))
    shell.shows("job deployments -latest", ID, "{{.JobVersion}}", only("Status"))
    shell.shows("job allocs", ID, "{{range .}}{{.ID}} {{.ClientStatus}}{{end}}", each("Name"))
    shell.code(f"job status {ID}", f"status {ID}", f"inspect {ID}", f"job allocs -all {ID}")
    shell.text(f"job inspect -hcl {ID}", view=lambda text: text.strip() == jobs.source(
        "sleeper", ID).strip())


def run(case):
    shell = Shell(case)
    shell.job("sleeper", ID)
    shell.write("broken.hcl", "job {")
    shell.write("invalid.hcl", jobs.source("sleeper", ID).replace("= 32", "= 1"))
    for verb in "validate", "run":
        shell.code(*(f"job {verb} {rest}" for rest in (
            "broken.hcl", "invalid.hcl", "none.hcl", "-var none=1 sleeper.hcl", "-none", "")))
    shell.code("job validate sleeper.hcl", "validate sleeper.hcl")
    shell.code("job validate -", stdin=jobs.source("sleeper", ID))
    shell.json("job run -output sleeper.hcl", lambda found: only("ID", "Meta")(found["Job"]))
    shell.write("job.json", shell.do("job run -output sleeper.hcl").stdout)
    shell.code("job validate -json job.json", "job run -check-index 0 sleeper.hcl")
    jobs.wait_for_rest(case, ID)
    showing(shell)

    shell.code("job run -check-index 1 sleeper.hcl", "job run -var release=2 sleeper.hcl")
    shell.code(*(f"job revert {ID} {version}" for version in (1, 9, 0)))
    shell.code(f"job scale {ID} web 2", f"job scale {ID} none 2", f"job scale {ID} many")
    shell.code(f"job eval {ID}", f"job eval -force-reschedule -detach {ID}", f"job start {ID}")
    shell.code(f"job stop {ID}")
    shell.code(f"job stop {ID}", f"job start {ID}", when="stopped")
    shell.code(f"job stop -purge -yes {ID}")
    shell.code(*(f"job {verb} cli-none" for verb in (
        "status", "status -json", "inspect", "history", "deployments", "allocs", "eval", "stop",
        "start", "promote", "dispatch", "periodic force", "scaling-events")))
    shell.code("status cli-none", "job none", "none", "job status -address http://127.0.0.1:1")
