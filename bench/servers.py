"""Scenarios with three servers on three etcd members, and one with many waiting readers."""

import base64
import json
import os
import resource
import selectors
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from statistics import median
from time import monotonic, sleep

from agent import Agent, free_ports, fresh_agent
from api import LOOPBACK, Api, BenchmarkError, wait_until
from cluster import USUAL_GRACE, sized_job
from fleet import DATACENTERS, start_fleet
from scenarios import SETTLE_SECONDS, Figure, Scenario, expect, wait_for_tasks

SIZE = 3


def start_etcd(agent: Agent, addresses: list[str]) -> None:
    peers = [f"http://{LOOPBACK}:{port}" for port in free_ports(SIZE)]
    members = ",".join(f"m{number}={peer}" for number, peer in enumerate(peers))
    for number, (address, peer) in enumerate(zip(addresses, peers)):
        subprocess.Popen(
            ["etcd", f"--name=m{number}", f"--data-dir={agent.directory}/etcd{number}",
             f"--listen-client-urls={address}", f"--advertise-client-urls={address}",
             f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}",
             f"--initial-cluster={members}"], stderr=subprocess.DEVNULL)


@dataclass
class Ensemble:
    servers: list[Agent]

    def leader(self) -> Agent:
        def known() -> list[Agent]:
            with suppress(OSError, BenchmarkError):
                if len(self.servers[0].api.get("/v1/status/peers")) == SIZE:
                    address = self.servers[0].api.get("/v1/status/leader")
                    return [each for each in self.servers if address.endswith(f":{each.rpc_port}")]
            return []

        wait_until(known, "leader")
        return known()[0]


@contextmanager
def on_etcd(binary: str) -> Iterator[Ensemble]:
    addresses = [f"http://{LOOPBACK}:{port}" for port in free_ports(SIZE)]
    with tempfile.NamedTemporaryFile(buffering=0) as key, ExitStack() as stack:
        key.write(base64.b64encode(os.urandom(32)))
        settings = f"""{USUAL_GRACE}
            variables_key_file = "{key.name}"
            etcd {{ endpoints = {json.dumps(addresses)} }}"""
        servers = [stack.enter_context(fresh_agent(binary, settings)) for _ in range(SIZE)]
        start_etcd(servers[0], addresses)
        yield Ensemble(servers)


def placement_rate(agent: Agent, nodes: int, jobs: int, count: int) -> float:
    def all_placed() -> bool:
        totals = agent.api.allocation_totals()
        return totals["Starting"] + totals["Running"] == jobs * count

    bodies = [sized_job(f"placed-{number}", count=count) for number in range(jobs)]
    agent.wait_for_node()
    start_fleet(agent, nodes)
    begin = monotonic()
    agent.api.register_all(bodies, connections=4)
    wait_until(all_placed, "full placement")
    return jobs * count / (monotonic() - begin)


def etcd_placement(binary: str, rounds: int = 3) -> Iterator[Figure]:
    rate = partial(placement_rate, nodes=5000, jobs=100, count=300)
    alone, shared = [], []
    for _ in range(rounds):
        with fresh_agent(binary, USUAL_GRACE) as agent:
            alone.append(rate(agent))
        with on_etcd(binary) as ensemble:
            shared.append(rate(ensemble.leader()))
    yield Figure("placed on SQLite, median", median(alone), "/s")
    yield Figure("placed on etcd, median", median(shared), "/s")
    yield Figure("etcd's share of SQLite's rate", median(shared) / median(alone) * 100, "%")


def write_succeeds(api: Api) -> bool:
    with suppress(OSError, HTTPException, BenchmarkError):
        return bool(api.request("PUT", "/v1/var/probe", b'{"Items": {"a": "b"}}'))
    return False


def failover(binary: str, nodes: int = 5000, rounds: int = 5) -> Iterator[Figure]:
    jobs, count, outages = 100, 1000, []
    with on_etcd(binary) as ensemble:
        placement_rate(ensemble.leader(), nodes, jobs, count)
        wait_for_tasks(ensemble.leader(), "Running", jobs * count)
        for _ in range(rounds):
            sleep(SETTLE_SECONDS)
            leader = ensemble.leader()
            survivor = next(each for each in ensemble.servers if each is not leader)
            leader.process.kill()
            killed = monotonic()
            wait_until(partial(write_succeeds, survivor.api), "write")
            outages.append(monotonic() - killed)
            sleep(25)  # Past the time at which a node that had not found the leader would be down.
            leader.restart()
        api = ensemble.leader().api
        yield Figure("from kill -9 to a write, median", median(outages), "s")
        yield Figure("from kill -9 to a write, worst", max(outages), "s")
        fakes = [node["ID"] for node in api.get("/v1/nodes") if node["Datacenter"] in DATACENTERS]
        events = (api.get(f"/v1/node/{node_id}")["Events"] for node_id in fakes)
        yield Figure("nodes that went down", sum("missed" in str(each) for each in events), "")
        expect("ready nodes", api.ready_nodes(DATACENTERS), nodes)
        expect("allocations", sum(api.allocation_totals().values()), jobs * count)
        expect("running", api.allocation_totals()["Running"], jobs * count)


def blocking_queries(binary: str, count: int = 10_000) -> Iterator[Figure]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    unlimited = "limits {\n http_max_conns_per_client = 20000\n}"
    with fresh_agent(binary, extra=unlimited) as agent, ExitStack() as stack:
        agent.wait_for_node()
        agent.api.register(sized_job("old", count=0))  # Nomad does not wait on an empty list.
        sleep(SETTLE_SECONDS)
        agent.api.get("/v1/jobs")
        request = f"GET /v1/jobs?index={agent.api.index} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n"
        before = agent.pss_mib()
        waiting = stack.enter_context(closing(selectors.DefaultSelector()))
        for _ in range(count):
            reader = stack.enter_context(socket.create_connection((LOOPBACK, agent.api.port)))
            reader.sendall(request.encode())
            waiting.register(reader, selectors.EVENT_READ)
        sleep(SETTLE_SECONDS)
        expect("early answers", len(waiting.select(0)), 0)
        yield Figure(f"memory for {count} open queries", agent.pss_mib() - before, "MiB")
        begin = monotonic()
        agent.api.register(sized_job("news"))
        while waiting.get_map():
            if not (answered := waiting.select(60)):
                raise TimeoutError(f"{len(waiting.get_map())} queries have no answer")
            for key, _ in answered:
                if not os.read(key.fd, 100).startswith(b"HTTP/1.1 200"):
                    raise BenchmarkError("a query was refused")
                waiting.unregister(key.fd)
        yield Figure("all answered after one change", (monotonic() - begin) * 1000, "ms")


READERS: dict[str, Scenario] = {"blocking-queries": blocking_queries}
ON_ETCD: dict[str, Scenario] = {"etcd-placement": etcd_placement, "etcd-failover": failover}
