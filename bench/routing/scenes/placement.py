"""Jobs that are costly to place: first as plans, then for real."""

from collections.abc import Callable

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import NODE_ID, NOWHERE, collect, group, job, many_groups, purge, regexps
from routing.stage import BIG, WEB
from scaling.testbed import ZONES

SPREAD = [{"Attribute": NODE_ID, "Weight": 50}]
PORTS = [{"DynamicPorts": [{"Label": f"port{number}"} for number in range(1000)]}]


def sized(job_id: str, **keys: Json) -> Callable[[Turn], Json]:
    return lambda turn: job(job_id, [group(count=turn.stage.settings.largest_count, **keys)])


def unlike_groups(constraints: list[Json]) -> list[Json]:
    """No two have the same rules, so no group can use another's result."""
    return [each | {"Constraints": [{"LTarget": NODE_ID, "Operand": "!=", "RTarget": each["Name"]},
                                    *constraints]}
            for each in many_groups()]


# Each makes the keys of a job that asks much of every node.
DEMANDS: dict[str, Callable[[], Json]] = {
    "500 costly regexp constraints": lambda: {"Constraints": regexps(500)},
    "5 costly regexp constraints": lambda: {"Constraints": regexps(5)},
    "500 cheap regexp constraints": lambda: {"Constraints": regexps(500, ".|{}".format)},
    "50 costly regexp affinities": lambda: {"Affinities": regexps(50, Weight=1)},
    "1,000 plain constraints": lambda: {"Constraints": regexps(1000, str, Operand="!=")},
    "a set of 10,000 members": lambda: {"Constraints": [{
        "LTarget": "${meta.rack}", "Operand": "set_contains_any",
        "RTarget": ",".join(f"r{number}" for number in range(10_000))}]},
    "1,000 datacenters": lambda: {"Datacenters": [*(f"*x{n}*" for n in range(990)), *ZONES]},
    "16 spreads over nodes": lambda: {"TaskGroups": [group(count=1000, Spreads=SPREAD * 16)]},
    "1,000 ports each": lambda: {"TaskGroups": [group(count=1000, Networks=PORTS)]},
    "1,000 unlike groups": lambda: {"TaskGroups": unlike_groups([])},
    "1,000 groups that fit nowhere": lambda: {"TaskGroups": unlike_groups(NOWHERE)},
    "a system job": lambda: {"Type": "system"},
    "a system job of 20 groups that fit nowhere": lambda: {
        "Type": "system", "TaskGroups": unlike_groups(NOWHERE)[:20]},
}


def demanding(keys: Callable[[], Json]) -> Callable[[Turn], Json]:
    return lambda _: job("demanding", **keys())


PLANS = Scene("plan", [
    Case("a job of one", "PUT /v1/job/*/plan", "any", body=job("any")),
    Case("the big job, unchanged", "PUT /v1/job/*/plan", BIG,
         body=lambda turn: {"Job": turn.stage.get(f"/v1/job/{BIG}"), "Diff": True}),
    Case("the big job, changed", "PUT /v1/job/*/plan", BIG, body=sized(BIG, **WEB)),
    Case("the largest count", "PUT /v1/job/*/plan", "any", body=sized("any")),
    Case("the largest count, spread over nodes", "PUT /v1/job/*/plan", "any",
         body=sized("any", Spreads=SPREAD)),
    Case("the largest count, on distinct racks", "PUT /v1/job/*/plan", "any",
         body=sized("any", Constraints=[
             {"LTarget": "${meta.rack}", "Operand": "distinct_property", "RTarget": "20"}])),
    Case("a system job of 20 groups", "PUT /v1/job/*/plan", "any",
         body=lambda _: job("any", many_groups()[:20], Type="system")),
    *(Case(name, "PUT /v1/job/*/plan", "demanding", body=demanding(keys))
      for name, keys in DEMANDS.items()),
])


def run_scene(name: str, keys: Callable[[], Json]) -> Scene:
    return Scene(f"run {name}", [
        Case("submit", "PUT /v1/jobs", body=demanding(keys), prepares=True),
        Case("explain", "GET /v1/why/*", "demanding"),
        Case("survey", "GET /v1/overview"),
        purge("demanding"),
    ])


SCENES = [PLANS, *(run_scene(name, keys) for name, keys in DEMANDS.items()),
          Scene("run", [collect()])]
