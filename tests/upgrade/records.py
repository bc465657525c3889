"""Reads all that a cluster has stored, and compares two such readings."""

ABSENT = "(absent)"

# A job may come back in the newer spelling, so these are compared by their meaning.
RESPELLED = {
    "Disconnect", "MaxClientDisconnect", "StopAfterClientDisconnect", "PreventRescheduleOnLost",
    "Networks", "Spec", "Specs"}

# A node reports these afresh when its agent starts.
REPORTED_AFRESH = {"Attributes", "ModifyIndex", "StatusUpdatedAt", "UpdateTime"}


def without(value, keys):
    """Drops the keys at every depth."""
    if isinstance(value, dict):
        return {key: without(each, keys) for key, each in value.items() if key not in keys}
    return [without(each, keys) for each in value] if isinstance(value, list) else value


def group_meaning(group):
    block = group.get("Disconnect") or {}
    networks = list(group.get("Networks") or [])
    for task in group["Tasks"]:
        networks += task["Resources"].get("Networks") or []
    ports = [
        port for network in networks for kind in ("ReservedPorts", "DynamicPorts")
        for port in network.get(kind) or []]
    return {
        "LostAfter": block.get("LostAfter") or group.get("MaxClientDisconnect") or 0,
        "StopAfter": block.get("StopOnClientAfter") or group.get("StopAfterClientDisconnect") or 0,
        "Replace": block.get("Replace", not group.get("PreventRescheduleOnLost")),
        "Ports": sorted((port["Label"], port["Value"], port["To"]) for port in ports)}


def job_meaning(job):
    periodic = job.get("Periodic") or {}
    return without(job, RESPELLED) | {
        "Crons": periodic.get("Specs") or [periodic.get("Spec") or None],
        "Groups": [group_meaning(group) for group in job["TaskGroups"]]}


def read(api, **query):
    """Each record, by the route that gives it. The jobs of `probe` are left out."""
    found = {}

    def note(route, namespace="default"):
        found[route] = api.get(f"/v1/{route}", namespace=namespace, **query)
        return found[route]

    def listed(route):
        stubs = api.get(f"/v1/{route}", namespace="*", **query)
        return [s for s in stubs if not s.get("JobID", s.get("ID", "")).startswith("probe-")]

    for stub in listed("jobs"):
        route, namespace = f"job/{stub['ID']}", stub["Namespace"]
        found[route] = job_meaning(note(route, namespace))
        versions = note(f"{route}/versions", namespace)["Versions"]
        found[f"{route}/versions"] = [job_meaning(version) for version in versions]
        # A summary is worked out when it is read, so this index is not a stored one.
        del note(f"{route}/summary", namespace)["ModifyIndex"]
    for stub in listed("allocations"):
        alloc = note(f"allocation/{stub['ID']}", stub["Namespace"])
        alloc["Job"] = job_meaning(alloc["Job"])
    for stub in listed("nodes"):
        node = note(f"node/{stub['ID']}")
        node["Events"] = dict(enumerate(node["Events"]))  # Later ones may be added.
    for stub in listed("vars"):
        note(f"var/{stub['Path']}", stub["Namespace"])
    for stub in listed("jobsets"):
        note(f"jobset/{stub['metadata']['name']}")
    for stub in listed("acl/policies"):
        note(f"acl/policy/{stub['Name']}")
    for kind in ("deployment", "evaluation"):
        found |= {f"{kind}/{each['ID']}": each for each in listed(f"{kind}s")}
    for route in ("acl/tokens", "namespaces", "node/pools", "service/web",
                  "operator/scheduler/configuration"):
        note(route)
    return found


def changes(old, new):
    """What was lost, altered or added between two readings. Any submission adds an evaluation."""
    added = [route for route in new if route not in old and not route.startswith("evaluation/")]
    return [*differences(old, new), *(f"{route} is new" for route in added)]


def differences(old, new, path=""):
    """A line for each value of `old` that `new` lacks. A later build may add fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, ABSENT), f"{path} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{index}]")
    elif old != new:
        yield f"{path.strip()}: was {old!r:.300}, is {new!r:.300}"
