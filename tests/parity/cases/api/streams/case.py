"""The event stream and the agent's log."""

import base64
import json
import select
from contextlib import closing
from urllib.parse import urlencode

from parity.harness import Cluster

from .. import jobs
from ..answers import Answers, without

CLUSTER = Cluster(alone=True)  # Both streams tell of the whole agent.


def subscribe(case, route, **query):
    connection = case.api.connect()
    connection.request("GET", f"{route}?{urlencode(query, doseq=True)}")
    return connection


def events(case, see):
    topics = "Job", "Evaluation", "Allocation", "Deployment", "Service"
    jobs.deploy(case, "served", "streamed")
    first = {}
    with closing(subscribe(case, "/v1/event/stream", topic=topics, index=1)) as connection:
        response = connection.getresponse()
        while len(first) < len(topics):
            for event in json.loads(response.readline()).get("Events", []):
                first.setdefault(event["Topic"], event)
    for topic, event in first.items():
        # Which change comes first is a matter of timing, and so is its Type.
        see.note(f"an event of {topic}", without("Type", "Key", "FilterKeys")(event) | {
            "Payload": list(event["Payload"]),
            "its key is the id": event["Key"] == event["Payload"][topic]["ID"],
            "it names the job": "streamed" in [event["Key"], *(event["FilterKeys"] or [])]})
    see.note("types", {topic: first[topic]["Type"] for topic in ("Job", "Service")})
    see.get("a bad topic", "/v1/event/stream", topic="a:b:c")


def first_piece(case, **query):
    """The start of the agent's log from now on, with the stream's type."""
    with closing(subscribe(case, "/v1/agent/monitor", log_level="debug", **query)) as connection:
        def speaks():
            case.api.set_eligible("one", False)
            case.api.set_eligible("one", True)
            return select.select([connection.sock], [], [], 0)[0]

        case.wait_until(speaks, "the stream's start")
        response = connection.getresponse()
        if response.status != 200:
            raise AssertionError(f"the monitor gave {response.status}")
        piece = b""
        while not piece.replace(b"{}", b"").strip():
            speaks()
            piece = response.read1(2**20)
        return response.headers.get_content_type(), piece.decode().lstrip("\n")


def monitor(case, see):
    kind, text = first_piece(case)
    frame, _ = json.JSONDecoder().raw_decode(text.replace("{}", ""))
    dated = base64.b64decode(frame["Data"])[:4].isdigit()
    see.note("a frame", frame | {"type": kind, "Data": {"begins with a year": dated}})
    kind, text = first_piece(case, plain="true", log_json="true")
    keys = {"@level", "@message", "@timestamp"} & json.loads(text.splitlines()[0]).keys()
    see.note("a plain line of JSON", [kind, sorted(keys)])
    see.get("a bad level", "/v1/agent/monitor", log_level="loud")
    see.get("two targets", "/v1/agent/monitor", node_id="a", server_id="b")
    see.get("no node", "/v1/agent/monitor", node_id=jobs.MISSING)


def run(case):
    see = Answers(case)
    events(case, see)
    monitor(case, see)
