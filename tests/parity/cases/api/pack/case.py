"""The requests of nomad-pack's run, status and destroy."""

from .. import jobs
from ..answers import Answers, each, only

ID = "api-pack"
JOB = f"/v1/job/{ID}"
MARKS = {"pack.name": "web", "pack.deployment_name": ID, "pack.registry": "default"}


def run(case):
    see, text = Answers(case), jobs.source("sleeper", ID)
    placing = only("Namespace", "Region")
    # It learns from the first answer whether the file names a namespace or a region.
    see.put("as written", "/v1/jobs/parse", {"JobHCL": text, "Canonicalize": False}, view=placing)
    job = see.put("filled in", "/v1/jobs/parse", {"JobHCL": text, "Canonicalize": True},
                  view=placing)
    job["Meta"] |= MARKS
    see.get("no conflict", JOB)
    see.put("plan", f"{JOB}/plan", {"Job": job, "Diff": True}, view=lambda plan: [
        plan["Diff"]["Type"], plan["Diff"]["TaskGroups"][0]["Updates"], plan["FailedTGAllocs"]])
    see.put("run", "/v1/jobs", {"Job": job, "Submission": {"Source": text, "Format": "hcl2"}})
    jobs.wait_for_rest(case, ID)
    see.put("a second run", "/v1/jobs", {"Job": job, "EnforceIndex": True, "JobModifyIndex": 1},
            mention="Enforcing job modify index")
    for name in ID, "api-none":
        see.get(f"the jobs of {name}", "/v1/jobs", namespace="*", view=each("ID"),
                filter=f'Meta["pack.deployment_name"] == "{name}"')
    see.get("status", JOB, view=only("Meta", "Status"))
    see.get("regions", "/v1/regions")
    see.delete("destroy", JOB, purge="true", no_shutdown_delay="false", eval_priority=0,
               view=only("EvalID"), **{"global": "true"})
