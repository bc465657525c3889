"""A thousand real processes on one node: their start, a crash of their agent, and their stop."""

import json
from functools import partial
from pathlib import Path
from time import monotonic

from agent import DATACENTER
from api import job
from scaling.bulk import Request, send_all
from scaling.report import ZERO, Target
from scaling.testbed import Run, Testbed, fresh_testbed, poll
from scaling.workload import Workload, all_ended, all_running
from scenarios import SLEEP

TASKS = 1000
TASK_NAME = Path(SLEEP[0]).name


def task_pids(testbed: Testbed) -> set[int]:
    return {process.pid for process in testbed.agent.tree() if process.name == TASK_NAME}


def cgroups_of(pids: set[int]) -> set[Path]:
    """Less the one that they have from this program, if the agent can make none."""
    def cgroup(pid: int | str) -> str:
        return Path(f"/proc/{pid}/cgroup").read_text().partition("0::/")[2].strip()

    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    roots = [Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"][:1]
    return {root / name for root in roots for name in set(map(cgroup, pids)) - {cgroup("self")}}


def report_memory(testbed: Testbed) -> None:
    pss = sum(process.pss_mib() for process in testbed.agent.tree() if process.name != TASK_NAME)
    testbed.report.add("PSS of the agent and its shims", pss, "MiB")


def adopt(testbed: Testbed, workload: Workload, pids: set[int]) -> bool:
    """A task counts as adopted once a signal that is sent through the new agent has paused it."""
    def signal_all(name: str) -> None:
        paths = (f"/v1/client/allocation/{allocation['ID']}/signal" for allocation in before)
        body = json.dumps({"Signal": name}).encode()
        send_all(testbed.api.port, [Request("PUT", path, body) for path in paths])

    def unpaused() -> set[int]:
        return pids - {process.pid for process in testbed.agent.tree() if process.state == "T"}

    report, listing = testbed.report, f"/v1/job/{workload.ids[0]}/allocations"
    before = testbed.agent.api.get(listing)
    if (killed_at := testbed.crash_and_restart(f"/v1/job/{workload.ids[0]}/summary")) is None:
        return False
    with testbed.phase("adopt", lambda: f"{len(unpaused()):,} tasks are not adopted"):
        signal_all("SIGSTOP")
        poll(lambda: not unpaused())
        report.add("from kill -9 until all have obeyed a signal", monotonic() - killed_at, "s")
        signal_all("SIGCONT")
        report.add("pids that came or went", len(pids ^ task_pids(testbed)), "", ZERO)
        after = testbed.api.get(listing)
        restarts = sum(allocation["TaskStates"]["task"]["Restarts"] for allocation in after)
        report.add("restarts and replacements", restarts + len(after) - len(before), "", ZERO)
        report_memory(testbed)
    return True


def stop(testbed: Testbed, workload: Workload, cgroups: set[Path]) -> None:
    def leftovers() -> tuple[int, int]:
        return len(testbed.agent.tree()) - 1, sum(map(Path.exists, cgroups))

    def progress() -> str:
        return "{}; {} processes, {} cgroups".format(workload.progress(api), *leftovers())

    report, api = testbed.report, testbed.api
    with testbed.phase("stop", progress) as phase:
        api.stop(workload.ids[0])
        workload.wait_for(api, all_ended)
        report.add("all reported stopped", phase.elapsed(), "s")
        report.add("tasks that outlived that report", len(task_pids(testbed)), "", ZERO)
        poll(lambda: not any(leftovers()))
        report.add(f"no shim, and none of {len(cgroups):,} cgroups, left", phase.elapsed(), "s")


def real_tasks(run: Run) -> None:
    report, tasks = run.report, run.scaled(TASKS)
    workload = Workload(
        "real", 1, tasks, lambda job_id, _: job(job_id, SLEEP, [DATACENTER], count=tasks))
    with fresh_testbed(run) as testbed:
        with testbed.phase("start", partial(workload.progress, testbed.api)) as phase:
            for goal in workload.place(testbed.api, connections=1):
                if goal is all_running:
                    report.add(f"{tasks:,} reported running", phase.elapsed(), "s")
            pids = task_pids(testbed)
            report.add("processes found", len(pids), "", Target(tasks, tasks))
            cgroups = cgroups_of(pids)
            report_memory(testbed)
        if phase.finished and adopt(testbed, workload, pids):
            stop(testbed, workload, cgroups)
