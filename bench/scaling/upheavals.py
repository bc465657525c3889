"""What befalls a full cluster: a restart, the loss of a zone, a drain, and the end of all work."""

import os
import random
import signal
from collections.abc import Sequence
from functools import partial
from time import monotonic

from api import Json
from scaling.bulk import Request, answers, send_all
from scaling.report import ZERO, Target
from scaling.testbed import ZONES, Testbed, poll
from scaling.workload import Workload, all_ended, all_running

SERVES_SECONDS = Target(most=15)
SOME = Target(least=1)
SAMPLED_JOBS = 5
# Only the node itself says this, so the answer proves that it has a session.
FROM_A_FAKE_NODE = b"a fleet's node has no files"


def runs_in_sample(testbed: Testbed, workload: Workload) -> set[tuple[str, str, int]]:
    def run_of(allocation: Json) -> tuple[str, str, int]:
        task = (allocation["TaskStates"] or {}).get("task", {})
        return allocation["ID"], task.get("StartedAt"), task.get("Restarts")

    jobs = workload.ids[::max(1, len(workload.ids) // SAMPLED_JOBS)]
    lists = (testbed.agent.api.get(f"/v1/job/{job_id}/allocations") for job_id in jobs)
    return {run_of(allocation) for allocations in lists for allocation in allocations}


def restart(testbed: Testbed, workload: Workload) -> bool:
    """False if the server did not come back."""
    def open_files() -> int:
        return len(os.listdir(f"/proc/{testbed.agent.process.pid}/fd"))

    def all_answered() -> bool:
        asked = answers(testbed.api.port, unheard, connections=64)
        unheard[:] = [answer.request for answer in asked if FROM_A_FAKE_NODE not in answer.body]
        return not unheard

    def progress() -> str:
        return f"{open_files():,} open files; {len(unheard):,} nodes have not answered"

    report = testbed.report
    unheard = [Request("GET", f"/v1/client/stats?node_id={node['ID']}") for node in testbed.nodes]
    runs = runs_in_sample(testbed, workload)
    down_before = testbed.nodes_called_down()
    killed_at = testbed.crash_and_restart(f"/v1/job/{workload.ids[-1]}/summary", SERVES_SECONDS)
    if killed_at is None:
        return False
    with testbed.phase("reconnect", progress):
        poll(lambda: open_files() >= testbed.node_count)  # far cheaper than asking the nodes
        poll(all_answered)
        report.add("from kill -9 until every node has answered", monotonic() - killed_at, "s")
        report.add("nodes lost", len(testbed.nodes_called_down() - down_before), "", ZERO)
        totals = workload.totals(testbed.api)
        disturbed = max(totals.total() - totals["Running"], workload.wanted - totals["Running"])
        report.add("allocations replaced or not running", disturbed, "", ZERO)
        changed = len(runs - runs_in_sample(testbed, workload))
        report.add(f"tasks restarted, of a sample of {len(runs):,}", changed, "", ZERO)
    return True


def lose_zone(testbed: Testbed, workload: Workload) -> None:
    def progress() -> str:
        down = len(testbed.nodes_called_down() & testbed.killed_nodes)
        return f"{down:,} nodes down; {workload.progress(api)}"

    report, api, zone = testbed.report, testbed.api, ZONES[0]
    testbed.killed_nodes = {node["Name"] for node in testbed.nodes if node["Datacenter"] == zone}
    with testbed.phase("zone", progress) as phase:
        os.kill(testbed.fleets.pop(zone), signal.SIGKILL)
        # This also shows that a healthy node which was called down would be noticed.
        poll(lambda: testbed.nodes_called_down() >= testbed.killed_nodes)
        report.add(f"{len(testbed.killed_nodes):,} silent nodes called down", phase.elapsed(), "s")
        workload.wait_for(api, all_running)
        report.add("all running again", phase.elapsed(), "s")
        report.add("allocations replaced", workload.totals(api)["Lost"], "", SOME)


def drain(testbed: Testbed, workload: Workload) -> None:
    """The nodes are a seeded sample of the living. Each job moves one allocation at a time."""
    report, api = testbed.report, testbed.api
    living = sorted((node["Name"], node["ID"]) for node in testbed.nodes
                    if node["Name"] not in testbed.killed_nodes)
    chosen = random.Random(0).sample(living, max(1, testbed.node_count // 10))
    paths = [f"/v1/node/{node_id}" for _, node_id in chosen]
    with testbed.phase("drain", partial(workload.progress, api)) as phase:
        send_all(api.port, [Request("PUT", f"{path}/drain", b'{"DrainSpec":{}}') for path in paths])
        for path in paths:
            poll(lambda: api.get(path)["LastDrain"]["Status"] == "complete")
        workload.wait_for(api, all_running)
        report.add(f"{len(paths):,} nodes drained, and all running", phase.elapsed(), "s")
        report.add("allocations moved", workload.totals(api)["Complete"], "", SOME)


def collect(testbed: Testbed, workload: Workload, other_jobs: Sequence[str]) -> None:
    def sweep_leaves_nothing() -> bool:
        api.request("PUT", "/v1/system/gc")
        tables = ("jobs", "deployments", "evaluations", "allocations")
        return not any(api.get(f"/v1/{table}?per_page=1") for table in tables)

    report, api = testbed.report, testbed.api
    with testbed.phase("stop", partial(workload.progress, api)) as phase:
        jobs = [*other_jobs, *workload.ids]
        send_all(api.port, [Request("DELETE", f"/v1/job/{job_id}") for job_id in jobs])
        workload.wait_for(api, all_ended)
        report.add("all stopped", phase.elapsed(), "s")
    with testbed.phase("collect", partial(workload.progress, api)) as phase:
        poll(sweep_leaves_nothing)
        report.add("all collected", phase.elapsed(), "s")
        report.add("store", testbed.agent.store_mib(), "MiB")
