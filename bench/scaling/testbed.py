"""A server with a fleet in several zones, and the phases in which it is watched."""

import os
import re
import signal
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic, process_time, sleep
from typing import NoReturn

from agent import Agent, fresh_agent
from api import FAILURES, Api, Json
from cluster import USUAL_GRACE
from fleet import spawn_fleet
from processes import cpu_seconds, peak_memory_mib
from scaling.report import ZERO, Report, Target
from scaling.stalls import StallProbe

ZONES = ("z1", "z2", "z3", "z4", "z5")  # each is a datacenter, and a process
NODES = 10_000
# At its default, the zone brake would take over five hours to let go of a zone's work.
OPEN_BRAKE = "eviction { rate = 1000 }\n"
NODE_DOWN = re.compile(r'node "([^"]+)" \(\w+\): Node heartbeat missed')
POLL_SECONDS = 0.05
PROGRESS_LIMIT_SECONDS = 20
LONGEST_STALL_MS = Target(most=1000)
PEAK_MEMORY_MIB = Target(most=3 * 1024)


@dataclass(frozen=True)
class Run:
    binary: str
    size: float
    limit_seconds: float
    skipped: Collection[str]
    report: Report = field(default_factory=Report)

    def scaled(self, whole: int) -> int:
        return max(1, round(whole * self.size))


class OutOfTime(Exception):
    """Not a TimeoutError, so that code which retries on an OSError lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupts the main thread, whatever it waits for."""
    def interrupt(*_: object) -> NoReturn:
        raise OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def poll(condition: Callable[[], object]) -> None:
    """Requires: a time limit."""
    while not condition():
        sleep(POLL_SECONDS)


def in_background(work: Callable[[], None]) -> Future[None]:
    """Unlike an executor's, this thread never holds up the program's end."""
    def carry_out() -> None:
        try:
            future.set_result(work())
        except FAILURES as error:
            future.set_exception(error)

    future: Future[None] = Future()
    threading.Thread(target=carry_out, daemon=True).start()
    return future


@dataclass
class Phase:
    started_at: float = field(default_factory=monotonic)
    finished: bool = False

    def elapsed(self) -> float:
        return monotonic() - self.started_at


class Testbed:
    def __init__(self, run: Run, agent: Agent) -> None:
        self.run, self.report, self.agent = run, run.report, agent
        self.api = Api(agent.api.port, timeout=None)  # phases have the limits
        self.fleets: dict[str, int] = {}  # the pid of each living zone
        self.nodes_per_zone = run.scaled(NODES // len(ZONES))
        self.node_count = self.nodes_per_zone * len(ZONES)
        self.killed_nodes: set[str] = set()
        self._log_offset = 0
        self._called_down: set[str] = set()

    @cached_property
    def nodes(self) -> list[Json]:
        """As they were when first asked for."""
        return [node for node in self.agent.api.get("/v1/nodes") if node["Datacenter"] in ZONES]

    def nodes_called_down(self) -> set[str]:
        """The names of all that ever were. The log has them at no cost to the server."""
        with (self.agent.directory / "log").open("rb") as log:
            log.seek(self._log_offset)
            lines = log.read().rpartition(b"\n")[0]
        self._log_offset += len(lines)
        self._called_down.update(NODE_DOWN.findall(lines.decode(errors="replace")))
        return set(self._called_down)

    def join_fleet(self) -> bool:
        def joined() -> int:
            zones = self.api.get("/v1/zones")
            return sum(zone["Nodes"] for zone in zones if zone["Name"] in ZONES)

        with self.phase("join", lambda: f"{joined():,} nodes") as phase:
            for zone in ZONES:
                flags = ("-name", zone, "-meta", "rack=r{n}")
                self.fleets[zone] = spawn_fleet(self.agent, self.nodes_per_zone, [zone], *flags)
                # It stands for other machines, so it gets what the server leaves of the cores.
                os.setpriority(os.PRIO_PROCESS, self.fleets[zone], os.nice(0) + 10)
            poll(lambda: joined() == self.node_count)
            self.report.add(f"{self.node_count:,} nodes joined", phase.elapsed(), "s")
        return phase.finished

    def crash_and_restart(self, path: str, target: Target | None = None) -> float | None:
        """Returns the moment of the kill, once `path` is served again; None if it never is."""
        def serves() -> bool:
            if self.agent.process.poll() is not None:
                raise ChildProcessError("the agent exited")
            with suppress(*FAILURES):
                return bool(self.api.request("GET", path))
            return False

        killed_at = monotonic()
        self.agent.process.kill()
        self.api.close()
        self.agent.restart()
        self.report.begin("restart", f"server pid {self.agent.process.pid}")
        with self._within_limit(Phase(), lambda: "it does not serve") as phase:
            poll(serves)
            self.report.add("from kill -9 until it serves", monotonic() - killed_at, "s", target)
        return killed_at if phase.finished else None

    @contextmanager
    def phase(self, name: str, progress: Callable[[], str]) -> Iterator[Phase]:
        """Ends the block at the time limit, with `progress` as a miss. Reports what it cost."""
        def fleet_cpu() -> dict[int, float]:
            return {pid: cpu_seconds(pid) for pid in self.fleets.values()}

        report, server = self.report, self.agent.process.pid
        report.begin(name, f"server pid {server}")
        down_before = self.nodes_called_down()
        probe = StallProbe(self.api.port)
        self.agent.load_generators.add(probe.process.pid)
        server_before, fleet_before = cpu_seconds(server), fleet_cpu()
        own_before = process_time() + cpu_seconds(probe.process.pid)
        with self._within_limit(Phase(), progress) as phase:
            yield phase
        own = process_time() + cpu_seconds(probe.process.pid) - own_before
        report.add("server CPU", cpu_seconds(server) - server_before, "s")
        report.add("server peak memory", peak_memory_mib(server), "MiB", PEAK_MEMORY_MIB)
        if self.fleets:
            used = sum(now - fleet_before.get(pid, 0) for pid, now in fleet_cpu().items())
            report.add("fleet CPU", used, "s")
        report.add("this program's CPU", own, "s")
        report.add("longest stall", probe.finish() * 1000, "ms", LONGEST_STALL_MS)
        wronged = self.nodes_called_down() - down_before - self.killed_nodes
        report.add("healthy nodes called down", len(wronged), "", ZERO)

    @contextmanager
    def _within_limit(self, phase: Phase, progress: Callable[[], str]) -> Iterator[Phase]:
        try:
            with time_limit(self.run.limit_seconds):
                yield phase
            phase.finished = True
        except OutOfTime:
            reached = "the server does not say how far it is"
            with suppress(OutOfTime, *FAILURES), time_limit(PROGRESS_LIMIT_SECONDS):
                reached = progress()
            self.report.fail(f"finished within {self.run.limit_seconds:g} s", reached)


@contextmanager
def fresh_testbed(run: Run) -> Iterator[Testbed]:
    with fresh_agent(run.binary, USUAL_GRACE + OPEN_BRAKE) as agent:
        agent.wait_for_node()
        testbed = Testbed(run, agent)
        with closing(testbed.api):
            yield testbed
