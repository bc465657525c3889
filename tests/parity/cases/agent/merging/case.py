"""What the lenient forms mean, and what an empty or false value in a later file changes."""

from ..solo import EMPTY_CLUSTER, started, tried

CLUSTER = EMPTY_CLUSTER
NEITHER_PART = "server { enabled = false }\nclient { enabled = false }\n"


def run(case):
    texts = [(case.folder / name).read_text() for name in ("first.hcl", "second.hcl")]
    with started(case, *texts) as agent:
        node = agent.api.node()
        case.observe("regions", agent.api.get("/v1/regions"))
    case.observe("node", {key: node[key] for key in ("Datacenter", "NodeClass", "NodePool")})
    case.observe("meta", {k: v for k, v in node["Meta"].items() if not k.startswith("connect.")})
    case.observe("drivers", sorted(node["Drivers"]))
    case.observe("volume is read-only", node["HostVolumes"]["scratch"]["ReadOnly"])
    case.observe("megabytes", {
        "memory": node["NodeResources"]["Memory"]["MemoryMB"],
        "reserved memory": node["ReservedResources"]["Memory"]["MemoryMB"],
        "reserved disk": node["ReservedResources"]["Disk"]["DiskMB"]})
    with tried(case, NEITHER_PART) as agent:
        case.observe("runs though a later file disables both parts", agent.running())
