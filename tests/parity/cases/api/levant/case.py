"""The requests of `levant plan`, and of `levant deploy` with a canary that it promotes."""

from .. import blocking, jobs
from ..answers import Answers, only

ID = "api-levant"
JOB = f"/v1/job/{ID}"


def run(case):
    see = Answers(case)

    def plan(name, job):
        see.put(name, f"{JOB}/plan", {"Job": job, "Diff": True}, view=lambda p: p["Diff"]["Type"])

    first, second = (
        jobs.parse(case.api, jobs.source("sleeper", ID), canary=1, release=n) for n in (0, 1))
    see.get("health", "/v1/agent/health")
    plan("plan a new job", first)
    see.put("validate", "/v1/validate/job", {"Job": first}, view=only("Error"))
    see.get("no counts yet", JOB)
    case.api.register(first)
    jobs.wait_for_rest(case, ID)
    stored = see.get("counts", JOB, view=lambda job: only("Name", "Count")(job["TaskGroups"]))
    plan("plan the same", first)
    plan("plan the job as stored", stored)
    plan("plan a change", second)

    route = f"/v1/evaluation/{case.api.register(second)['EvalID']}"
    case.wait_until(lambda: case.api.get(route)["Status"] == "complete", "the evaluation")
    deployment = see.get("evaluation", route, view=only("DeploymentID", "FailedTGAllocs"))[
        "DeploymentID"]
    route = f"/v1/deployment/{deployment}"
    case.wait_until(lambda: case.api.get(route)["TaskGroups"]["web"]["HealthyAllocs"], "health")
    see.get("a healthy canary", route, stale="", view=lambda found: only(
        "DesiredCanaries", "HealthyAllocs", "AutoRevert")(found["TaskGroups"]["web"]))
    order = f"/v1/deployment/promote/{deployment}", {"DeploymentID": deployment, "All": True}
    blocking.after(case.api, route, lambda: see.put("promote", *order))
    jobs.wait_for_deployment(case, ID, 1)
    see.get("allocations", f"/v1/deployment/allocations/{deployment}", view=lambda found: [
        [alloc["ClientStatus"], alloc["TaskStates"]["main"]["State"]] for alloc in found])
    case.api.stop(ID)
