"""The cluster that the cases are played on."""

import json
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep

from agent import fresh_agent
from api import BenchmarkError, Json
from fleet import spawn_fleet
from processes import cpu_seconds
from routing.client import Client
from routing.probe import Probe
from scaling.bulk import Answer, Request
from scaling.report import Report, Row
from scaling.testbed import NODES, OPEN_BRAKE, Run, Testbed, time_limit
from scaling.workload import Workload, service

SECRET = "0b0b0b0b-0b0b-4b0b-8b0b-0b0b0b0b0b0b"
REAL_POOL = "real"  # keeps all other work off the agent's own node
CONFIG = f'acl {{ enabled = true }}\nclient {{ node_pool = "{REAL_POOL}" }}\n'
LONE = "lone"  # a datacenter of one fake node, which starts empty
# The testbed sends no token.
ANONYMOUS = 'namespace "*" { policy = "write" }\nnode { policy = "read" }\n'
JOIN_TOKEN = "DROVER_CLIENT_INTRO_TOKEN"
BUILD_LIMIT_SECONDS = 600
LARGEST_COUNT = 100_000
SMALL_COUNT = 100
BIG = "big-000000"
WEB = {"Services": [{"Name": "web", "Provider": "nomad", "Tags": ["a", "b"]}]}
QUIET_SAMPLES = 10
QUIET_SAMPLE_SECONDS = 0.01
QUIET_SHARE_OF_A_CORE = 0.4


@dataclass(frozen=True)
class Settings:
    binary: str
    nodes: int
    allocations: int
    cap_bytes: int
    limit_seconds: float

    @property
    def big_count(self) -> int:
        return min(self.allocations // 2, LARGEST_COUNT)

    @property
    def largest_count(self) -> int:
        """For a job that is only planned."""
        return min(self.allocations, LARGEST_COUNT)


class SilentReport(Report):
    def begin(self, phase: str, remark: str) -> None:
        pass

    def _keep(self, row: Row) -> None:
        pass


def is_runnable(pid: int) -> bool:
    threads = Path(f"/proc/{pid}/task").glob("*/stat")
    try:
        return any(each.read_text().rpartition(") ")[2][0] in "RD" for each in threads)
    except (FileNotFoundError, ProcessLookupError):  # a thread has just ended
        return True


class Stage:
    def __init__(self, settings: Settings, testbed: Testbed) -> None:
        self.settings, self.testbed = settings, testbed
        self.port, self.pid = testbed.api.port, testbed.agent.process.pid
        self.probe = Probe(self.port, self.pid)
        self.answers: dict[str, bytes] = {}  # that later cases need, by the name of the case

    def call(self, method: str, path: str, body: Json = None) -> bytes:
        request = Request(method, path, b"" if body is None else json.dumps(body).encode())
        with closing(Client(self.port, SECRET)) as client:
            client.ask(request)
            reply = client.hear(kept_size=sys.maxsize)
        Answer(request, reply.status, reply.start).require_success()
        return reply.start

    def get(self, path: str) -> Json:
        return json.loads(self.call("GET", path))

    def index(self) -> str:
        """That of the latest change to an allocation."""
        self.testbed.api.get("/v1/allocations?prefix=00000000-0000&per_page=1")
        return self.testbed.api.index

    def server_lives(self) -> bool:
        return self.testbed.agent.process.poll() is None

    def all_nodes_connected(self) -> bool:
        """Going by the server's open files, which costs it nothing."""
        return len(os.listdir(f"/proc/{self.pid}/fd")) > self.testbed.node_count

    def settle(self, seconds: float) -> bool:
        """Waits for the passes that a request has caused. False if they outlast `seconds`."""
        deadline = monotonic() + seconds
        while not self._is_quiet():
            if monotonic() > deadline:
                return False
        return True

    def _is_quiet(self) -> bool:
        """On a busy machine little CPU is no sign of rest, so each process must also sleep."""
        pids = [self.pid, *self.testbed.fleets.values()]
        index, start, cpu_before = self.index(), monotonic(), sum(map(cpu_seconds, pids))
        busy = pids
        for _ in range(QUIET_SAMPLES):
            sleep(QUIET_SAMPLE_SECONDS)
            busy = list(filter(is_runnable, busy))
        share = (sum(map(cpu_seconds, pids)) - cpu_before) / (monotonic() - start)
        return not busy and share < QUIET_SHARE_OF_A_CORE and self.index() == index

    def populate(self) -> None:
        self.call("PUT", "/v1/acl/bootstrap", {"BootstrapSecret": SECRET})
        self.call("PUT", "/v1/acl/policy/anonymous", {"Name": "anonymous", "Rules": ANONYMOUS})
        self.testbed.agent.wait_for_node()
        token = self.call("PUT", "/v1/acl/identity/client-introduction-token", {"TTL": "1h"})
        os.environ[JOIN_TOKEN] = json.loads(token)["JWT"]
        self.testbed.fleets[LONE] = spawn_fleet(self.testbed.agent, 1, [LONE], "-name", LONE)
        if not self.testbed.join_fleet():
            raise BenchmarkError("the fake nodes did not join")
        del os.environ[JOIN_TOKEN]
        # The fleet is capped too, or a costly job could take the machine's memory there.
        for pid in (self.pid, *self.testbed.fleets.values()):
            resource.prlimit(pid, resource.RLIMIT_DATA, (self.settings.cap_bytes,) * 2)
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
        count = self.settings.big_count
        big = Workload("big", 1, count, lambda name, _: service(name, count=count, group_keys=WEB))
        small = Workload("small", (self.settings.allocations - count) // SMALL_COUNT, SMALL_COUNT)
        with time_limit(BUILD_LIMIT_SECONDS):
            for workload in (big, small):
                list(workload.place(self.testbed.api))
            self.settle(self.settings.limit_seconds)


@contextmanager
def fresh_stage(settings: Settings) -> Iterator[Stage]:
    """The heartbeat grace is long, so that one case's stall does not spoil the next's cluster."""
    run = Run(settings.binary, settings.nodes / NODES, BUILD_LIMIT_SECONDS, (), SilentReport())
    with fresh_agent(settings.binary, OPEN_BRAKE, CONFIG) as agent:
        agent.wait_for_leader()
        testbed = Testbed(run, agent)
        with closing(testbed.api):
            stage = Stage(settings, testbed)
            stage.populate()
            yield stage
