"""Scenarios with a fleet of fake nodes."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from statistics import mean
from time import monotonic, sleep

from agent import Agent, fresh_agent
from api import BenchmarkError, Json, job, wait_until
from fleet import DATACENTERS, start_fleet
from scenarios import (
    SETTLE_SECONDS, SLEEP, Figure, Scenario, Stopwatch, expect, latencies, wait_for_tasks)

PLACEMENT_LIMIT_SECONDS = 120
USUAL_GRACE = 'heartbeat_grace = "10s"\n'
sized_job = partial(job, command=SLEEP, datacenters=DATACENTERS, cpu=500, memory_mb=512)


def evenness(allocations: list[Json], nodes: list[Json]) -> Iterator[Figure]:
    datacenter_of = {node["ID"]: node["Datacenter"] for node in nodes}
    by_job = defaultdict(list)
    for allocation in allocations:
        by_job[allocation["JobID"]].append(allocation["NodeID"])
    gaps, crowds = [], []
    for hosts in by_job.values():
        shares = Counter(datacenter_of[host] for host in hosts)
        gaps.append(max(shares.values()) - min(shares[name] for name in DATACENTERS))
        crowds.append(max(Counter(hosts).values()))
    yield Figure("nodes used", len({a["NodeID"] for a in allocations}), "")
    yield Figure("a job's gap between datacenters, mean", mean(gaps), "")
    yield Figure("a job's most on one node, mean", mean(crowds), "")


def placement(
    binary: str, nodes: int, count: int, spread_over: str | None = None, jobs: int = 100
) -> Iterator[Figure]:
    """A run that hits the time limit reports its rate so far, and under 100% placed."""
    wanted, placed = jobs * count, 0

    def all_placed() -> bool:
        nonlocal placed
        totals = agent.api.allocation_totals()
        placed = totals["Starting"] + totals["Running"]
        return placed >= wanted

    bodies = [sized_job(f"placed-{n}", count=count, spread_over=spread_over) for n in range(jobs)]
    with fresh_agent(binary) as agent:
        agent.wait_for_node()
        start_fleet(agent, nodes)
        with Stopwatch(agent) as run:
            agent.api.register_all(bodies, connections=4)
            with suppress(TimeoutError):
                wait_until(all_placed, "full placement", PLACEMENT_LIMIT_SECONDS)
        pss = agent.pss_mib()
        allocations = [a for a in agent.api.get("/v1/allocations") if a["DesiredStatus"] == "run"]
        if not 0 < placed <= len(allocations) <= wanted:
            raise BenchmarkError(f"{wanted} wanted, {placed} summarised, {len(allocations)} listed")
        yield Figure("allocations placed", placed / run.wall, "/s")
        yield Figure(f"share of {wanted} placed", placed / wanted * 100, "%")
        yield Figure("wall time", run.wall, "s")
        yield Figure("server CPU", run.cpu, "s")
        yield Figure("server PSS", pss, "MiB")
        yield from evenness(allocations, agent.api.get("/v1/nodes"))


def summary_of(agent: Agent, job_id: str) -> Json:
    return agent.api.get(f"/v1/job/{job_id}/summary")["Summary"]["group"]


def big_job(binary: str, nodes: int = 5000, count: int = 50_000) -> Iterator[Figure]:
    """Small jobs are submitted one after another until all of the big one runs."""
    with fresh_agent(binary, USUAL_GRACE) as agent:
        agent.wait_for_node()
        start_fleet(agent, nodes)
        waits, placed_after = [], None
        begin = monotonic()
        agent.api.register(sized_job("big", count=count))
        while (summary := summary_of(agent, "big"))["Running"] < count:
            if placed_after is None and summary["Queued"] == 0:
                placed_after = monotonic() - begin
            if monotonic() - begin > PLACEMENT_LIMIT_SECONDS:
                raise TimeoutError(f"the big job stands at {summary}")
            asked = monotonic()
            agent.api.register(sized_job(f"small-{len(waits)}"))
            agent.api.watch(f"/v1/job/small-{len(waits)}/allocations", bool)
            waits.append(monotonic() - asked)
        running_after = monotonic() - begin
        yield Figure(f"{count} placed", placed_after or running_after, "s")
        yield Figure(f"{count} reported running", running_after, "s")
        yield from latencies("a small job placed meanwhile", waits)
        yield Figure("nodes that went down", nodes - agent.api.ready_nodes(DATACENTERS), "")


def endurance(binary: str, jobs: int = 100_000, wave: int = 1000) -> Iterator[Figure]:
    """Waves of short jobs, under ordinary collection with its ages cut to a second."""
    ages = ("job_gc_interval", "job_gc_threshold", "batch_eval_gc_threshold")

    def all_finished() -> bool:
        return all(stub["Status"] == "dead" for stub in agent.api.get("/v1/jobs"))

    with fresh_agent(binary, "".join(f'{age} = "1s"\n' for age in ages)) as agent:
        agent.wait_for_node()
        start_fleet(agent, 100, "-run-for", "1ms")
        with Stopwatch(agent) as run:
            for done in range(wave, jobs + 1, wave):
                bodies = [sized_job(f"short-{n}", kind="batch") for n in range(done - wave, done)]
                agent.api.register_all(bodies, connections=8)
                wait_until(all_finished, "end of the wave")
                expect("failed allocations", agent.api.allocation_totals()["Failed"], 0)
                if done in (jobs // 10, jobs // 2, jobs):
                    yield Figure(f"PSS after {done}", agent.pss_mib(), "MiB")
                    yield Figure(f"store after {done}", agent.store_mib(), "MiB")
        yield Figure("jobs", jobs / run.wall, "/s")


def drain(
    binary: str, nodes: int = 10_000, jobs: int = 100, count: int = 1000, drained: int = 500
) -> Iterator[Figure]:
    """The drained nodes are a seeded sample of all. Each job moves one allocation at a time."""
    def is_drained(node_id: str) -> bool:
        return not agent.api.get(f"/v1/node/{node_id}")["Drain"]

    bodies = [sized_job(f"moved-{n}", count=count, min_healthy_seconds=0) for n in range(jobs)]
    with fresh_agent(binary, USUAL_GRACE) as agent:
        agent.wait_for_node()
        start_fleet(agent, nodes)
        agent.api.register_all(bodies, connections=4)
        wait_for_tasks(agent, "Running", jobs * count)
        sleep(SETTLE_SECONDS)
        with Stopwatch(agent) as quiet:
            sleep(15)
        yield Figure("CPU of a quiet server", quiet.cpu / quiet.wall * 100, "% core")
        names = {node["Name"]: node["ID"] for node in agent.api.get("/v1/nodes")}
        chosen = [names[f"fake-{n}"] for n in random.Random(0).sample(range(nodes), drained)]
        with Stopwatch(agent) as run:
            for node_id in chosen:
                agent.api.request("PUT", f"/v1/node/{node_id}/drain", b'{"DrainSpec": {}}')
            for node_id in chosen:
                wait_until(partial(is_drained, node_id), "end of the drain")
            wait_for_tasks(agent, "Running", jobs * count)
        yield Figure(f"{drained} nodes drained", run.wall, "s")
        yield Figure("allocations moved", agent.api.allocation_totals()["Complete"], "")
        yield Figure("nodes that went down", nodes - agent.api.ready_nodes(DATACENTERS), "")


DATACENTER_NAME = "${node.datacenter}"
PLACEMENT: dict[str, Scenario] = {
    "placement-1k-binpack": partial(placement, nodes=1000, count=100),
    "placement-1k-spread": partial(placement, nodes=1000, count=100, spread_over=DATACENTER_NAME),
    "placement-5k-binpack": partial(placement, nodes=5000, count=300),
    "placement-5k-spread": partial(placement, nodes=5000, count=300, spread_over=DATACENTER_NAME),
}
# These need fake nodes that report on their work, which only Drover has.
LARGE_CLUSTERS: dict[str, Scenario] = {"big-job": big_job, "endurance": endurance, "drain": drain}
