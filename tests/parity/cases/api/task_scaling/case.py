"""A task's scaling blocks are stored, and have no policy in the lists."""

from ..answers import Answers, each
from ..jobs import scaling_blocks


def run(case):
    see, text = Answers(case), (case.folder / "job.nomad.hcl").read_text()
    see.put("parsed", "/v1/jobs/parse", {"JobHCL": text}, view=scaling_blocks)
    job_id = case.submit()
    see.get("stored", f"/v1/job/{job_id}", view=scaling_blocks)
    see.get("policies", "/v1/scaling/policies", job=job_id, view=each("Type"))
    for name, label in ("unknown", '"disk"'), ("repeated", '"mem"'), ("missing", ""):
        see.put(f"{name} label", "/v1/jobs/parse", {"JobHCL": text.replace('"cpu"', label)})
