"""Which changes to a job replace its allocation, and which apply in place."""

import copy

SECOND = 10**9
LINUX = {"LTarget": "${attr.kernel.name}", "Operand": "=", "RTarget": "linux"}
PLACEMENT = {
    "Constraints": [LINUX], "Affinities": [LINUX | {"Weight": 50}], "Meta": {"new": "1"},
}
SPREADS = {"Spreads": [{"Attribute": "${node.datacenter}", "Weight": 50}]}
CHANGES = {
    "job": PLACEMENT | SPREADS | {
        "AllAtOnce": True, "Datacenters": ["dc1", "dc2"], "Name": "other", "NodePool": "all",
        "Priority": 60, "Stop": True, "UI": {"Description": "new"},
    },
    "group": PLACEMENT | SPREADS | {
        "Count": 2, "Disconnect": {"LostAfter": 60 * SECOND}, "EphemeralDisk.Migrate": True,
        "EphemeralDisk.SizeMB": 400, "EphemeralDisk.Sticky": True, "Migrate.MaxParallel": 2,
        "Networks.0.DynamicPorts.0.To": 80,
        "Networks.0.MBits": 5, "Networks.0.Mode": "host", "ReschedulePolicy.Delay": 40 * SECOND,
        "RestartPolicy.Attempts": 1, "RestartPolicy.RenderTemplates": True,
        "Services.0.Name": "lifecycle-changes-2", "Services.0.Tags": ["new"],
        "ShutdownDelay": SECOND, "Update.MinHealthyTime": SECOND,
    },
    "task": PLACEMENT | {
        "Artifacts": [{"GetterSource": "http://127.0.0.1/file"}], "Config.args": ["601"],
        "Driver": "exec", "Env": {"NEW": "1"}, "KillSignal": "SIGTERM", "KillTimeout": SECOND,
        "Leader": True, "LogConfig.Disabled": True, "LogConfig.MaxFiles": 3,
        "LogConfig.MaxFileSizeMB": 3, "Name": "other", "Resources.CPU": 200,
        "Resources.MemoryMB": 200, "Resources.MemoryMaxMB": 400, "Resources.SecretsMB": 2,
        "RestartPolicy.Attempts": 1, "RestartPolicy.RenderTemplates": True,
        "ShutdownDelay": SECOND, "Templates.0.ChangeMode": "noop",
        "Templates.0.EmbeddedTmpl": "other", "Templates.0.Splay": SECOND, "User": "daemon",
    },
}


def changed(job, level, path, value):
    job = copy.deepcopy(job)
    group = job["TaskGroups"][0]
    holder = {"job": job, "group": group, "task": group["Tasks"][0]}[level]
    *parents, key = path.split(".")
    for parent in parents:
        holder = holder[int(parent) if parent.isdigit() else parent]
    holder[key] = value
    return job


def effect(case, job):
    reply = case.api.request("PUT", f"/v1/job/{job['ID']}/plan", {"Job": job, "Diff": True})
    if reply.status != 200:
        return "refused"
    counts = reply.json()["Annotations"]["DesiredTGUpdates"]["group"]
    return " and ".join(sorted(kind for kind, count in counts.items() if count))


def run(case):
    job = case.api.parse((case.folder / "job.nomad.hcl").read_text()).json()
    case.start()
    case.observe("nothing", effect(case, job))
    for level, changes in CHANGES.items():
        jobs = {path: changed(job, level, path, value) for path, value in changes.items()}
        case.observe(level, {path: effect(case, each) for path, each in jobs.items()})
