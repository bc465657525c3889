"""Many jobs, submitted together and followed cheaply.

Jobs are read in batches that share a prefix of their names. A wait polls only the first batch that
is not yet done, so it reads each of the others about once.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from time import sleep

from api import Api, job
from scaling.bulk import Request, answers
from scaling.testbed import POLL_SECONDS, ZONES, in_background, poll
from scenarios import SLEEP

# A fleet's node has room for 160. With no wait for health, a drain goes at the server's own pace.
service = partial(
    job, command=SLEEP, datacenters=ZONES, cpu=200, memory_mb=400, min_healthy_seconds=0)

Goal = Callable[[Counter[str], int], bool]  # of a batch's totals, and how many it wants


def all_placed(totals: Counter[str], wanted: int) -> bool:
    return totals["Starting"] + totals["Running"] >= wanted


def all_running(totals: Counter[str], wanted: int) -> bool:
    return totals["Running"] == wanted and totals["Starting"] == totals["Unknown"] == 0


def all_ended(totals: Counter[str], _: int) -> bool:
    return totals["Starting"] == totals["Running"] == totals["Unknown"] == 0


@dataclass(frozen=True)
class Batch:
    prefix: str
    wanted: int
    jobs_so_far: int


class Workload:
    def __init__(
        self, name: str, jobs: int, count: int, body: Callable[[str, int], bytes] | None = None
    ) -> None:
        """`body` takes a job's id and number; by default, each job is a plain service."""
        self.name, self.count, self.wanted = name, count, jobs * count
        self.ids = [f"{name}-{number:06}" for number in range(jobs)]
        self._requests = [
            Request("POST", "/v1/jobs", body(each, n) if body else service(each, count=count))
            for n, each in enumerate(self.ids)]
        digits = 2 if jobs <= 1000 else 3
        self.batches: list[Batch] = []
        for first in range(0, jobs, 10**digits):
            end = min(jobs, first + 10**digits)
            self.batches.append(Batch(self.ids[first][:-digits], (end - first) * count, end))
        self.submitted = 0

    def place(self, api: Api, connections: int = 16) -> Iterator[Goal]:
        """Submits the jobs. Yields `all_placed` and then `all_running`, each when it is reached."""
        def submit() -> None:
            for answer in answers(api.port, self._requests, connections):
                answer.require_success()
                self.submitted += 1

        submission = in_background(submit)
        unmet: dict[Goal, list[Batch]] = {
            all_placed: list(self.batches), all_running: list(self.batches)}
        while unmet:
            if submission.done():
                submission.result()
            totals = cache(api.allocation_totals)
            advanced = False
            for goal, batches in list(unmet.items()):
                first = batches[0]
                if first.jobs_so_far <= self.submitted and goal(totals(first.prefix), first.wanted):
                    advanced = True
                    del batches[0]
                if not batches:
                    del unmet[goal]
                    yield goal
            if not advanced:
                sleep(POLL_SECONDS)

    def wait_for(self, api: Api, goal: Goal) -> None:
        for batch in self.batches:
            poll(lambda: goal(api.allocation_totals(batch.prefix), batch.wanted))

    def totals(self, api: Api) -> Counter[str]:
        return sum((api.allocation_totals(batch.prefix) for batch in self.batches), Counter())

    def progress(self, api: Api) -> str:
        states = ", ".join(f"{n:,} {state.lower()}" for state, n in self.totals(api).items())
        return f"{self.submitted:,} jobs submitted; {self.wanted:,} wanted: {states}"
