"""What each key of a task's config changes, in the container's settings and inside it."""

from parity.harness import SCRATCH, Cluster

from .. import archives, containers, tasks

CLUSTER = Cluster(
    folders=("host",),
    config=f"""
        client {{
          host_volume "host" {{
            path = "{SCRATCH}/host"
          }}
        }}""",
    docker=tasks.KEEP_IMAGES + """
        allow_privileged = true
        allow_caps       = ["all"]
        extra_labels     = ["job_*", "task_name", "task_group_name", "namespace", "node_*"]
        volumes { enabled = true }""")

FURNISHINGS = {
    "Entrypoint": ["/probe"], "Cmd": ["from", "image"], "User": "1000", "WorkingDir": "/bin",
    "Env": ["PATH=/bin", "FROM_IMAGE=image"], "Labels": {"from.image": "image"},
    "StopSignal": "SIGINT", "ExposedPorts": {"99/tcp": {}},
    "Healthcheck": {"Test": ["CMD", "true"]}}
NETWORK = {
    "Name": "parity", "EnableIPv6": True,
    "IPAM": {"Config": [{"Subnet": "172.30.0.0/24"}, {"Subnet": "fd00:30::/64"}]}}


def run(case):
    archives.install(case.engine)
    archives.install(case.engine, "localhost/furnished:test", **FURNISHINGS)
    case.engine.request("POST", "/networks/create", NETWORK)
    case.alias(case.engine.folder, "engine")
    job_id = case.submit()
    count = len(case.api.get(f"/v1/job/{job_id}")["TaskGroups"])
    seen = {}
    for alloc in case.wait_for_allocs(job_id, "running", "failed", count=count):
        case.alias_alloc(alloc)
        case.alias(alloc["Name"], "alloc name")
        seen[alloc["TaskGroup"]], _ = tasks.look(case, alloc, "main")
    plain = seen.pop("plain")
    case.observe("labels", {
        key: value for key, value in plain["container"].items() if ".Labels.com." in key})
    for group, kinds in seen.items():
        case.observe(group, {
            kind: containers.changes(plain[kind], value) for kind, value in kinds.items()})
