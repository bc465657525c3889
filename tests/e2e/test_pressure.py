"""A flood of output or a full disk neither blocks a task nor grows its shim."""

import errno
import time
from contextlib import suppress

from harness.api import NO_ANSWER
from harness.case import Case, needs_root
from harness.jobs import SECOND, STUBBORN, service, task, unplaceable
from harness.waiting import wait_for_exit

# A shim that buffered the flood would grow by many times the bound.
FLOOD = "note ready; gate flood; head -c 200M /dev/zero && note flooded"
GROWTH_BOUND_MIB = 20


def small_job(script):
    main = task(script, KillTimeout=2 * SECOND, LogConfig={"MaxFiles": 2, "MaxFileSizeMB": 1})
    return service(main, EphemeralDisk={"SizeMB": 10})


def fill(folder):
    """Returns the file that takes up the rest of the folder's disk."""
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(2**16))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    return ballast


class Pressure(Case):
    def start_flooder(self, then=STUBBORN):
        alloc = self.api.run(small_job(f"{FLOOD}; {then}"))
        self.process = self.journal.wait_for("main ready").process()
        return alloc

    def flood(self):
        shim = self.process.parent()
        before = shim.peak_memory_mib()
        self.journal.open_gate("flood")
        self.journal.wait_for("main flooded")
        self.assertLess(shim.peak_memory_mib() - before, GROWTH_BOUND_MIB)

    def assert_stops_on_time(self):
        self.journal.process()
        asked = time.time()
        self.api.stop()
        self.assert_on_time(wait_for_exit(self.process) - asked, 2)
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 137)

    def test_flood_without_an_agent(self):
        self.start_agent()
        self.start_flooder()
        self.agent.kill()
        self.flood()
        self.agent.start()

    def test_endless_output_does_not_delay_the_kill(self):
        self.start_agent()
        self.api.run(small_job("trap '' INT; note start; exec yes"))
        self.process = self.journal.process()
        self.assert_stops_on_time()

    @needs_root
    def test_full_log_disk(self):
        disk = self.sandbox.path / "data/alloc"
        self.sandbox.mount_small_disk(disk, 32)
        self.start_agent()
        self.start_flooder()
        fill(disk)
        self.flood()
        self.assert_stops_on_time()

    @needs_root
    def test_logging_resumes_when_there_is_room(self):
        disk = self.sandbox.path / "data/alloc"
        self.sandbox.mount_small_disk(disk, 32)
        self.start_agent()
        alloc = self.start_flooder(then="gate room; echo again")
        ballast = fill(disk)
        self.flood()
        ballast.unlink()
        self.journal.open_gate("room")
        self.api.wait_for_alloc("failed")
        self.assertIn("again", self.api.logs(alloc, origin="end", offset=20))

    @needs_root
    def test_full_store_acknowledges_only_what_it_kept(self):
        disk = self.sandbox.path / "data"
        self.sandbox.mount_small_disk(disk, 32)
        self.start_agent()
        self.start_flooder()
        ballast = fill(disk)
        acknowledged = set()
        with suppress(*NO_ANSWER):
            for name in (f"job-{n}" for n in range(100)):
                job = unplaceable(name) | {"Meta": {"padding": "x" * 100_000}}
                if self.api.request("PUT", "/v1/jobs", {"Job": job}, timeout=5).status != 200:
                    break
                acknowledged.add(name)
        self.assertLess(len(acknowledged), 100, "the disk never filled")
        self.flood()

        self.agent.kill()
        ballast.unlink()
        self.agent.start()
        self.assertLessEqual(acknowledged, set(self.api.job_ids()))
        self.assert_stops_on_time()
