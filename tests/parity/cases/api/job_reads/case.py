"""What the routes of a running job answer."""

from .. import jobs
from ..answers import Answers, each, only, without

ID = "api-reads"
JOB = f"/v1/job/{ID}"


def run(case):
    see, text = Answers(case), jobs.source("served", ID)
    job = see.put("parse", "/v1/jobs/parse", {"JobHCL": text})
    see.put("parse and fill in", "/v1/jobs/parse", {"JobHCL": text, "Canonicalize": True})
    see.put("parse nonsense", "/v1/jobs/parse", {"JobHCL": "job {"})
    submission = {"Source": text, "Format": "hcl2", "VariableFlags": {"a": "b"}}
    registered = see.put("register", "/v1/jobs", {"Job": job, "Submission": submission})
    jobs.wait_for_rest(case, ID)

    # Nomad adds constraints of its own, which keep a service off its older clients.
    see.get("job", JOB, view=without("Constraints"))
    see.get("jobs", "/v1/jobs", prefix=ID)
    see.get("jobs of no prefix", "/v1/jobs", prefix="api-none")
    see.get("summary", f"{JOB}/summary")
    see.get("versions", f"{JOB}/versions", view=without("TaskGroups"))
    see.get("submission", f"{JOB}/submission", version=0, view=lambda s: s | {
        "Source": s["Source"] == text})
    see.get("submission of no version", f"{JOB}/submission", version=9)
    see.get("scale", f"{JOB}/scale")
    see.get("allocations", f"{JOB}/allocations", view=without("Events"))
    see.get("evaluations", f"{JOB}/evaluations", view=lambda found: [
        only("ID", "Status")(e) for e in found if e["TriggeredBy"] == "job-register"])
    deployment = see.get("deployment", f"{JOB}/deployment")
    see.get("deployments", f"{JOB}/deployments", view=only("ID", "Status"))
    see.get("deployment by id", f"/v1/deployment/{deployment['ID']}", view=only("ID", "Status"))
    see.get("all deployments", "/v1/deployments", filter=f'JobID == "{ID}"', view=each("JobID"))
    see.get(
        "a deployment's allocations", f"/v1/deployment/allocations/{deployment['ID']}",
        view=each("Name"))

    evaluation = f"/v1/evaluation/{registered['EvalID']}"
    see.get("evaluation", evaluation)
    see.get("an evaluation's allocations", f"{evaluation}/allocations", view=each("Name"))
    see.get("all evaluations", "/v1/evaluations", prefix=registered["EvalID"], view=each("JobID"))

    see.get("services", f"{JOB}/services", view=each("ServiceName"))
    see.get("service", f"/v1/service/{ID}")
    see.get("service by choice", f"/v1/service/{ID}", choose="1|key", view=each("ServiceName"))
    see.get("no service", "/v1/service/api-none")
    see.get("all services", "/v1/services", view=lambda found: [
        (space["Namespace"], service["ServiceName"], sorted(service["Tags"]))
        for space in found for service in space["Services"] if service["ServiceName"] == ID])
    see.put("search", "/v1/search", {"Prefix": ID, "Context": "jobs"}, view=without("Index"))

    for part in ("", "/summary", "/versions", "/scale", "/allocations", "/evaluations",
                 "/deployment", "/deployments", "/services"):
        see.get(f"no job{part}", f"/v1/job/api-none{part}")
    for kind in "evaluation", "deployment", "allocation", "node":
        see.get(f"no {kind}", f"/v1/{kind}/{jobs.MISSING}")
    see.get("no route", "/v1/nonsense")
    see.call("a wrong method", "DELETE", "/v1/jobs")
    case.api.stop(ID)
