"""An allocation's record, and what its node answers about it."""

import base64
import json

from parity.harness import shape

from .. import jobs
from ..answers import Answers, each, only, without
from ..sockets import execute

ID = "api-allocations"


def files(case, see, alloc):
    def read(name, verb, view=None, **query):
        see.get(name, f"/v1/client/fs/{verb}/{alloc['ID']}", view=view, **query)

    def frames(name, verb, **query):
        text = case.api.request("GET", f"/v1/client/fs/{verb}/{alloc['ID']}", **query).text
        frame, _ = json.JSONDecoder().raw_decode(text)
        see.note(name, frame | {"Data": base64.b64decode(frame["Data"]).decode()})

    read("ls", "ls", path="main/local")
    read("stat", "stat", path="main/local/file")
    read("cat", "cat", path="main/local/file")
    read("readat", "readat", path="main/local/file", offset=2, limit=3)
    for verb in "ls", "stat", "cat":
        read(f"{verb} of no file", verb, path="main/none")
    for stream in "stdout", "stderr":
        read(f"plain {stream}", "logs", task="main", type=stream, plain="true")
    read("a log's end", "logs", task="main", type="stdout", plain="true", origin="end", offset=2)
    read("a log of no task", "logs", task="none", type="stdout")
    read("a log of no type", "logs", task="main")
    frames("a log's frame", "logs", task="main", type="stdout")
    frames("a file's frame", "stream", path="main/local/file", offset=4, follow="false")


def record(case, see):
    alloc = jobs.deploy(case, "served", f"{ID}-served")
    route = f"/v1/allocation/{alloc['ID']}"
    see.get("allocation", route, view=without("Job", "Events", "Metrics"))
    see.get("its metrics", route, view=lambda a: bool(a["Metrics"].get("NodesEvaluated")))
    see.get("its job", route, view=lambda a: only("ID", "Version")(a["Job"]))
    see.get("its start", route, view=lambda a: [
        e for e in a["TaskStates"]["main"]["Events"] if e["Type"] == "Started"])
    see.get("its services", f"{route}/services", view=each("ServiceName"))
    listed = {"prefix": alloc["ID"], "view": lambda found: [
        {key: bool(stub.get(key)) for key in ("TaskStates", "AllocatedResources")}
        for stub in found]}
    see.get("list", "/v1/allocations", **listed)
    see.get("other parts", "/v1/allocations", resources="true", task_states="false", **listed)
    see.get("checks", f"/v1/client/allocation/{alloc['ID']}/checks", view=lambda found: [
        check | {key: shape(check[key]) for key in ("ID", "Timestamp")}
        for check in found.values()])
    case.api.stop(f"{ID}-served")


def run(case):
    see = Answers(case)
    record(case, see)
    alloc = jobs.deploy(case, "sleeper", ID)
    for log in "stdout", "stderr":
        case.wait_for_file(alloc, f"alloc/logs/main.{log}.0")
    case.wait_for_file(alloc, "main/local/file")
    files(case, see, alloc)

    tasks = f"/v1/client/allocation/{alloc['ID']}"
    see.note("exec", execute(case.api, alloc, "/bin/sh", "-c", "cat; exit 4", stdin=b"in"))
    see.put("signal", f"{tasks}/signal", {"Task": "main", "Signal": "SIGWINCH"})
    see.put("signal no task", f"{tasks}/signal", {"Task": "none", "Signal": "SIGWINCH"})
    see.put("restart", f"{tasks}/restart", {"TaskName": "main"})
    case.wait_for_file(alloc, "alloc/logs/main.stdout.0", "out\nout\n")
    see.put("restart no task", f"{tasks}/restart", {"TaskName": "none"})
    see.put("collect what runs", f"{tasks}/gc")
    see.put("stop", f"/v1/allocation/{alloc['ID']}/stop")
    case.wait_for_allocs(ID, "complete")
    (successor,) = jobs.wait_for_count(case, ID, 1)
    case.alias_id(successor["ID"], "successor")
    ends = only("DesiredStatus", "ClientStatus", "NextAllocation", "PreviousAllocation")
    see.get("stopped", f"/v1/allocation/{alloc['ID']}", view=ends)
    see.get("successor", f"/v1/allocation/{successor['ID']}", view=ends)
    see.put("stop no allocation", f"/v1/allocation/{jobs.MISSING}/stop")
    see.get("stats of no allocation", f"/v1/client/allocation/{jobs.MISSING}/stats")
    case.api.stop(ID)
