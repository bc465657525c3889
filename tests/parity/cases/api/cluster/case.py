"""Nodes, pools, agents and the operator's routes."""

from parity.harness import Cluster, shape

from .. import jobs
from ..answers import Answers, each, nothing, only, without

CLUSTER = Cluster(alone=True)
# The machine decides these, or they are Nomad's list of its own plugins and images.
OF_THE_MACHINE = without(
    "Attributes", "Drivers", "Events", "Meta", "NodeResources", "Resources", "CgroupParent")


def node_reads(see, node):
    see.get("nodes", "/v1/nodes", view=OF_THE_MACHINE)
    see.get("nodes with their system", "/v1/nodes", os="true", view=lambda found: [
        list(stub.get("Attributes") or {}) for stub in found])
    whole = see.get("node", node, view=OF_THE_MACHINE)
    see.note("a driver", whole["Drivers"]["raw_exec"])
    see.note("a node's first event", whole["Events"][0])
    resources = whole["NodeResources"]
    see.note("a node's resources", without("ReservableCpuCores")(shape(only(
        "Cpu", "Memory", "Disk", "MinDynamicPort", "MaxDynamicPort")(resources))))
    see.get("stats", "/v1/client/stats", view=lambda stats: shape(only(
        "AllocDirStats", "CPU", "CPUTicksConsumed", "Memory", "Timestamp", "Uptime")(stats)))


def meta(see):
    def ours(answer):
        return {part: {k: v for k, v in (values or {}).items() if not k.startswith("connect.")}
                for part, values in answer.items()}

    route = "/v1/client/metadata"
    see.call("set meta", "POST", route, {"Meta": {"a": "b", "gone": None}}, view=ours)
    see.get("meta", route, view=ours)
    see.call("set no meta", "POST", route, {"Meta": {}})


def pools(see):
    pool = {"Name": "extra", "Description": "More", "Meta": {"a": "b"}}
    see.put("make a pool", "/v1/node/pools", pool)
    see.put("change a pool", "/v1/node/pool/extra", pool | {"Description": "Changed"})
    see.put("change a built-in pool", "/v1/node/pool/all", {"Name": "all"})
    see.get("pool", "/v1/node/pool/extra")
    see.get("pools", "/v1/node/pools", view=only("Name"))
    see.get("a pool's nodes", "/v1/node/pool/default/nodes", view=each("Name"))
    see.get("a pool's jobs", "/v1/node/pool/default/jobs", view=each("ID"))
    see.get("no pool", "/v1/node/pool/none")
    for name in "extra", "default", "none":
        see.delete(f"delete the pool {name}", f"/v1/node/pool/{name}")


def agents(see):
    def member(found):
        return only("Name", "Addr", "Status")(found) | {
            "Tags": only("role", "region", "dc", "port")(found["Tags"])}

    see.get("self", "/v1/agent/self", view=lambda agent: {
        "config": only("Region", "Datacenter", "NodeName", "DataDir", "BindAddr")(agent["config"]),
        "version": agent["config"]["Version"]["Version"], "member": member(agent["member"]),
        "node": agent["stats"]["client"]["node_id"], "leader": agent["stats"]["nomad"]["leader"]})
    see.get("health", "/v1/agent/health")
    see.get("members", "/v1/agent/members", view=lambda found: found | {
        "Members": list(map(member, found["Members"]))})
    see.put("force no member out", "/v1/agent/force-leave")
    for route in "status/leader", "status/peers", "regions", "operator/raft/configuration":
        see.get(route, f"/v1/{route}")
    see.get("metrics", "/v1/metrics", view=lambda found: isinstance(found, dict) and sorted(
        {"Counters", "Gauges", "Samples", "Timestamp"} & found.keys()))


def operation(see):
    route = "/v1/operator/scheduler/configuration"
    config = see.get("scheduler", route)["SchedulerConfig"] | {"SchedulerAlgorithm": "spread"}
    see.put("configure at an old index", route, config, cas=999999)
    see.put("configure", route, config)
    see.put("configure badly", route, config | {"SchedulerAlgorithm": "none"})
    see.get("configured", route, view=lambda found: found["SchedulerConfig"]["SchedulerAlgorithm"])
    see.get("snapshot", "/v1/operator/snapshot", view=nothing)
    see.put("restore nonsense", "/v1/operator/snapshot", b"nonsense")
    for route in "system/reconcile/summaries", "system/gc", "client/gc":
        see.put(route, f"/v1/{route}")


def node_writes(case, see, node):
    state = only("Drain", "DrainStrategy", "LastDrain", "SchedulingEligibility", "Status")
    see.get("a node's allocations", f"{node}/allocations", view=each("Name"))
    see.put("ineligible", f"{node}/eligibility", {"Eligibility": "ineligible"})
    see.put("eligible", f"{node}/eligibility", {"Eligibility": "eligible"}, view=only(
        "Index", "NodeModifyIndex"))
    see.put("a bad eligibility", f"{node}/eligibility", {"Eligibility": "maybe"})
    drain = {"DrainSpec": {"Deadline": 60 * 10**9}, "Meta": {"why": "a case"}}
    see.put("drain", f"{node}/drain", drain)
    case.wait_until(lambda: not case.api.get(node)["Drain"], "the drain's end")
    see.get("drained", node, view=state)
    see.put("drain no node", f"/v1/node/{jobs.MISSING}/drain", drain)
    see.put("purge no node", f"/v1/node/{jobs.MISSING}/purge")


def run(case):
    see, node = Answers(case), f"/v1/node/{case.api.node()['ID']}"
    jobs.deploy(case, "sleeper", "resident")
    node_reads(see, node)
    for part in meta, pools, agents, operation:
        part(see)
    node_writes(case, see, node)
