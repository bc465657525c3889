"""The lists that commands give when they have no id."""

from ...api import jobs
from ...api.answers import each, only
from ..shell import Shell

SPACE = "cli-lists"


def run(case):
    shell = Shell(case, NOMAD_NAMESPACE=SPACE)
    case.api.put("/v1/namespace", {"Name": SPACE})
    lists = "job status", "job inspect", "alloc status", "eval list", "deployment list"
    for command in *lists, "service list", "scaling policy list":
        shell.json(f"{command} -json", when="empty")

    shell.job("once", "once")
    shell.write("periodic.hcl", jobs.launcher("periodic", "periodic"))
    shell.do("job run -detach once.hcl")
    shell.do("job run periodic.hcl")
    case.wait_until(lambda: case.api.get("/v1/job/once", namespace=SPACE)["Status"] == "dead",
                    "the job's end")
    shell.shows(
        "job status", "", "{{range .}}{{.Summary.JobID}} {{.LatestDeployment}};{{end}}",
        lambda found: [job | {
            key: job.get(key) and only("JobID")(job[key]) for key in ("Allocations", "Evaluations")
        } for job in found])
    shell.shows("job inspect", "", "{{range .}}{{.ID}} {{.Status}};{{end}}", each("ID"))
    shell.shows("alloc status", "", "{{range .}}{{.Name}}{{end}}", each("Name"))
    shell.shows("eval list", "", "{{range .}}{{.TriggeredBy}}{{end}}", each("JobID"))
    shell.json("eval list -json -job periodic")
    shell.json("job deployments -json once")
    shell.json("job deployments -latest -json once")
    shell.code(*lists)
