"""The requests behind wander's pages."""

import json
from contextlib import closing

from parity.harness import shape

from .. import jobs
from ..answers import Answers, only
from ..sockets import execute

ID = "api-wander"


def run(case):
    see, alloc = Answers(case), jobs.deploy(case, "sleeper", ID)
    case.wait_for_file(alloc, "alloc/logs/main.stdout.0")
    see.get("jobs", "/v1/jobs", namespace="*", meta="true", prefix=ID, view=only(
        "ID", "Type", "Namespace", "Priority", "Status", "SubmitTime", "Meta"))
    see.get("tasks", f"/v1/job/{ID}/allocations", all="true", view=lambda found: [
        only("ID", "Name", "NodeID", "TaskGroup")(stub) | only("State", "StartedAt", "FinishedAt")(
            stub["TaskStates"]["main"]) for stub in found])
    see.get("limits", f"/v1/allocation/{alloc['ID']}", view=lambda found: only("CPU", "MemoryMB")(
        found["Resources"]))

    see.get("usage", f"/v1/client/allocation/{alloc['ID']}/stats", view=lambda stats: shape({
        "ticks": stats["ResourceUsage"]["CpuStats"]["TotalTicks"],
        "bytes": stats["ResourceUsage"]["MemoryStats"]["Usage"]}))

    def first(target, wanted):
        """The first object in a stream that has this key."""
        with closing(case.api.connect()) as connection:
            connection.request("GET", target)
            response, text = connection.getresponse(), ""
            while not text.replace("{}", "").strip().endswith("}") or wanted not in text:
                if not (piece := response.read1(2**20)):
                    raise AssertionError(f"{target} ended after {text}")
                text += piece.decode()
            return json.JSONDecoder().raw_decode("{" + text.lstrip("{}\n"))[0]

    see.note("a followed log", first(
        f"/v1/client/fs/logs/{alloc['ID']}?follow=true&offset=1000000&origin=end&task=main"
        "&type=stdout", "Data")["Data"])
    events = first(f"/v1/event/stream?index=1&topic=Job:{ID}", "Events")["Events"]
    see.note("a job's first event", only("Topic", "Type", "Key")(events[0]))
    see.note("a shell", execute(case.api, alloc, "/bin/sh", stdin=b"echo $RELEASE\n"))
    see.put("restart", f"/v1/client/allocation/{alloc['ID']}/restart", {"TaskName": ""})
    see.delete("stop", f"/v1/job/{ID}", purge="false")
