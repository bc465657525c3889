"""Validating, planning, registering, reverting, launching and stopping."""

import base64
import re

from .. import jobs
from ..answers import Answers, only, without

ID = "api-writes"
JOB = f"/v1/job/{ID}"


def changes(diff, path=""):
    """The fields that a diff marks as changed."""
    path = f"{path}/{diff.get('Name', '')}"
    found = {
        f"{path}/{field['Name']}": only("Type", "Old", "New", "Annotations")(field)
        for field in diff.get("Fields") or [] if field["Type"] != "None"}
    for kind in "Objects", "TaskGroups", "Tasks":
        for child in diff.get(kind) or []:
            found |= changes(child, path)
    return found


def verdict(answer):
    return {key: bool(answer[key]) for key in ("Error", "ValidationErrors", "Warnings")}


def plan(see, name, job):
    def view(answer):
        diff = answer["Diff"]
        summary = {"Type": diff["Type"], "Updates": diff["TaskGroups"][0]["Updates"]}
        if diff["Type"] == "Edited":
            summary["changes"] = changes(diff)
        return without("AllocationTime", "CreatedEvals")(answer) | {"Diff": summary}

    see.put(name, f"/v1/job/{job['ID']}/plan", {"Job": job, "Diff": True}, view=view)


def versions(case, see):
    first, second = (jobs.parse(case.api, jobs.source("sleeper", ID), release=n) for n in (1, 2))
    see.put("validate", "/v1/validate/job", {"Job": first}, view=verdict)
    see.put("validate a bad job", "/v1/validate/job", {"Job": first | {"Type": "x"}}, view=verdict)
    see.put("register a bad job", "/v1/jobs", {"Job": first | {"Type": "x"}})
    see.put("register no job", "/v1/jobs", {})
    see.put("register nonsense", "/v1/jobs", b"{")
    see.put("register under another id", "/v1/job/api-other", {"Job": first})
    see.put("register in no namespace", "/v1/jobs", {"Job": first | {"Namespace": "none"}})
    plan(see, "plan a new job", first)
    huge = jobs.parse(case.api, jobs.source("sleeper", ID).replace("= 32", "= 9000000"))
    plan(see, "plan what has no room", huge)

    see.put("register", JOB, {"Job": first, "EnforceIndex": True, "JobModifyIndex": 0})
    jobs.wait_for_rest(case, ID)
    plan(see, "plan the same", first)
    plan(see, "plan a change", second)
    see.put(
        "register at an old index", JOB, {"Job": second, "EnforceIndex": True, "JobModifyIndex": 1},
        mention="Enforcing job modify index")
    see.put("register the same", JOB, {"Job": first})
    see.get("after the same", JOB, view=only("Version"))
    case.api.register(second)
    jobs.wait_for_deployment(case, ID, 1)
    see.get("diffs", f"{JOB}/versions", diffs="true", view=lambda v: list(map(changes, v["Diffs"])))

    for name, version in ("the present", 1), ("no version", 9), ("the first", 0):
        see.put(f"revert to {name}", f"{JOB}/revert", {"JobID": ID, "JobVersion": version})
    jobs.wait_for_deployment(case, ID, 2)
    case.wait_until(lambda: case.api.get(JOB)["Stable"], "a stable job")
    see.put("unstable", f"{JOB}/stable", {"JobID": ID, "JobVersion": 2, "Stable": False})
    see.get("after unstable", JOB, view=only("Version", "Stable"))
    see.put("evaluate", f"{JOB}/evaluate", {"JobID": ID, "EvalOptions": {"ForceReschedule": True}})
    see.put("evaluate no job", "/v1/job/api-none/evaluate", {"JobID": "api-none"})
    see.delete("stop", JOB)
    see.get("after the stop", JOB, view=only("Version", "Stop"))
    see.delete("purge", JOB, purge="true")
    see.get("after the purge", JOB)
    see.delete("stop no job", "/v1/job/api-none")


def launches(case, see):
    def child(job):
        job_id = re.sub(r"[0-9a-f]{8}", "x", re.sub(r"\d{10}", "N", job["ID"]))
        return only("ParentID", "Dispatched", "Meta", "Payload")(job) | {"ID": job_id}

    for kind in jobs.LAUNCHERS:
        job = jobs.parse(case.api, jobs.launcher(kind, f"api-{kind}"))
        see.put(f"plan a {kind} job", f"/v1/job/api-{kind}/plan", {"Job": job}, view=lambda p: {
            "Annotations": p["Annotations"], "NextPeriodicLaunch": p["NextPeriodicLaunch"]})
        see.put(f"register a {kind} job", "/v1/jobs", {"Job": job})
        see.get(f"list a {kind} job", "/v1/jobs", prefix=f"api-{kind}")

    route = "/v1/job/api-parameterized/dispatch"
    body = {"Meta": {"who": "me"}, "Payload": base64.b64encode(b"data").decode()}
    first = see.put(
        "dispatch", route, body, idempotency_token="once", view=without("DispatchedJobID"))
    again = case.api.put(route, body, idempotency_token="once")["DispatchedJobID"]
    see.note("a repeated token gives the same job", again == first["DispatchedJobID"])
    see.get("dispatched job", f"/v1/job/{again}", view=child)
    see.put("dispatch without meta", route, {})
    see.put("dispatch unknown meta", route, {"Meta": {"who": "me", "what": "x"}})
    see.put("dispatch a periodic job", "/v1/job/api-periodic/dispatch", {})

    forced = see.put("force", "/v1/job/api-periodic/periodic/force")
    launched = case.api.get(f"/v1/evaluation/{forced['EvalID']}")["JobID"]
    see.get("forced job", f"/v1/job/{launched}", view=child)
    see.put("force a parameterized job", "/v1/job/api-parameterized/periodic/force")


def run(case):
    see = Answers(case)
    versions(case, see)
    launches(case, see)
