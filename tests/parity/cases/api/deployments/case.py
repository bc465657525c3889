"""Steps through deployments by hand."""

from .. import jobs
from ..answers import Answers, only

ID = "api-deployments"
STATE = only("JobVersion", "Status", "StatusDescription", "TaskGroups")


def run(case):
    see = Answers(case)

    def begin(version):
        jobs.register(case, "sleeper", ID, release=version, canary=1, health="manual")
        deployment = jobs.wait_for_deployment(case, ID, version, "running")["ID"]
        (alloc,) = case.wait_until(lambda: [
            a for a in jobs.running(case, ID) if a["JobVersion"] == version], "its allocation")
        return deployment, alloc["ID"]

    def order(name, verb, **body):
        see.put(name, f"/v1/deployment/{verb}/{deployment}", {"DeploymentID": deployment} | body)

    def look(name):
        see.get(name, f"/v1/deployment/{deployment}", view=STATE)

    deployment, alloc = begin(0)
    order("pause", "pause", Pause=True)
    look("paused")
    order("resume", "pause", Pause=False)
    order("healthy", "allocation-health", HealthyAllocationIDs=[alloc])
    jobs.wait_for_deployment(case, ID, 0)
    look("successful")
    order("pause what has ended", "pause", Pause=True)
    order("fail what has ended", "fail")

    deployment, alloc = begin(1)
    look("with a canary")
    order("promote too early", "promote", All=True)
    order("healthy canary", "allocation-health", HealthyAllocationIDs=[alloc])
    order("promote", "promote", All=True)
    jobs.wait_for_deployment(case, ID, 1)
    look("promoted")

    deployment, alloc = begin(2)
    order("fail", "fail")
    look("failed")
    deployment = jobs.MISSING
    order("fail no deployment", "fail")
    case.api.stop(ID)
