"""The commands on scaling policies and events."""

from ...api import jobs
from ..shell import Shell, words

ID = "cli-scaling"


def run(case):
    shell = Shell(case)
    jobs.register(case, "scaled", ID)
    shell.code(f"job scaling-events {ID}", when="none")
    shell.code(f"job scale {ID} 5", f"job scale {ID} 0", f"job scale -detach {ID} 2")
    case.api.put(f"/v1/job/{ID}/scale", {"Target": {"Group": "web"}, "Error": True, "Message": "x"})
    shell.text(f"job scaling-events {ID}", view=lambda text: [
        line.split()[:3] for line in words(text)[1:]])
    shell.code(f"job scaling-events -verbose {ID}")

    (policy,) = shell.shows(
        f"scaling policy list -job {ID}", "", "{{range .}}{{.Target.Group}}{{end}}", list)
    case.alias_id(policy["ID"], "policy")
    shell.shows("scaling policy info", policy["ID"][:8], "{{.Max}} {{.Policy.cooldown}}", dict)
    shell.json(f"scaling policy list -json -job {ID} -type vertical")
    shell.code(
        "scaling policy list", "scaling policy list -job cli-none", "scaling policy info",
        f"scaling policy info {policy['ID']}", "scaling policy info ffffffff")
    case.api.stop(ID)
