"""A gang of 10,000 members on 2,500 fake nodes, which it fills: its placement, and its stop.

The server's own stamps tell when a step began, and leave out its length and its commit. So each
figure ends when a durable read first shows the result. Reading 10,000 allocations would disturb
what is measured, so meanwhile only the index of the allocations' table is followed, by a blocking
query with a tiny answer, and the arrival of each new index is noted. When all is quiet, the event
stream is replayed to learn which index placed the last member, and which ordered the last stop.

Placement is timed from just before the PUT. The verdict comes of stopping the first member,
which fails its Job. The stop is timed from the set's completionTime, the beginning of the step that
gave the verdict, and so includes that step. The nodes start and end their members all the while.
"""

import json
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from http.client import HTTPConnection
from time import time

from agent import Agent, fresh_agent
from api import LOOPBACK, BenchmarkError, Json, wait_until
from fleet import CPU_MHZ, start_fleet
from scenarios import Figure, Scenario, expect

NODES = 2500
MEMBERS_PER_NODE = 4
MEMBERS = NODES * MEMBERS_PER_NODE
SET = "/v1/jobset/gang"
KEEP_ALL_EVENTS = "event_buffer_size = 150000\n"


def replicated_job(name: str, replicas: int, pods: int) -> Json:
    requests = {"cpu": f"{CPU_MHZ // MEMBERS_PER_NODE}m", "memory": "1Gi"}
    container = {"name": "main", "image": "trainer", "resources": {"requests": requests}}
    # The agent's own node is real. It must get no member, and must not join the cluster network.
    pod = {"restartPolicy": "Never", "nodeSelector": {"fake": "yes"}, "hostNetwork": True,
           "containers": [container]}
    spec = {"parallelism": pods, "completions": pods, "backoffLimit": 0, "template": {"spec": pod}}
    return {"name": name, "replicas": replicas, "template": {"spec": spec}}


def manifest(jobs: list[Json]) -> bytes:
    return json.dumps({
        "apiVersion": "jobset.x-k8s.io/v1alpha2",
        "kind": "JobSet",
        "metadata": {"name": "gang", "annotations": {"drover.io/gang": "true"}},
        "spec": {"coordinator": {"replicatedJob": jobs[0]["name"]}, "replicatedJobs": jobs},
    }).encode()


class Timeline:
    """When each index of the allocations' table was seen, until it stood still for two seconds."""

    def __init__(self, agent: Agent, idle_node: str) -> None:
        self._arrivals: list[tuple[int, float]] = []
        seen = 0
        with closing(HTTPConnection(LOOPBACK, agent.api.port, timeout=120)) as connection:
            while True:
                connection.request("GET", f"/v1/node/{idle_node}/allocations?index={seen}&wait=2s")
                response = connection.getresponse()
                response.read()
                index = int(response.getheader("X-Nomad-Index", "0"))
                if index <= seen:
                    return
                self._arrivals.append((index, time()))
                seen = index

    def arrival_of(self, wanted: int) -> float:
        for index, arrival in self._arrivals:
            if index >= wanted:
                return arrival
        raise BenchmarkError(f"the server fell quiet before index {wanted}")


def index_when_all_are(agent: Agent, desired: str, since: int) -> int:
    """The first index by which every member has had this DesiredStatus."""
    members: set[str] = set()
    with closing(HTTPConnection(LOOPBACK, agent.api.port, timeout=20)) as connection:
        connection.request("GET", f"/v1/event/stream?topic=Allocation&index={since}")
        for line in connection.getresponse():
            batch = json.loads(line)
            members.update(
                event["Key"] for event in batch.get("Events", [])
                if event["Payload"]["Allocation"]["DesiredStatus"] == desired)
            if len(members) == MEMBERS:
                return batch["Index"]
    raise BenchmarkError(f"only {len(members)} members were told to {desired}")


def gang(binary: str, jobs: list[Json]) -> Iterator[Figure]:
    body = manifest(jobs)
    with fresh_agent(binary, KEEP_ALL_EVENTS) as agent:
        api = agent.api
        agent.wait_for_node()
        (own_node,) = api.get("/v1/nodes")
        start_fleet(agent, NODES, "-meta", "fake=yes")

        submitted = time()
        api.request("PUT", "/v1/jobsets", body)
        timeline = Timeline(agent, own_node["ID"])
        placed = index_when_all_are(agent, "run", since=1)
        yield Figure(f"{MEMBERS} placed", (timeline.arrival_of(placed) - submitted) * 1000, "ms")

        wait_until(lambda: api.allocation_totals()["Running"] == MEMBERS, "running members")
        members = api.get(f"{SET}/allocations")
        expect("nodes used", len({member["NodeID"] for member in members}), NODES)
        leader = next(member for member in members if member["JobSet"]["Rank"] == 0)

        api.request("PUT", f"/v1/allocation/{leader['ID']}/stop")
        timeline = Timeline(agent, own_node["ID"])
        stopped = index_when_all_are(agent, "stop", since=max(m["ModifyIndex"] for m in members))
        status = api.get(SET)["status"]
        expect("members left", status["activeMembers"], 0)
        verdict = datetime.fromisoformat(status["completionTime"]).timestamp()
        yield Figure(
            "all ordered to stop, from the verdict",
            (timeline.arrival_of(stopped) - verdict) * 1000, "ms")


GANGS: dict[str, Scenario] = {
    "gang-2-jobs": partial(
        gang, jobs=[replicated_job("leader", 1, 1), replicated_job("workers", 1, MEMBERS - 1)]),
    "gang-2500-jobs": partial(gang, jobs=[replicated_job("workers", NODES, MEMBERS_PER_NODE)]),
}
