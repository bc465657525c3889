"""A job's deployments: rolling, with a canary, and reverted."""

from e2e.harness.api import events

JOB = "lifecycle-update"
COUNTS = "DesiredCanaries", "DesiredTotal", "HealthyAllocs", "PlacedAllocs", "UnhealthyAllocs"


def deployment(case, version, *statuses, **counts):
    def found():
        return [
            each for each in case.api.get(f"/v1/job/{JOB}/deployments")
            if each["JobVersion"] == version and each["Status"] in statuses
            and counts.items() <= each["TaskGroups"]["group"].items()]

    each = case.wait_until(found, f"version {version} to be {statuses} with {counts}")[0]
    group = each["TaskGroups"]["group"]
    return {"Status": each["Status"]} | {
        key: group[key] for key in (*COUNTS, "AutoRevert", "Promoted", "ProgressDeadline")}


def starts(case, version):
    return sorted(
        event["Time"] for alloc in case.api.allocs(JOB) if alloc["JobVersion"] == version
        for event in events(alloc, kind="Started"))


def tags(case, count):
    def listed():
        instances = case.api.instances(JOB)
        return len(instances) == count and sorted(each["Tags"] for each in instances)

    return case.wait_until(listed, f"{count} instances")


def run(case):
    over = "successful", "failed"
    case.submit(release="1")
    case.observe("first", deployment(case, 0, *over))

    case.submit(release="2", canary=1)
    case.observe("canary waits", deployment(case, 1, "running", HealthyAllocs=1))
    case.observe("tags with a canary", tags(case, 3))
    case.cli("job", "promote", "-detach", JOB, check=True)
    case.observe("promoted", deployment(case, 1, *over))
    case.observe("tags after it", tags(case, 2))

    case.submit(release="3", canary=1, auto_promote=True)
    case.observe("promotes itself", deployment(case, 2, *over))

    case.submit(release="4")
    case.observe("rolling", deployment(case, 3, *over))
    first, second = starts(case, 3)
    case.observe("one at a time, each healthy for 1 s", second - first >= 1e9)

    case.submit(release="broken")
    case.observe("broken", deployment(case, 4, *over))
    case.observe("reverted", deployment(case, 5, *over))
    case.observe("starts in all", sum(len(starts(case, version)) for version in range(6)))
    job = case.api.get(f"/v1/job/{JOB}")
    case.observe("in the end", job["TaskGroups"][0]["Tasks"][0]["Config"]["args"])
