"""The phase in which a workload is placed, and the small jobs that are timed meanwhile."""

import random
import threading
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from time import monotonic

from api import Api
from processes import peak_memory_mib
from scaling.report import Report, Target
from scaling.testbed import Testbed, in_background
from scaling.workload import Workload, all_placed, service
from scenarios import latencies

SMALL_JOB_P99_MS = Target(most=50)


class SmallJobs:
    """Submitted one at a time, a few times a second. They alone have deployments."""

    def __init__(self, port: int) -> None:
        self.ids: list[str] = []
        self._port = port
        self._waits: list[float] = []
        self._asked_at: float | None = None
        self._stopping = threading.Event()

    def start(self) -> None:
        self._work = in_background(self._submit)

    def stop(self) -> None:
        self._stopping.set()

    def wait(self) -> None:
        self._work.result()

    def report(self, report: Report) -> None:
        asked_at = self._asked_at  # of one that the time limit has overtaken
        waits = self._waits + ([monotonic() - asked_at] if asked_at else [])
        median, p99 = latencies("a small job placed meanwhile", waits)
        report.add(median.name, median.value, median.unit)
        report.add(p99.name, p99.value, p99.unit, SMALL_JOB_P99_MS)
        report.add("small jobs timed", len(waits))

    def _submit(self) -> None:
        pauses = random.Random(0)  # keeps requests out of step with the server's commits
        with closing(Api(self._port, timeout=None)) as api:
            while not self.ids or not self._stopping.wait(pauses.uniform(0.1, 0.2)):
                self.ids.append(job_id := f"small-{len(self.ids)}")
                body = service(job_id, group_keys={"Update": {"MaxParallel": 1}})
                self._asked_at = asked_at = monotonic()
                api.register(body)
                api.watch(f"/v1/job/{job_id}/allocations", bool, timeout=float("inf"))
                self._waits.append(monotonic() - asked_at)
                self._asked_at = None


@dataclass(frozen=True)
class Cost:
    allocations: int
    placed_seconds: float
    running_seconds: float
    memory_mib: float


def place(
    testbed: Testbed,
    workload: Workload,
    name: str = "place",
    *,
    target: Target | None = None,
    connections: int = 16,
    small_jobs: SmallJobs | None = None,
) -> Cost | None:
    """None if the time ran out."""
    report, api, wanted = testbed.report, testbed.api, workload.wanted
    with testbed.phase(name, partial(workload.progress, api)) as phase:
        if small_jobs:
            small_jobs.start()
        for goal in workload.place(api, connections):
            if goal is all_placed:
                placed = phase.elapsed()
                if small_jobs:
                    small_jobs.stop()
                report.add(f"{wanted:,} placed", placed, "s", target)
                report.add("placements", wanted / placed, "/s")
        running = phase.elapsed()
        report.add(f"{wanted:,} reported running", running, "s")
        if small_jobs:
            small_jobs.wait()
    if small_jobs:
        small_jobs.stop()
        small_jobs.report(report)
    report.add("store", testbed.agent.store_mib(), "MiB")
    report.add("fleet peak memory", sum(map(peak_memory_mib, testbed.fleets.values())), "MiB")
    memory = peak_memory_mib(testbed.agent.process.pid)
    return Cost(wanted, placed, running, memory) if phase.finished else None
