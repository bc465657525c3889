"""The commands on deployments and evaluations."""

from ...api import jobs
from ...api.answers import each, only
from ..shell import Shell

ID = "cli-deployments"


def run(case):
    shell = Shell(case)

    def canary(version):
        jobs.register(case, "sleeper", ID, canary=1, release=version)
        found = jobs.wait_for_deployment(case, ID, version, "running")["ID"]
        case.alias(found, f"deployment {version}")
        case.wait_until(lambda: case.api.get(f"/v1/deployment/{found}")["TaskGroups"]["web"][
            "HealthyAllocs"], "a healthy canary")
        return found

    evaluation = jobs.deploy(case, "sleeper", ID, release=0)["EvalID"]
    shell.shows("eval status", evaluation, "{{.Status}} {{.Wait}}", only("Status", "TriggeredBy"))
    shell.code(f"eval status {evaluation}", f"eval status -monitor {evaluation}",
               "eval status ffffffff", "eval status")

    deployment = canary(1)
    shell.shows(
        "deployment status", deployment, "{{.Status}} {{.TaskGroups.web.ProgressDeadline}}",
        only("JobID", "Status"))
    shell.shows(
        f"deployment list -filter 'JobID == \"{ID}\"'", "", "{{len .}}", each("JobVersion"))
    shell.code(*(f"deployment {verb} {deployment}" for verb in (
        "status", "pause", "resume -detach", "promote")))
    jobs.wait_for_deployment(case, ID, 1)
    shell.code(*(f"deployment {verb} {deployment}" for verb in (
        "status -monitor", "pause", "promote", "fail")), when="ended")

    canary(2)
    shell.code(f"job promote {ID}")
    jobs.wait_for_deployment(case, ID, 2)
    shell.code(f"job promote {ID}", when="ended")
    deployment = canary(3)
    shell.code(f"deployment fail {deployment}", f"deployment status -monitor {deployment}")
    shell.code(*(f"deployment {verb} ffffffff" for verb in (
        "status", "pause", "resume", "promote", "fail")))
    case.api.stop(ID)
