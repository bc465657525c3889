"""The restart policy, outcomes, and restarts that an operator asks for."""

import time

from harness.api import events
from harness.case import AgentCase, slow
from harness.jobs import LINGERING, SECOND, STUBBORN, batch, restarts, service, task

FAILING = "note start; exit 3"


class Policy(AgentCase):
    def test_fails_after_its_attempts(self):
        alloc = self.api.run(service(task(FAILING), RestartPolicy=restarts(2, delay=1)), "failed")
        first, second, third = (note.time for note in self.journal.notes())
        self.assert_on_time(second - first, 1)
        self.assert_on_time(third - second, 1)
        state = alloc["TaskStates"]["main"]
        self.assertEqual((state["State"], state["Failed"], state["Restarts"]), ("dead", True, 2))
        self.assertTrue(events(alloc, kind="Not Restarting"))
        self.assert_exit_code(alloc, 3)

    @slow
    def test_delay_mode_waits_out_the_interval(self):
        submitted = time.time()
        self.api.register(
            service(task(FAILING), RestartPolicy=restarts(1, mode="delay", interval=5)))
        self.assert_on_time(self.journal.wait_for("main start", 3).time - submitted, 5)

    def test_of_the_task_overrides_the_group(self):
        job = batch(task(FAILING, RestartPolicy=restarts(1)), RestartPolicy=restarts(5))
        self.api.run(job, "failed")
        self.assertEqual(len(self.journal.notes()), 2)

    def test_service_that_exits_cleanly_is_restarted(self):
        self.api.run(service(task("note start"), RestartPolicy=restarts(1)), "failed")
        self.assertEqual(len(self.journal.notes()), 2)

    def test_batch_task_is_retried_until_it_succeeds(self):
        script = "note start; [ -e local/tried ] && exit 0; touch local/tried; exit 1"
        self.api.run(batch(task(script), RestartPolicy=restarts(5)), "complete")
        self.assertEqual(len(self.journal.notes()), 2)

    def test_stop_ends_the_wait_for_a_restart(self):
        self.api.register(service(task(FAILING), RestartPolicy=restarts(1, delay=300)))
        self.api.wait_for_event("Restarting")
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assertEqual(len(self.journal.notes()), 1)

    def test_missing_command_fails_with_its_name(self):
        alloc = self.api.run(batch(task(Config={"command": "/no/such/program"})), "failed")
        self.assertIn("/no/such/program", str([e["DisplayMessage"] for e in events(alloc)]))


class Outcome(AgentCase):
    def test_success_and_failure_differ(self):
        good = self.api.run(batch(task("exit 0"), name="good"), "complete")
        bad = self.api.run(batch(task("kill -USR1 $BASHPID"), name="bad"), "failed")
        self.assert_exit_code(bad, 138)
        self.assertEqual(events(bad, kind="Terminated")[0]["Signal"], 10)
        self.assertEqual((good["Outcome"], bad["Outcome"]), ("succeeded", "failed"))

    def test_finished_batch_job_is_not_run_again(self):
        self.api.run(batch(task("note start")), "complete")
        self.api.wait_for_job("dead")
        self.agent.kill()
        self.agent.start()
        self.api.run(batch(task("true"), name="later"), "complete")
        self.assertEqual(len(self.api.allocs()), 1)
        self.assertEqual(len(self.journal.notes()), 1)


class Operator(AgentCase):
    def test_restart_takes_the_route_of_a_stop(self):
        alloc = self.api.run(service(task(STUBBORN, KillTimeout=2 * SECOND)))
        first = self.journal.process()
        asked = time.time()
        self.api.put(f"/v1/client/allocation/{alloc['ID']}/restart", {})
        self.assert_on_time(self.journal.wait_for("main start", 2).time - asked, 2)
        self.assertFalse(first.alive())
        self.assertEqual(self.journal.story(), ["main start", "main INT", "main start"])
        self.assertEqual(self.api.wait_for_alloc("running")["ID"], alloc["ID"])

    def test_restart_of_one_task_spares_the_other(self):
        alloc = self.api.run(service(task(), task(name="other")))
        self.journal.process()
        other = self.journal.process("other")
        self.api.put(f"/v1/client/allocation/{alloc['ID']}/restart", {"TaskName": "main"})
        self.journal.process(nth=2)
        self.assertTrue(other.alive())

    def test_stopped_allocation_is_replaced_after_its_exit(self):
        old = self.api.run(service(task(LINGERING)))
        self.journal.process()
        self.api.put(f"/v1/allocation/{old['ID']}/stop")
        self.journal.process(nth=2)
        self.assertEqual(self.journal.story()[-2:], ["main exit", "main start"])
        self.assertEqual(self.api.wait_for_alloc("complete")["ID"], old["ID"])
        self.assertEqual(self.api.wait_for_alloc("running")["Name"], old["Name"])

    def test_stopping_a_failed_allocation_replaces_it(self):
        failed = self.api.run(service(task(FAILING)), "failed")
        self.api.put(f"/v1/allocation/{failed['ID']}/stop")
        self.journal.wait_for("main start", 2)

    def test_unknown_task_and_signal_are_refused(self):
        alloc = self.api.run(service())
        process = self.journal.process()
        for action, body in (
            ("restart", {"TaskName": "absent"}),
            ("signal", {"Task": "absent", "Signal": "SIGHUP"}),
            ("signal", {"Task": "main", "Signal": "SIGABSENT"}),
        ):
            route = f"/v1/client/allocation/{alloc['ID']}/{action}"
            self.assert_refused(self.api.request("PUT", route, body), "absent")
        self.assertTrue(process.alive())
