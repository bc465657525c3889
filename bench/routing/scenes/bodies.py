"""Bodies that are costly to read, whatever the cluster holds."""

import json

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import (
    MEGABYTE, NEARLY_A_BODY, empty_objects, group, job, many_groups, pairs, regexps
)

EMPTY_GROUPS = empty_objects('{"Job":{"ID":"any","TaskGroups":', "}}")
EMPTY_TASKS = empty_objects('{"Job":{"ID":"any","TaskGroups":[{"Name":"group","Tasks":', "}]}}")
EMPTY_TEMPLATES = empty_objects(
    '{"Job":{"ID":"any","TaskGroups":[{"Name":"group","Tasks":[{"Name":"task","Templates":',
    "}]}]}}")
EMPTY_CONSTRAINTS = empty_objects('{"Job":{"ID":"any","Constraints":', "}}")
UNREAD = empty_objects('{"Context":"jobs","Unread":', "}")
HCL_GROUP = """group "group-%d" {
  task "task" {
    driver = "raw_exec"
    config { command = "/bin/true" }
  }
}
"""


def most_tasks(_: Turn) -> Json:
    task = {"Driver": "raw_exec", "Config": {"command": "a"}}
    tasks = [task | {"Name": f"t{number}"} for number in range(100)]
    return job("any", many_groups(Tasks=tasks, EphemeralDisk={"SizeMB": 20_000}))


def most_actions(_: Turn) -> Json:
    text = "{{1}}" * (NEARLY_A_BODY // 5)
    return job("any", [group(task={"Templates": [{"DestPath": "local/a", "EmbeddedTmpl": text}]})])


def long_hcl(_: Turn) -> Json:
    groups = "".join(HCL_GROUP % number for number in range(1000))
    padding = json.dumps("x" * 6 * MEGABYTE)
    return {"JobHCL": f'job "any" {{\nmeta {{ a = {padding} }}\n{groups}}}', "Canonicalize": True}


SCENES = [Scene("bodies", [
    Case("7.5 MB of empty groups", "PUT /v1/validate/job", body=EMPTY_GROUPS),
    Case("7.5 MB of empty groups", "PUT /v1/jobs", body=EMPTY_GROUPS),
    Case("7.5 MB of empty tasks", "PUT /v1/job/*/plan", "any", body=EMPTY_TASKS),
    Case("7.5 MB of empty templates", "PUT /v1/validate/job", body=EMPTY_TEMPLATES, status=200),
    Case("7.5 MB of empty constraints", "PUT /v1/validate/job", body=EMPTY_CONSTRAINTS, status=200),
    Case("7.5 MB that no handler reads", "PUT /v1/search", body=UNREAD),
    Case("7.5 MB of meta", "PUT /v1/validate/job",
         body=lambda _: job("any", Meta=pairs(NEARLY_A_BODY))),
    Case("7.5 MB of template actions", "PUT /v1/validate/job", body=most_actions),
    Case("1,000 groups of 100 tasks", "PUT /v1/validate/job", body=most_tasks),
    Case("100 patterns that are costly to compile", "PUT /v1/validate/job",
         body=job("any", Constraints=regexps(100, lambda number: rf"\pL{{200}}|{number}"))),
    Case("100 crons that are seldom due", "PUT /v1/job/*/plan", "any",
         body=job("any", Type="batch", Periodic={
             "Specs": [f"{n % 60} {n // 60} 29 2 *" for n in range(100)]})),
    Case("1,000 groups and a long text", "PUT /v1/jobs/parse", body=long_hcl),
])]
