"""Jobs that gather children, versions, tags and deployments."""

from base64 import b64encode

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import (
    EVERYWHERE, NOWHERE, TEMPLATE, collect, costly_filter, group, job, pairs, purge
)
from scaling.bulk import Request, send_all

DISPATCHES = 2000
VERSIONS = 3000
MOST_TAGS = 100
TAGGED_SIZE = 200_000  # As JSON. As they are stored, all tagged versions may total 16 MiB.
PAYLOAD = {"Payload": b64encode(b"x" * 1024).decode()}
SECOND = 10**9
MANUAL = {"MaxParallel": 100_000, "HealthCheck": "manual", "MinHealthyTime": SECOND}


def parent(**keys: Json) -> Json:
    """Its children wait, which keeps them on the server and costs the fake nodes nothing."""
    return job("parent", [group(task=TEMPLATE)], Type="batch", Constraints=NOWHERE, **keys)


def after_purging_children(turn: Turn) -> str:
    """A parent's purge leaves its children, which later scenes must not meet."""
    children = turn.stage.get("/v1/jobs?prefix=parent/")
    send_all(turn.stage.port,
             [Request("DELETE", f"/v1/job/{child['ID']}?purge=true") for child in children])
    return "parent"


TIDY = [Case("purge parent", "DELETE /v1/job/*", after_purging_children, query={"purge": "true"},
             tidies=True), collect()]
DISPATCHABLE = Case("submit", "PUT /v1/jobs", body=parent(ParameterizedJob={"Payload": "optional"}),
                    prepares=True)

DISPATCH = Scene("dispatch a 1 MB template", [
    DISPATCHABLE,
    Case("2,000 times", "PUT /v1/job/*/dispatch", "parent", body=PAYLOAD, times=DISPATCHES,
         prepares=True),
    Case("the parent's", "GET /v1/job/*/summary", "parent"),
    Case("a plain filter", "GET /v1/jobs", query={"filter": "Name == none", "per_page": 1}),
    Case("a replay", "GET /v1/event/stream", query=EVERYWHERE | {"index": 1}, endless=True),
    Case("all wait", "GET /v1/overview"),
    Case("all wait", "GET /v1/metrics"),
    Case("the parent", "GET /v1/why/*", "parent"),
    Case("save", "GET /v1/operator/snapshot"),
    *TIDY,
])

TOKENS = Scene("dispatch a 1 MB template with tokens", [
    DISPATCHABLE,
    Case("2,000 times", "PUT /v1/job/*/dispatch", "parent", body=PAYLOAD, times=DISPATCHES,
         query=lambda turn: {"idempotency_token": f"token-{turn.number}"}),
    *TIDY,
])

PERIODIC = Scene("a periodic 1 MB template", [
    Case("submit", "PUT /v1/jobs", body=parent(Periodic={"Specs": ["0 0 29 2 *"]}), prepares=True),
    Case("launch", "PUT /v1/job/*/periodic/force", "parent"),
    *TIDY,
])


def version(turn: Turn) -> Json:
    return job("versioned", [group(Update={"MaxParallel": 1})], Meta={"turn": str(turn.number)})


VERSIONED = Scene("versions", [
    Case("3,000 of one job", "PUT /v1/jobs", body=version, times=VERSIONS, prepares=True),
    Case("read", "GET /v1/job/*/versions", "versioned", query={"diffs": "true"}),
    Case("read", "GET /v1/job/*/evaluations", "versioned"),
    Case("read", "GET /v1/job/*/deployments", "versioned"),
    Case("a costly filter", "GET /v1/deployments", query=costly_filter("ID")),
    purge("versioned"),
    collect(),
])


def longest_tag(turn: Turn) -> str:
    return f"tagged/versions/{turn.number:01024}"


def tag_for_a_new_version(turn: Turn) -> Json:
    """Only a tag keeps an old version, so each is tagged before the next is submitted."""
    meta = {key: str(turn.number) for key in pairs(TAGGED_SIZE)}
    turn.stage.call("PUT", "/v1/jobs", job("tagged", [group(count=0)], Meta=meta))
    return {"Version": turn.number, "Description": "x" * 4096}


TAGGED = Scene("100 tagged versions of 200 kB of meta", [
    Case("tag each", "PUT /v1/job/*/tag", longest_tag, body=tag_for_a_new_version, times=MOST_TAGS,
         prepares=True),
    Case("read", "GET /v1/job/*/versions", "tagged"),
    Case("with diffs", "GET /v1/job/*/versions", "tagged", query={"diffs": "true"}),
    Case("untag each", "DELETE /v1/job/*/tag", longest_tag, times=MOST_TAGS),
    purge("tagged"),
    collect(),
])


def rolling(turn: Turn, **update: Json) -> Json:
    count = turn.stage.settings.big_count // 2
    return job("rolling", [group(count=count, Update=MANUAL | update)], Meta={"a": str(update)})


def deployment(turn: Turn) -> str:
    return turn.stage.get("/v1/job/rolling/deployment")["ID"]


def all_healthy(turn: Turn) -> Json:
    """A request may name 10,000, so it takes three."""
    members = turn.stage.get(f"/v1/deployment/allocations/{deployment(turn)}?task_states=false")
    waiting = [member["ID"] for member in members
               if not (member.get("DeploymentStatus") or {}).get("Healthy")]
    return {"HealthyAllocationIDs": waiting[:10_000] or [members[0]["ID"]]}


HEALTHY = Case("all are healthy", "PUT /v1/deployment/allocation-health/*", deployment,
               body=all_healthy, prepares=True, times=3)

DEPLOYMENT = Scene("a deployment of a quarter of the cluster", [
    Case("submit", "PUT /v1/jobs", body=rolling, prepares=True),
    Case("read", "GET /v1/job/*/deployment", "rolling"),
    Case("read", "GET /v1/deployment/*", deployment),
    Case("read", "GET /v1/deployment/allocations/*", deployment),
    Case("explain", "GET /v1/why/*", deployment),
    Case("pause and go on", "PUT /v1/deployment/pause/*", deployment, times=2,
         body=lambda turn: {"Pause": turn.number == 0}),
    HEALTHY,
    Case("as many canaries", "PUT /v1/jobs", prepares=True,
         body=lambda turn: rolling(turn, Canary=turn.stage.settings.big_count // 2)),
    Case("all canaries are healthy", HEALTHY.route, deployment, body=all_healthy, prepares=True,
         times=3),
    Case("promote", "PUT /v1/deployment/promote/*", deployment, body={"All": True}, prepares=True),
    Case("replace all", "PUT /v1/jobs", body=lambda turn: rolling(turn, AutoRevert=True),
         prepares=True),
    Case("fail and revert", "PUT /v1/deployment/fail/*", deployment, body={}),
    purge("rolling"),
    collect(),
])

SCENES = [DISPATCH, TOKENS, PERIODIC, VERSIONED, TAGGED, DEPLOYMENT]
