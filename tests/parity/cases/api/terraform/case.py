"""The requests of Terraform's provider over a job's life, and of its lists of policies."""

from .. import jobs
from ..answers import Answers, each, only

ID = "api-terraform"
JOB = f"/v1/job/{ID}"
STATE = only(
    "ID", "Name", "Namespace", "Region", "Type", "Datacenters", "Status", "Version", "Stop",
    "JobModifyIndex")


def run(case):
    see, text = Answers(case), jobs.source("sleeper", ID)

    def apply(release, index):
        job = jobs.parse(case.api, text, release=release)
        see.put(f"plan {release}", f"{JOB}/plan", {"Job": job, "Diff": False},
                view=lambda plan: plan["JobModifyIndex"] == index)
        submission = {"Source": text, "Format": "hcl2", "VariableFlags": {"release": str(release)}}
        answer = case.api.put("/v1/jobs", {
            "Job": job, "Submission": submission, "EnforceIndex": bool(index),
            "JobModifyIndex": index})
        route = f"/v1/evaluation/{answer['EvalID']}"
        case.wait_until(lambda: case.api.get(route)["Status"] == "complete", "the evaluation")
        evaluation = see.get(f"evaluation {release}", route, view=only("DeploymentID", "NextEval"))
        jobs.wait_for_deployment(case, ID, release)
        see.get(f"deployment {release}", f"/v1/deployment/{evaluation['DeploymentID']}",
                view=only("Status"))
        stored = see.get(f"state {release}", JOB, view=STATE)
        # A later plan shows a change unless this index stands still through the deployment.
        see.note(f"index {release} is kept", stored["JobModifyIndex"] == answer["JobModifyIndex"])
        see.get(f"source {release}", f"{JOB}/submission", version=release, view=lambda found: [
            found["Source"] == text, found["VariableFlags"]])
        return stored["JobModifyIndex"]

    see.get("before", JOB)
    apply(1, apply(0, 0))
    see.get("allocations", f"{JOB}/allocations", all="false", view=each("JobVersion"))
    see.get("region", "/v1/agent/self", view=lambda agent: agent["config"]["Region"])
    see.get("policies", "/v1/scaling/policies", job=ID, type="horizontal")
    see.delete("destroy", JOB, purge="true", view=only("EvalID"))
    see.get("after", JOB)

    # The provider tries again for as long as a refusal has these words.
    case.api.put("/v1/namespace", {"Name": ID})
    case.api.put("/v1/node/pools", {"Name": ID})
    case.api.register(jobs.parse(case.api, jobs.launcher("periodic", ID)) | {
        "Namespace": ID, "NodePool": ID})
    for kind in "namespace", "node/pool":
        see.delete(f"a {kind} in use", f"/v1/{kind}/{ID}", mention="has non-terminal jobs")
    case.api.stop(ID, namespace=ID, purge="true")
    for kind in "namespace", "node/pool":
        see.delete(f"a free {kind}", f"/v1/{kind}/{ID}")
