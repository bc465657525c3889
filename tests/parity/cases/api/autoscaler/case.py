"""The requests of the Nomad Autoscaler, and the fields that it reads."""

from parity.harness import Cluster, shape

from .. import blocking, jobs
from ..answers import Answers, each, only

CLUSTER = Cluster(alone=True)  # It lists every policy, and drains the node.
SPACE = {"namespace": "apps"}
JOB = "/v1/job/app"


def usage(stats):
    found = stats["ResourceUsage"]
    return shape([only("Percent", "TotalTicks")(found["CpuStats"]) | only("Usage")(
        found["MemoryStats"])])


def tasks(case, see):
    case.api.put("/v1/namespace", {"Name": "apps"})
    job = jobs.parse(case.api, jobs.source("scaled", "app")) | {"Namespace": "apps"}
    (stub,) = blocking.after(
        case.api, "/v1/scaling/policies", lambda: case.api.register(job), namespace="*")
    see.note("a new policy", stub)
    # It names no namespace here, whichever the policy has.
    see.get("the policy", f"/v1/scaling/policy/{stub['ID']}")

    def status():
        return case.api.get(f"{JOB}/scale", **SPACE)["TaskGroups"]["web"]

    case.wait_until(lambda: status()["Running"] == 1, "a running allocation")
    (alloc,) = case.api.get(f"{JOB}/allocations", **SPACE)
    see.get("the task's resources", JOB, **SPACE, view=lambda found: only("CPU", "MemoryMB")(
        found["TaskGroups"][0]["Tasks"][0]["Resources"]))
    see.get("usage", f"/v1/client/allocation/{alloc['ID']}/stats", **SPACE, view=usage)

    def scale(**body):
        case.api.put(f"{JOB}/scale", {"Target": {"Job": "app", "Group": "web"}} | body, **SPACE)

    meta = {"nomad_policy_id": stub["ID"], "nomad_autoscaler.count.original": 1}
    noted = blocking.after(
        case.api, f"{JOB}/scale", lambda: scale(Count=None, Message="dry run", Meta=meta), **SPACE)
    see.note("a dry run", noted["TaskGroups"]["web"]["Events"])
    scale(Count=2, Message="scaling up", Meta=meta)
    case.wait_until(lambda: status()["Running"] == 2, "two running allocations")
    see.note("scaled", only("Desired", "Running")(status()))


def nodes(case, see):
    def capacity(node):
        return {part: [node[part]["Cpu"]["CpuShares"], node[part]["Memory"]["MemoryMB"]]
                for part in ("NodeResources", "ReservedResources")}

    (stub,) = see.get("nodes", "/v1/nodes", resources="true", view=lambda found: [
        capacity(node) | only(
            "Datacenter", "Drain", "NodeClass", "NodePool", "SchedulingEligibility", "Status")(node)
        for node in found])
    node = f"/v1/node/{stub['ID']}"
    see.get("node", node, view=capacity)
    see.get("load", f"{node}/allocations", view=lambda found: [
        only("CPU", "MemoryMB")(alloc["Resources"]) for alloc in found])
    drain = {"DrainSpec": {"Deadline": 10**9, "IgnoreSystemJobs": False}, "Meta": {"by": "scaler"}}
    see.put("drain", f"{node}/drain", {"NodeID": stub["ID"]} | drain, view=only("NodeModifyIndex"))
    case.wait_until(lambda: not case.api.get(node)["DrainStrategy"], "the drain's end")
    case.wait_until(lambda: each("ClientStatus")(case.api.get(f"{node}/allocations")) == [
        "complete"] * 2, "the allocations' ends")
    see.put("purge", f"{node}/purge", view=only("NodeModifyIndex"))


def run(case):
    see = Answers(case)
    tasks(case, see)
    nodes(case, see)
    case.api.wait_for_eval(case.api.stop("app", **SPACE))
    # Any later change to the job could end the blocking query below before the purge does.
    case.wait_until(lambda: case.api.get(JOB, **SPACE)["Status"] == "dead", "the job's end")
    see.get("a stopped job", f"{JOB}/scale", **SPACE, view=only("JobStopped"))
    see.note("a purged job's policy", blocking.after(
        case.api, "/v1/scaling/policies", lambda: case.api.stop("app", purge="true", **SPACE),
        namespace="*"))
    see.get("a purged job", f"{JOB}/scale", **SPACE)
