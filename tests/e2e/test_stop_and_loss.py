"""Each reason for stopping, by each thing that can then happen to the node.

A cell is tried in one of two phases: the node has not yet heard of the stop, or the task has had
its signal. They alternate, so that each reason and each fate meets both.
"""

import time

from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import GATED, SECOND, on, service, sized
from harness.waiting import wait_for_exit, wait_until

# Stop.Cause, and whether the slot is filled again.
REASONS = {
    "job_stop": ("job-stop", False),
    "job_purge": ("job-stop", False),
    "scale_down": ("scale-down", False),
    "update": ("update", True),
    "alloc_stop": ("alloc-stop", True),
    "preemption": ("preemption", True),
}


class Table:
    """`befall` does something to the node, and returns the time from which a successor may run."""

    grace = 30
    outcome = "lost"

    def job(self, **fields):
        main = sized("main", GATED, memory=600, KillTimeout=self.grace * SECOND, **fields)
        return service(main) | {"Priority": 10}

    def job_stop(self):
        self.api.stop()

    def job_purge(self):
        self.api.stop(purge="true")

    def scale_down(self):
        self.api.scale(0).json()

    def update(self):
        self.api.register(self.job(Env={"RELEASE": "two"}))

    def alloc_stop(self):
        self.api.put(f"/v1/allocation/{self.old['ID']}/stop")

    def preemption(self):
        self.api.allow_preemption()
        self.api.register(
            service(sized("urgent", memory=600), name="urgent") | on("one") | {"Priority": 90})

    def check(self, reason, signalled):
        cause, refilled = REASONS[reason]
        self.one = self.start_client()
        self.old = self.api.run(self.job())
        self.process = self.journal.process()
        spare = self.start_client("spare")
        if not signalled:
            self.one.freeze()
        getattr(self, reason)()
        self.stop = wait_until(lambda: self.api.alloc(self.old)["Stop"], "the order to stop")
        if signalled:
            self.journal.wait_for("main INT")

        released = self.befall()
        if refilled:
            self.assertGreaterEqual(self.journal.wait_for("main start", 2).time, released)
            self.assertEqual(self.api.wait_for_alloc("running")["Name"], self.old["Name"])
        self.probe(spare)
        ended = self.api.alloc(self.old)
        self.assertEqual((ended["Outcome"], ended["Stop"]["Cause"]), (self.outcome, cause))
        self.assertEqual(len(self.journal.notes("main start")), 1 + refilled)
        self.assertFalse(self.process.alive())

        self.api.stop(now="true")

        def collected():
            self.api.put("/v1/system/gc")
            return not self.api.exists(f"/v1/allocation/{self.old['ID']}")

        wait_until(collected, "the allocation to be collected")


class Down(Table, ClusterCase):
    settings = IMPATIENT
    grace = 4

    def befall(self):
        self.one.power_off()
        self.api.wait_for_status(self.old, "lost")
        return self.stop["Deadline"] / SECOND


class Purged(Table, ClusterCase):
    def befall(self):
        self.one.power_off()
        asked = time.time()
        self.api.purge_node("one")
        self.api.wait_for_status(self.old, "lost")
        return asked


class Restarted(Table, ClusterCase):
    outcome = "interrupted"

    def befall(self):
        self.one.kill()
        self.one.start()
        self.journal.wait_for("main INT")
        self.probe(self.one)
        self.journal.open_gate("exit")
        self.assert_exit_code(self.api.wait_for_status(self.old, "complete"), 7)
        return self.journal.wait_for("main exit").time


class Returning(Table, ClusterCase):
    settings = IMPATIENT
    grace = 4

    def befall(self):
        self.one.freeze()
        self.api.wait_for_status(self.old, "lost")
        self.journal.open_gate("exit")
        self.one.thaw()
        wait_for_exit(self.process)
        self.probe(self.one)
        return self.stop["Deadline"] / SECOND


def add_test(fate, reason, signalled):
    name = f"test_{reason}_{'after_the_signal' if signalled else 'unheard'}"
    setattr(fate, name, lambda self: self.check(reason, signalled))


for row, name in enumerate(REASONS):
    add_test(Down, name, row % 2 == 0)
    add_test(Purged, name, row % 2 == 1)
    add_test(Restarted, name, row % 2 == 0)
    add_test(Returning, name, row % 2 == 1)
