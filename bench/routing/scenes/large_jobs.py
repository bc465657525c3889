"""Jobs whose text is large, and answers that could repeat it for each allocation."""

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import (
    EVERYWHERE, MEGABYTE, MOST_GROUPS, NEARLY_A_SMALL_BODY, TEMPLATE, alloc_of, collect,
    costly_filter, group, job, lone_node, many_groups, pairs, purge, runs
)
from routing.stage import LONE

KEPT_VERSIONS = 6
REPLAY = EVERYWHERE | {"index": 1}
SERVICES = [{"Name": f"service-{number}", "Provider": "nomad",
             "Tags": [f"tag-{tag}" for tag in range(100)]} for number in range(100)]


def wide(turn: Turn) -> Json:
    return job("wide", many_groups(), Datacenters=[LONE], Meta={"turn": str(turn.number)})


def heavy(turn: Turn) -> Json:
    """With no count, it costs only what its text costs."""
    meta = {key: str(turn.number) for key in pairs(3 * MEGABYTE)}
    source = {"Source": "x" * MEGABYTE, "Format": "hcl2"}
    return job("heavy", [group(count=0)], Meta=meta) | {"Submission": source}


def most_actions(_: Turn) -> Json:
    """The answer repeats the names of the group and the task for each, so those are long."""
    actions = [{"Name": f"{number:064}", "Command": "a"} for number in range(1000)]
    task = {"Name": "t" * 128, "Actions": actions}
    return job("active", [group(f"{number:0128}", count=0, task=task) for number in range(49)])


WIDE = Scene("1,000 groups on a node", [
    Case("submit", "PUT /v1/job/*", "wide", body=wide, until=runs("wide", MOST_GROUPS),
         prepares=True),
    Case("node status", "GET /v1/node/*/allocations", lone_node),
    Case("a filter", "GET /v1/node/*/allocations", lone_node,
         query={"filter": "JobID == none", "per_page": 1}),
    Case("read", "GET /v1/job/*", "wide"),
    Case("read", "GET /v1/job/*/summary", "wide"),
    Case("read", "GET /v1/job/*/scale", "wide"),
    Case("read", "GET /v1/allocation/*", alloc_of("wide")),
    Case("a replay", "GET /v1/event/stream", query=REPLAY, endless=True),
    Case("explain its node", "GET /v1/why/*", lone_node),
    Case("its node", "GET /v1/map", query=lambda turn: {"node": lone_node(turn)}),
    Case("a changed plan", "PUT /v1/job/*/plan", "wide",
         body=lambda turn: wide(turn._replace(number=1))),
    Case("scale a group", "PUT /v1/job/*/scale", "wide",
         body={"Target": {"Group": "group-999"}, "Count": 2}),
    Case("replace all", "PUT /v1/job/*", "wide", body=lambda turn: wide(turn._replace(number=1))),
    Case("with diffs", "GET /v1/job/*/versions", "wide", query={"diffs": "true"}),
    purge("wide"),
    collect(),
])

TEMPLATED = Scene("a 1 MB template, 1,000 times on a node", [
    Case("submit", "PUT /v1/jobs", until=runs("templated", 1000), prepares=True,
         body=job("templated", [group(count=1000, task=TEMPLATE)], Datacenters=[LONE])),
    Case("node status", "GET /v1/node/*/allocations", lone_node),
    Case("a costly filter", "GET /v1/jobs", query=costly_filter("TaskGroups")),
    Case("a replay", "GET /v1/event/stream", query=REPLAY, endless=True),
    Case("a dry run of its drain", "PUT /v1/simulate",
         body=lambda turn: {"Drain": [lone_node(turn)]}),
    purge("templated"),
    collect(),
])

HEAVY = Scene("3 MB of meta", [
    Case("submit", "PUT /v1/jobs", body=heavy, times=KEPT_VERSIONS, prepares=True),
    Case("with diffs", "GET /v1/job/*/versions", "heavy", query={"diffs": "true"}),
    Case("read", "GET /v1/job/*/submission", "heavy", query={"version": KEPT_VERSIONS - 1}),
    Case("a plan", "PUT /v1/job/*/plan", "heavy", body=heavy),
    Case("revert", "PUT /v1/job/*/revert", "heavy", body={"JobVersion": 1}),
    Case("mark", "PUT /v1/job/*/stable", "heavy", body={"JobVersion": 2, "Stable": True}),
    Case("large events", "PUT /v1/job/*/scale", "heavy", times=5,
         body={"Target": {"Group": "group"}, "Message": "x" * NEARLY_A_SMALL_BODY}),
    Case("after large events", "GET /v1/job/*/scale", "heavy"),
    purge("heavy"),
    collect(),
])

SERVING = Scene("100 services of 100 tags, 200 times", [
    Case("submit", "PUT /v1/jobs", prepares=True,
         body=job("serving", [group(count=200, Services=SERVICES)])),
    Case("read", "GET /v1/services"),
    Case("read", "GET /v1/job/*/services", "serving"),
    purge("serving"),
    collect(),
])

ACTIVE = Scene("49,000 actions", [
    Case("submit", "PUT /v1/jobs", body=most_actions, prepares=True),
    Case("read", "GET /v1/job/*/actions", "active"),
    purge("active"),
    collect(),
])

SCENES = [WIDE, TEMPLATED, HEAVY, SERVING, ACTIVE]
