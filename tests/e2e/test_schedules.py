"""A task's `schedule`. Its unit is the minute, so the tests move the node's time zone."""

import struct
import time

from harness.api import events
from harness.case import SLACK_SECONDS, Case
from harness.jobs import GATED, POLITE, SECOND, STUBBORN, service, task
from harness.waiting import wait_for_exit

HOUR, DAY = 3600, 86400
LEAD_SECONDS = 3
GRACE_SECONDS = 2


def zone_file(offset):
    """A TZif file of the first version, with one kind of time and no transitions."""
    counts = struct.pack(">6l", 0, 0, 0, 0, 1, 4)
    return b"TZif" + bytes(16) + counts + struct.pack(">lBB", offset, 0, 0) + b"TST\0"


def during(hour, name, script=POLITE, **fields):
    window = {"Start": f"0 {hour} * * * *", "End": f"0 {hour + 1}"}
    return task(script, name, Schedule={"Cron": window}, **fields)


class Windows(Case):
    def setUp(self):
        super().setUp()
        self.sandbox.env["TZ"] = str(self.sandbox.path / "zone")
        self.first_noon = self.set_noon_in(HOUR // 2)
        self.start_agent()

    def set_noon_in(self, seconds):
        """Returns the time of that noon."""
        noon = int(time.time()) + seconds
        self.sandbox.write("zone", zone_file(12 * HOUR - noon % DAY))
        return noon

    def restart_with_noon_in(self, seconds):
        self.agent.kill()
        noon = self.set_noon_in(seconds)
        self.agent.start()
        return noon

    def wait_until_outside(self, name):
        return self.api.wait_for_reason(f'Task "{name}" is outside its schedule')

    def test_one_window_ends_and_the_next_begins(self):
        morning = during(
            11, "morning", STUBBORN, KillSignal="SIGTERM", KillTimeout=GRACE_SECONDS * SECOND)
        alloc = self.api.run(service(morning, during(12, "afternoon"), task(name="always")))
        process, bystander = self.journal.process("morning"), self.journal.process("always")
        self.wait_until_outside("afternoon")
        self.assertIn("outside its schedule", self.drover("why", "app").text)

        noon = self.restart_with_noon_in(LEAD_SECONDS)
        latest = max(noon, time.time()) + SLACK_SECONDS
        for text in "morning TERM", "afternoon start":
            self.assertGreaterEqual(self.journal.wait_for(text).time, noon, text)
            self.assertLess(self.journal.wait_for(text).time, latest, text)
        self.assertGreaterEqual(wait_for_exit(process) - noon, GRACE_SECONDS)

        self.wait_until_outside("morning")
        self.assertEqual([(a["ID"], a["ClientStatus"]) for a in self.api.allocs()],
                         [(alloc["ID"], "running")])
        self.assertTrue(bystander.alive())
        self.assertEqual(len(self.journal.notes("morning start")), 1)

    def test_window_that_ended_while_the_agent_was_away(self):
        alloc = self.api.run(service(during(11, "main", GATED, KillTimeout=25 * SECOND)))
        process = self.journal.process()
        self.restart_with_noon_in(-HOUR // 2)
        self.journal.wait_for("main INT")

        self.restart_with_noon_in(-HOUR // 2)  # The grace goes on, with no second signal.
        self.assertTrue(process.alive())
        self.journal.open_gate("exit")
        self.wait_until_outside("main")
        self.assertEqual(self.journal.story(), ["main start", "main INT", "main exit"])

        self.restart_with_noon_in(HOUR // 2)  # Its policy allows no restart, and this is none.
        self.journal.process(nth=2)
        state = self.api.wait_for_status(alloc, "running")["TaskStates"]["main"]
        self.assertFalse(state["Failed"])

    def test_job_that_waits_for_its_window_says_until_when_and_stops_at_once(self):
        self.api.register(service(during(12, "main")))
        reason = self.wait_until_outside("main")
        self.assertEqual(reason["Until"], self.first_noon * SECOND, reason)
        self.drover("job", "stop", "app")
        self.assertEqual(events(self.api.wait_for_alloc("complete"), kind="Started"), [])
