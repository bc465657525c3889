"""one-stop: the delay, the signal and the kill, and the ways to ask for them."""

import time

from harness.api import events
from harness.case import AgentCase, slow
from harness.jobs import GATED, LINGERING, SECOND, STUBBORN, hook, service, task
from harness.waiting import wait_for_exit


class StopCase(AgentCase):
    def start(self, *tasks, **group_fields):
        self.api.run(service(*tasks, **group_fields))
        return self.journal.process()

    def stop(self, **query):
        """Returns the time just before the request."""
        asked = time.time()
        self.api.stop(**query)
        return asked


class Delay(StopCase):
    def test_precedes_the_signal_and_the_grace(self):
        process = self.start(task(STUBBORN, ShutdownDelay=2 * SECOND, KillTimeout=SECOND))
        asked = self.stop()
        self.assert_on_time(wait_for_exit(process) - asked, 3)
        self.assert_on_time(self.journal.wait_for("main INT").time - asked, 2)

    def test_of_the_group(self):
        self.start(task(), ShutdownDelay=2 * SECOND)
        asked = self.stop()
        self.assert_on_time(self.journal.wait_for("main exit").time - asked, 2)

    def test_can_be_skipped(self):
        self.start(task(ShutdownDelay=20 * SECOND))
        asked = self.stop(no_shutdown_delay="true")
        self.assert_on_time(self.journal.wait_for("main exit").time - asked, 0)


class Signals(StopCase):
    def test_kill_signal_replaces_sigint(self):
        self.start(task(f"trap 'note USR1; exit 3' USR1; {STUBBORN}", KillSignal="SIGUSR1"))
        self.stop()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 3)
        self.assertEqual(self.journal.story(), ["main start", "main USR1"])

    def test_survivor_gets_sigterm_only_after_the_main_process_exits(self):
        child = "(trap 'note HUP' HUP; trap 'sleep 1; note TERM; exit' TERM; note child; idle) &"
        main = "trap 'sleep 1; note exit; exit 5' HUP; note start; idle"
        self.start(task(f"{child} {main}", KillSignal="SIGHUP", KillTimeout=25 * SECOND))
        survivor = self.journal.wait_for("main child").process()
        asked = self.stop()
        alloc = self.api.wait_for_alloc("complete")
        self.assertFalse(survivor.alive())
        self.assertEqual(self.journal.story()[2:], ["main exit", "main TERM"])
        self.assertLess(time.time() - asked, 20, "the whole grace was waited out")
        self.assert_exit_code(alloc, 5)

    @slow
    def test_survivor_gets_only_the_rest_of_the_grace(self):
        child = "(trap 'note TERM' TERM; note child; idle) &"
        main = "trap 'sleep 5; note exit; exit 0' INT; note start; idle"
        self.start(task(f"{child} {main}", KillTimeout=8 * SECOND))
        survivor = self.journal.wait_for("main child").process()
        asked = self.stop()
        self.assert_on_time(wait_for_exit(survivor) - asked, 8)
        self.assert_order("main exit", "main TERM")


class Now(StopCase):
    def test_cuts_the_delay_and_the_grace(self):
        process = self.start(task(STUBBORN, ShutdownDelay=10 * SECOND, KillTimeout=10 * SECOND))
        asked = self.stop(now="true")
        self.assert_on_time(wait_for_exit(process) - asked, 0)
        killing = events(self.api.wait_for_alloc("complete"), kind="Killing")[-1]
        self.assertEqual(killing["Details"]["limited_by"], "now")

    def test_shortens_a_stop_under_way(self):
        process = self.start(task(STUBBORN, KillTimeout=20 * SECOND))
        self.drover("job", "stop", "-detach", "app")
        signalled = self.journal.wait_for("main INT").time
        self.drover("job", "stop", "-now", "app")
        self.assertFalse(process.alive())
        self.assertLess(time.time() - signalled, 15)

    def test_cuts_poststop_short(self):
        self.start(task(), hook(STUBBORN, "after", "poststop"))
        self.stop()
        poststop = self.journal.process("after")
        asked = self.stop(now="true")
        self.assert_on_time(wait_for_exit(poststop) - asked, 0)
        self.api.wait_for_job("dead")

    def test_keeps_the_order(self):
        self.start(task(STUBBORN), hook(STUBBORN, "proxy", "prestart", sidecar=True))
        self.stop(now="true")
        alloc = self.api.wait_for_alloc("complete")
        main, proxy = (events(alloc, name, "Terminated")[-1] for name in ("main", "proxy"))
        self.assertLessEqual(main["Time"], proxy["Time"])


class Reporting(StopCase):
    def test_job_is_dead_only_after_the_exit(self):
        self.start(task(GATED, KillTimeout=20 * SECOND))
        asked = self.stop()
        self.api.wait_for_event("Killing")
        alloc = self.api.wait_for_alloc("running")
        self.assertEqual(alloc["DesiredStatus"], "stop")
        self.assertNotEqual(self.api.get("/v1/job/app")["Status"], "dead")
        self.assertTrue(alloc["Stop"]["Cause"])
        self.assertAlmostEqual(alloc["Stop"]["Since"] / SECOND, asked, delta=5)
        self.assertGreaterEqual(alloc["Stop"]["Deadline"] / SECOND, asked + 19)

        self.journal.open_gate("exit")
        self.api.wait_for_job("dead")
        self.assertEqual(self.api.wait_for_alloc("complete")["Outcome"], "interrupted")

    def test_command_waits_for_the_exit(self):
        process = self.start(task(STUBBORN, KillTimeout=3 * SECOND))
        self.drover("job", "stop", "app")
        self.assertFalse(process.alive())
        self.assertEqual(self.api.get("/v1/job/app")["Status"], "dead")

    def test_detached_command_does_not(self):
        process = self.start(task(GATED, KillTimeout=30 * SECOND))
        self.drover("job", "stop", "-detach", "app")
        self.assertTrue(process.alive())
        self.journal.open_gate("exit")


class Purge(StopCase):
    def test_hides_the_job_at_once_and_keeps_the_grace(self):
        process = self.start(task(STUBBORN, KillTimeout=2 * SECOND))
        asked = self.stop(purge="true")
        self.assert_refused(self.api.request("GET", "/v1/job/app"), "job not found", 404)
        self.assertEqual(self.api.job_ids(), [])
        self.assert_on_time(wait_for_exit(process) - asked, 2)

    def test_same_name_is_a_new_job_that_waits_for_the_old_port(self):
        networks = [{"ReservedPorts": [{"Label": "web", "Value": self.sandbox.reserve_port()}]}]
        self.start(task(LINGERING), Networks=networks)
        self.stop(purge="true")
        self.api.register(service(task(name="next"), Networks=networks))
        self.assertEqual(self.api.get("/v1/job/app")["Version"], 0)
        self.journal.process("next")
        self.assert_order("main exit", "next start")
