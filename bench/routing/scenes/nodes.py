"""Changes to nodes, and dry runs of them."""

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import NEARLY_A_SMALL_BODY, alloc_of, node_named, pairs
from routing.stage import BIG
from scaling.testbed import ZONES

MOST_TAINTS = 100
WAITERS = 20
HOUR = 3600 * 10**9


def busy_node(turn: Turn) -> str:
    return turn.stage.get(f"/v1/job/{BIG}/allocations?per_page=1&status=running")[0]["NodeID"]


def taints(count: int) -> list[Json]:
    return [{"Key": f"key-{number}", "Effect": "NoExecute"} for number in range(count)]


# A larger forecast would take minutes, but on another thread. Names are looked up on this one.
DRY_RUNS = Scene("dry run", [
    Case("drain a node", "PUT /v1/simulate", body=lambda turn: {"Drain": [busy_node(turn)]}),
    Case("rebalance a job", "PUT /v1/simulate", body={"Rebalance": ["small-000000"]}),
    Case("fail a zone, named 10,000 times", "PUT /v1/simulate",
         body={"FailZones": ZONES[:1] * 10_000}, patience=5),
    Case("fail a node, named 10,000 times", "PUT /v1/simulate",
         body={"FailNodes": ["z1-0"] * 10_000}),
])

CHANGES = Scene("nodes", [
    Case("off and on", "PUT /v1/node/*/eligibility", node_named("z2-0"), times=2,
         body=lambda turn: {"Eligibility": "eligible" if turn.number else "ineligible"}),
    Case("the most taints", "PUT /v1/node/*/taints", busy_node, body={"Add": taints(MOST_TAINTS)}),
    Case("100,000 taints", "PUT /v1/node/*/taints", node_named("z2-1"),
         body=lambda _: {"Add": taints(100_000)}),
    Case("a busy node", "PUT /v1/node/*/drain", busy_node, body={"DrainSpec": {"Force": True}}),
    Case("850 KB of meta", "PUT /v1/node/*/drain", node_named("z3-0"),
         body=lambda _: {"DrainSpec": {"Deadline": HOUR}, "Meta": pairs(NEARLY_A_SMALL_BODY)}),
    Case("the one with that meta", "PUT /v1/node/*/purge", node_named("z3-0"), tidies=True),
    Case("a busy node", "PUT /v1/node/*/purge", busy_node),
    Case("one of the big job's", "PUT /v1/allocation/*/stop", alloc_of(BIG)),
    Case("with 20 blocked lists", "PUT /v1/allocation/*/stop", alloc_of("small-000000"),
         waiters=["/v1/allocations?per_page=10000"] * WAITERS),
])

SCENES = [DRY_RUNS, CHANGES]
