"""A task's actions."""

import copy

from .. import jobs
from ..answers import Answers
from ..sockets import converse

ID = "api-actions"
JOB = f"/v1/job/{ID}"


def actions(job):
    return job["TaskGroups"][0]["Tasks"][0]["Actions"]


def run(case):
    see, job = Answers(case), jobs.register(case, "acting", ID)
    (alloc,) = case.wait_for_allocs(ID, "running")
    see.get("stored", JOB, view=actions)
    see.get("list", f"{JOB}/actions")
    see.get("of no job", "/v1/job/api-none/actions")
    see.get("with no upgrade", f"{JOB}/action", action="greet", allocID=alloc["ID"], task="main")

    def act(name, stdin=b"", route=JOB, **query):
        query = {"action": name, "allocID": alloc["ID"], "task": "main", "group": "web"} | query
        return converse(case.api, f"{route}/action", stdin, **query)

    see.note("runs", {
        "greet": act("greet"), "literal": act("literal"), "copy": act("copy", b"input"),
        "no such action": act("none"), "no such task": act("greet", task="none"),
        "another job": act("greet", route="/v1/job/api-none")})

    def changed(**fields):
        other = copy.deepcopy(job)
        actions(other)[0].update(fields)
        return other

    def valid(**fields):
        reply = case.api.request("PUT", "/v1/validate/job", {"Job": changed(**fields)})
        return reply.status == 200 and not reply.json()["Error"]

    names = {"a space": "a b", "signs": "a_b-1.c", "nothing": "", "a repeat": "copy",
             "128 letters": "a" * 128, "129 letters": "a" * 129}
    see.note("valid names", {what: valid(Name=name) for what, name in names.items()})
    see.note("valid with no command", valid(Command=""))
    see.put("plan", f"{JOB}/plan", {"Job": changed(Command="/bin/bash"), "Diff": True},
            view=lambda plan: [plan["Diff"]["Type"], plan["Annotations"]])
    case.api.stop(ID)
