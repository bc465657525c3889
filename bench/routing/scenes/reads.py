"""Reads of the cluster as it stands, with no page size."""

from routing.case import Case, Scene
from routing.inputs import EVERYWHERE, alloc_of, costly_filter, first_id, lone_node
from routing.stage import BIG

ALL_ALLOCS = EVERYWHERE | {"resources": "true"}
BIG_EVAL = first_id(f"/v1/job/{BIG}/evaluations")
FIXED = ("/", "/ui", "/ui/", "/v1/agent/self", "/v1/agent/health", "/v1/agent/members",
         "/v1/regions", "/v1/status/leader", "/v1/status/peers", "/v1/operator/raft/configuration",
         "/v1/operator/scheduler/configuration")

LISTS = Scene("lists", [
    Case("all allocations", "GET /v1/allocations", query=ALL_ALLOCS),
    Case("a huge page", "GET /v1/allocations", query=ALL_ALLOCS | {"per_page": 10**9}),
    Case("a plain filter", "GET /v1/allocations", query=ALL_ALLOCS | {"filter": "JobID == none"}),
    Case("a costly filter", "GET /v1/allocations", query=costly_filter("ID")),
    Case("a costly filter on a page", "GET /v1/allocations",
         query=costly_filter("ID") | {"per_page": 1}),
    Case("a filter that is costly to compile", "GET /v1/allocations",
         query={"prefix": "00000000", "filter": " or ".join([r"ID matches `\pL{200}`"] * 300)}),
    Case("5,000 statuses", "GET /v1/allocations", query={"status": "lost," * 5000 + "lost"}),
    Case("a namespace that has none", "GET /v1/allocations", query={"namespace": "none"}),
    Case("all jobs", "GET /v1/jobs", query=EVERYWHERE | {"meta": "true"}),
    Case("a costly filter", "GET /v1/jobs", query=costly_filter("TaskGroups")),
    Case("a pool's jobs", "GET /v1/node/pool/*/jobs", "default", query=costly_filter("ID")),
    Case("all nodes", "GET /v1/nodes", query={"sort": "name"}),
    Case("a costly filter", "GET /v1/nodes", query=costly_filter("ID")),
    Case("a pool's nodes", "GET /v1/node/pool/*/nodes", "all", query={"filter": "Name != none"}),
    Case("a costly filter", "GET /v1/evaluations", query=costly_filter("ID")),
    Case("all services", "GET /v1/services", query=EVERYWHERE),
    Case("all instances", "GET /v1/service/*", "web"),
    Case("a page of instances", "GET /v1/service/*", "web", query={"per_page": 1}),
    Case("a long key", "GET /v1/service/*", "web", query={"choose": "3|" + "k" * 50000}),
    Case("a costly filter", "GET /v1/service/*", "web",
         query=costly_filter("AllocID") | {"namespace": "default"}),
    Case("the big job's", "GET /v1/job/*/services", BIG),
    Case("the big job's", "GET /v1/job/*/allocations", BIG, query={"all": "true"}),
    Case("a plain filter", "GET /v1/job/*/allocations", BIG, query={"filter": "JobID == none"}),
    Case("the big job's", "GET /v1/evaluation/*/allocations", BIG_EVAL),
])

VIEWS = Scene("views", [
    Case("one evaluation", "GET /v1/evaluation/*", BIG_EVAL),
    Case("one allocation's", "GET /v1/allocation/*/services", alloc_of(BIG)),
    Case("never allowed", "DELETE /v1/service/*", "web/any", status=400),
    Case("one node", "GET /v1/node/*", lone_node),
    Case("all zones", "GET /v1/zones"),
    Case("no prefix", "PUT /v1/search", query=EVERYWHERE, body={"Context": "all"}),
    Case("a namespace that has none", "PUT /v1/search", query={"namespace": "none"},
         body={"Context": "all"}),
    Case("one digit", "GET /v1/find/*", "1", query=EVERYWHERE),
    Case("a long text", "GET /v1/find/*", "z" * 50000, query=EVERYWHERE),
    Case("the big job", "GET /v1/why/*", BIG),
    Case("a zone", "GET /v1/why/*", "z1", query={"kind": "zone"}),
    Case("a name to be guessed at", "GET /v1/why/*", "z" * 64, query=EVERYWHERE, status=404),
    Case("the cluster", "GET /v1/overview"),
    Case("the cluster", "GET /v1/map"),
    Case("as JSON", "GET /v1/metrics"),
    Case("for Prometheus", "GET /v1/metrics", query={"format": "prometheus"}),
    Case("a replay", "GET /v1/event/stream", query=EVERYWHERE | {"index": 1}, endless=True),
    Case("a replay with 3,000 topics", "GET /v1/event/stream", endless=True,
         query={"index": 1, "topic": [f"*:{number}" for number in range(3000)]}),
    *(Case("fixed", f"GET {path}") for path in FIXED),
    Case("a long path", "GET /ui/*", "a/" * 25000),
    Case("the script", "GET /ui/assets/*", "app.js"),
    Case("an unknown server", "PUT /v1/agent/force-leave", query={"node": "none"}, status=404),
    Case("nothing to do", "PUT /v1/system/reconcile/summaries"),
])

SCENES = [LISTS, VIEWS]
