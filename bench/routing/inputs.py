"""What the scenes build their requests from."""

import json
from collections.abc import Callable, Sequence

from api import Json
from routing.case import Case, Turn
from routing.stage import LONE, Stage
from scaling.workload import service

MEGABYTE = 10**6
NEARLY_A_BODY = 7_500_000  # the limit is 8 MiB
NEARLY_A_SMALL_BODY = 850_000  # the limit is 1 MiB where there is no job
MOST_GROUPS = 1000
EVERYWHERE = {"namespace": "*"}
NODE_ID = "${node.unique.id}"
NOWHERE = [{"LTarget": NODE_ID, "Operand": "=", "RTarget": "none"}]
TEMPLATE = {"Templates": [{"DestPath": "local/large", "EmbeddedTmpl": "x" * MEGABYTE}]}


def group(name: str = "group", count: int = 1, task: Json = None, **keys: Json) -> Json:
    """It needs so little that a fake node has room for thousands."""
    plain = json.loads(service("any", count=count, cpu=1, memory_mb=10))["Job"]["TaskGroups"][0]
    plain["Tasks"][0].update(task or {})
    return plain | {"Name": name} | keys


def job(job_id: str, groups: Sequence[Json] = (), **keys: Json) -> Json:
    """The body of a request. With `Diff`, a plan does all that it can."""
    spec = json.loads(service(job_id))["Job"] | {"TaskGroups": groups or [group()]} | keys
    if spec["Type"] != "service":
        policies = ("Update", "Migrate", "ReschedulePolicy")
        spec["TaskGroups"] = [{key: value for key, value in each.items() if key not in policies}
                              for each in spec["TaskGroups"]]
    return {"Job": spec, "Diff": True}


def many_groups(**keys: Json) -> list[Json]:
    return [group(f"group-{number}", **keys) for number in range(MOST_GROUPS)]


def pairs(size: int) -> dict[str, str]:
    """As many tiny entries as fit in `size` bytes of JSON."""
    return {f"k{number:06}": "v" for number in range(size // len('"k000000":"v",'))}


def empty_objects(before: str, after: str) -> Callable[[Turn], bytes]:
    """The most values that a body can hold."""
    return lambda _: f"{before}[{'{},' * (NEARLY_A_BODY // 3)}{{}}]{after}".encode()


def costly_pattern(number: int) -> str:
    """It matches any id, but its automaton needs new states for each."""
    return f"^(?:.?){{400}}(?:[0-7].{{12}})?$|^{number}$"


def regexps(count: int, pattern: Callable[[int], str] = costly_pattern, **keys: Json) -> list[Json]:
    return [{"LTarget": NODE_ID, "Operand": "regexp", "RTarget": pattern(number)} | keys
            for number in range(count)]


def costly_filter(field: str) -> dict[str, str]:
    """Nearly the 8 KiB that a filter may have. Nothing passes it, so every term is tried."""
    terms = (f"{field} matches `(?:.?){{99}}[0-7].{{12}}!{number}`" for number in range(160))
    return EVERYWHERE | {"filter": " or ".join(terms)}


def first_id(path: str) -> Callable[[Turn], str]:
    return lambda turn: turn.stage.get(f"{path}?per_page=1")[0]["ID"]


def alloc_of(job_id: str) -> Callable[[Turn], str]:
    return first_id(f"/v1/job/{job_id}/allocations")


def node_named(name: str) -> Callable[[Turn], str]:
    return lambda turn: next(n["ID"] for n in turn.stage.testbed.nodes if n["Name"] == name)


def lone_node(turn: Turn) -> str:
    return turn.stage.get(f"/v1/find/{LONE}-0")[0]["ID"]


def runs(job_id: str, count: int) -> Callable[[Stage], bool]:
    return lambda stage: stage.testbed.api.allocation_totals(job_id)["Running"] >= count


def purge(job_id: str) -> Case:
    return Case(f"purge {job_id}", "DELETE /v1/job/*", job_id, query={"purge": "true"}, tidies=True)


def collect() -> Case:
    return Case("collect", "PUT /v1/system/gc", tidies=True)
