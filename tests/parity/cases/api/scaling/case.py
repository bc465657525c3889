"""Scaling policies, and scaling within their bounds."""

from .. import jobs
from ..answers import Answers, each, only

ID = "api-scaling"
JOB, POLICIES = f"/v1/job/{ID}", "/v1/scaling/policies"


def requests(see):
    def scale(name, group="web", **body):
        see.put(name, f"{JOB}/scale", {"Target": {"Group": group}} | body)

    scale("above the maximum", Count=5)
    scale("below the minimum", Count=0)
    scale("with an override", Count=5, PolicyOverride=True)
    scale("negative", Count=-1)
    scale("a count and an error", Count=2, Error=True)
    scale("no such group", "none", Count=2)
    scale("no group", "", Count=2)
    scale("another job", Count=2, Target={"Group": "web", "Job": "other"})
    scale("an old index", Count=2, JobModifyIndex=1)
    scale("an error", Error=True, Message="bad", Meta={"a": 1, "b": {"c": [True]}})
    scale("a note", Count=None, Message="note")
    scale("a count", Count=2, Message="more")
    see.put("no job", "/v1/job/api-none/scale", {"Target": {"Group": "web"}, "Count": 1})


def refusals(case, see):
    changes = {"Min": (5, -1), "Max": (0, None), "Type": ("vertical_cpu",)}
    for key, values in changes.items():
        for value in values:
            job = jobs.parse(case.api, jobs.source("scaled", ID))
            job["TaskGroups"][0]["Scaling"][key] = value
            reply = case.api.request("PUT", "/v1/validate/job", {"Job": job})
            see.note(f"valid with {key} {value}", reply.status == 200 and not reply.json()["Error"])


def run(case):
    see = Answers(case)
    refusals(case, see)
    jobs.register(case, "scaled", ID)
    see.get("stored", JOB, view=jobs.scaling_blocks)
    (stub,) = see.get("policies", POLICIES, job=ID)
    policy = f"/v1/scaling/policy/{stub['ID']}"
    case.alias(stub["ID"], "policy")
    see.get("policy", policy)
    see.get("by a prefix", f"/v1/scaling/policy/{stub['ID'][:8]}")
    see.get("no policy", f"/v1/scaling/policy/{jobs.MISSING}")
    see.get("of no job", POLICIES, job="api-none")
    see.get("listed by a prefix", POLICIES, prefix=stub["ID"][:8], view=each("ID"))
    for kind in "horizontal", "hor", "vertical":
        see.get(f"of the type {kind}", POLICIES, job=ID, type=kind, view=each("ID"))
    see.delete("delete", policy)

    def look(name):
        before = stub["ModifyIndex"]
        stub.update(*case.api.get(POLICIES, job=ID))
        see.note(name, only("ID", "Enabled")(stub) | {"changed": stub["ModifyIndex"] > before})

    requests(see)
    jobs.wait_for_count(case, ID, 2)
    see.get("status", f"{JOB}/scale")
    look("after scaling")
    jobs.register(case, "scaled", ID, max=5)
    look("after a new maximum")
    case.api.stop(ID)
    look("after a stop")
    jobs.register(case, "scaled", ID, max=5)
    look("after a new start")
    case.api.stop(ID, purge="true")
    see.get("after a purge", POLICIES, job=ID)
    jobs.register(case, "scaled", ID)
    see.get("made anew", POLICIES, job=ID, view=each("ID"))
    case.api.stop(ID)
