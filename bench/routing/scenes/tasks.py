"""A real task on the server's own node, which shares the server's thread."""

import json

from agent import DATACENTER
from routing.case import Case, Scene, Turn
from routing.client import WEBSOCKET
from routing.inputs import MEGABYTE, NEARLY_A_SMALL_BODY, alloc_of, group, job, pairs, purge
from routing.stage import REAL_POOL, Stage

FILES = 50_000
FILE_SIZE = 50 * MEGABYTE
SCRIPT = f"""cd "$NOMAD_ALLOC_DIR/data"
[ -e done ] || {{
  seq {FILES} | xargs touch
  yes | head -c {FILE_SIZE} | tee large
  touch done
}}
exec sleep 3600"""
FLOOD = ["/bin/sh", "-c", f"yes | head -c {FILE_SIZE}"]
TASK = {"Config": {"command": "/bin/sh", "args": ["-c", SCRIPT]},
        "Actions": [{"Name": "flood", "Command": FLOOD[0], "Args": FLOOD[1:]}],
        "LogConfig": {"MaxFiles": 10, "MaxFileSizeMB": 10}, "Resources": {"MemoryMB": 512}}
ALLOC = alloc_of("real")
LARGE = {"path": "alloc/data/large"}
# A lower level would show the probe's own requests, and so never fall silent.
LOG = {"log_level": "info", "log_json": "true"}


def has_written(stage: Stage) -> bool:
    return any(stage.testbed.agent.directory.glob("data/alloc/*/alloc/data/done"))


def has_ended(stage: Stage) -> bool:
    return stage.get("/v1/job/real/allocations")[0]["ClientStatus"] == "complete"


def change_meta(turn: Turn) -> dict[str, dict[str, str | None]]:
    """The second turn undoes the first."""
    return {"Meta": {key: None if turn.number else value
                     for key, value in pairs(NEARLY_A_SMALL_BODY // 2).items()}}


SCENES = [Scene("a real task", [
    Case("submit", "PUT /v1/jobs", until=has_written, prepares=True,
         body=job("real", [group(task=TASK, EphemeralDisk={"SizeMB": 300})],
                  Datacenters=[DATACENTER], NodePool=REAL_POOL)),
    Case("50,000 files", "GET /v1/client/fs/ls/*", ALLOC, query={"path": "alloc/data"}),
    Case("a winding path", "GET /v1/client/fs/stat/*", ALLOC,
         query={"path": "alloc/../" * 400 + "alloc"}),
    Case("50 MB", "GET /v1/client/fs/cat/*", ALLOC, query=LARGE),
    Case("50 MB", "GET /v1/client/fs/readat/*", ALLOC, query=LARGE | {"offset": 1}),
    Case("50 MB", "GET /v1/client/fs/stream/*", ALLOC, query=LARGE | {"follow": "false"}),
    Case("50 MB", "GET /v1/client/fs/logs/*", ALLOC, query={"task": "task", "type": "stdout"}),
    Case("50 MB", "GET /v1/client/allocation/*/exec", ALLOC, headers=WEBSOCKET, endless=True,
         query={"task": "task", "command": json.dumps(FLOOD)}),
    Case("50 MB", "GET /v1/job/*/action", "real", headers=WEBSOCKET, endless=True,
         query=lambda turn: {"allocID": ALLOC(turn), "task": "task", "action": "flood"}),
    Case("read", "GET /v1/client/allocation/*/stats", ALLOC),
    Case("read", "GET /v1/client/allocation/*/checks", ALLOC),
    Case("read", "GET /v1/client/stats"),
    Case("signal", "PUT /v1/client/allocation/*/signal", ALLOC, body={"Signal": "SIGCONT"}),
    Case("restart", "PUT /v1/client/allocation/*/restart", ALLOC, body={"AllTasks": True}),
    Case("stop", "DELETE /v1/job/*", "real", until=has_ended, prepares=True),
    Case("50,000 files", "GET /v1/client/allocation/*/snapshot", ALLOC),
    Case("50,000 files", "PUT /v1/client/allocation/*/gc", ALLOC),
    Case("once more", "GET /v1/client/allocation/*/gc", ALLOC, status=404),
    Case("all", "PUT /v1/client/gc"),
    Case("all", "GET /v1/client/gc"),
    purge("real"),
]), Scene("a real node", [
    Case("the most keys, set and unset", "PUT /v1/client/metadata", body=change_meta, times=2),
    Case("read", "GET /v1/client/metadata"),
    *(Case("as JSON", f"GET /v1/{path}", query=LOG, endless=True)
      for path in ("agent/monitor", "agent/monitor/leader", "client/monitor")),
])]
