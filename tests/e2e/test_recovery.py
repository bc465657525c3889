"""from-state: the agent, a shim or the whole machine dies, and what is due still happens."""

import itertools
import threading
import time
from contextlib import suppress

from harness import processes
from harness.api import NO_ANSWER, events
from harness.case import AgentCase, needs_root, slow
from harness.jobs import (
    BRIEF, DAEMON, GATED, POLITE, SECOND, STUBBORN, batch, hook, restarts, service, task,
    unplaceable)
from harness.sandbox import kill_everything
from harness.waiting import wait_for_exit, wait_until


class Adoption(AgentCase):
    def check_adoption(self, end_agent):
        script = f"echo before; note up; gate away; echo during; {GATED}"
        alloc = self.api.run(service(task(script), RestartPolicy=restarts(1)))
        process = self.journal.wait_for("main up").process()
        node_id = self.api.node()["ID"]
        end_agent()
        self.journal.open_gate("away")
        self.journal.process()
        self.agent.start()
        self.assertEqual(self.api.node()["ID"], node_id)
        self.assertEqual(self.api.wait_for_alloc("running")["ID"], alloc["ID"])
        self.assertTrue(process.alive())

        self.journal.open_gate("exit")
        self.api.stop()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 7)
        self.assertEqual(self.journal.story(), ["main up", "main start", "main INT", "main exit"])
        self.assertEqual(self.api.logs(alloc), "before\nduring\n")

    def test_after_sigkill(self):
        self.check_adoption(self.agent.kill)

    def test_after_sigterm(self):
        self.check_adoption(self.agent.terminate)

    def test_exit_in_the_agents_absence_is_reported(self):
        self.api.run(batch(task("note start; gate exit; exit 42")))
        process = self.journal.process()
        self.agent.kill()
        self.journal.open_gate("exit")
        wait_for_exit(process)
        self.agent.start()
        self.assert_exit_code(self.api.wait_for_alloc("failed"), 42)
        self.assertEqual(self.journal.story(), ["main start"])

    def test_finished_prestart_is_not_run_again(self):
        self.api.register(service(hook(BRIEF, "init", "prestart"), task()))
        self.api.wait_for_event("Started")
        self.journal.process()
        self.agent.kill()
        self.agent.start()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assertEqual(
            self.journal.story(), ["init start", "init exit", "main start", "main exit"])


class Deadlines(AgentCase):
    def stop_then_kill_agent(self, main, *others, after="main INT"):
        """Returns the task's process and the time of the stop."""
        self.api.run(service(main, *others))
        process = self.journal.process()
        asked = time.time()
        self.api.stop()
        self.journal.wait_for(after)
        self.agent.kill()
        return process, asked

    def test_task_is_killed_on_time_without_an_agent(self):
        process, asked = self.stop_then_kill_agent(task(STUBBORN, KillTimeout=3 * SECOND))
        self.assert_on_time(wait_for_exit(process) - asked, 3)
        self.agent.start()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 137)

    def test_true_exit_code_is_reported(self):
        process, _ = self.stop_then_kill_agent(task(GATED, KillTimeout=30 * SECOND))
        self.journal.open_gate("exit")
        wait_for_exit(process)
        self.agent.start()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 7)

    @slow
    def test_returning_agent_does_not_restart_the_grace(self):
        script = "trap 'note INT; sleep 5; note late' INT; note start; idle"
        process, asked = self.stop_then_kill_agent(
            task(script, KillTimeout=9 * SECOND), after="main late")
        self.agent.start()
        self.assert_on_time(wait_for_exit(process) - asked, 9)
        self.assertEqual(len(self.journal.notes("main INT")), 1)

    def test_shutdown_delay_survives(self):
        self.api.run(service(task(ShutdownDelay=3 * SECOND)))
        self.journal.process()
        asked = time.time()
        self.api.stop()
        self.api.wait_for_event("Waiting for shutdown delay")
        self.agent.kill()
        self.agent.start()
        self.assert_on_time(self.journal.wait_for("main exit").time - asked, 3)

    def test_returning_agent_finishes_the_stages(self):
        self.stop_then_kill_agent(
            task(GATED, KillTimeout=30 * SECOND),
            hook(POLITE, "proxy", "prestart", sidecar=True),
            hook(BRIEF, "after", "poststop"))
        self.agent.start()
        self.journal.open_gate("exit")
        self.api.wait_for_alloc("complete")
        self.assert_order("main exit", "proxy exit", "after start", "after exit")

    @slow
    def test_restart_delay_and_count_survive(self):
        job = service(task("note start; exit 1"), RestartPolicy=restarts(1, delay=4))
        self.api.register(job)
        self.api.wait_for_event("Restarting")
        self.agent.kill()
        self.agent.start()
        self.api.wait_for_alloc("failed")
        first, second = (note.time for note in self.journal.notes())
        self.assert_on_time(second - first, 4)


class LostShim(AgentCase):
    def start(self, script=POLITE, attempts=1):
        """Returns the task's process and its shim."""
        self.api.run(service(task(script), RestartPolicy=restarts(attempts)))
        process = self.journal.process()
        self.assertEqual(process.parent().name, "drover-shim")
        return process, process.parent()

    def assert_loss_reported(self):
        self.assertIn("shim", self.api.wait_for_event("Terminated")["DisplayMessage"])

    def assert_restarted_without(self, *old):
        self.journal.process(nth=2)
        self.assertEqual([process for process in old if process.alive()], [])
        self.assert_loss_reported()
        self.assertEqual(len(self.api.allocs()), 1)

    def reboot(self):
        kill_everything()
        self.agent.wait_for_exit()

    def test_task_is_killed_and_restarted(self):
        process, shim = self.start(STUBBORN)
        shim.kill()
        self.assert_restarted_without(process)

    @needs_root
    def test_daemon_is_killed_too(self):
        _, shim = self.start(DAEMON + POLITE)
        daemon = self.journal.wait_for("main daemon").process()
        shim.kill()
        self.assert_restarted_without(daemon)

    def test_without_attempts_the_task_fails(self):
        process, shim = self.start(attempts=0)
        shim.kill()
        self.assertTrue(events(self.api.wait_for_alloc("failed"), kind="Not Restarting"))
        self.assertFalse(process.alive())
        self.assert_loss_reported()

    def test_in_the_agents_absence(self):
        process, shim = self.start(STUBBORN)
        self.agent.kill()
        shim.kill()
        wait_for_exit(shim)
        self.agent.start()
        self.assert_restarted_without(process)

    def test_after_adoption(self):
        process, shim = self.start(STUBBORN)
        self.agent.kill()
        self.agent.start()
        shim.kill()
        self.assert_restarted_without(process)

    def test_reboot(self):
        self.start()
        self.reboot()
        self.agent.start()
        self.assert_restarted_without()

    def test_reboot_during_a_stop_restarts_nothing(self):
        self.start(GATED)
        self.api.stop()
        self.journal.wait_for("main INT")
        self.reboot()
        self.agent.start()
        self.api.wait_for_job("dead")
        self.assertEqual(self.journal.story(), ["main start", "main INT"])

    @needs_root
    def test_reused_pids_are_not_signalled(self):
        old = self.start()
        self.reboot()
        try:
            bystanders = [processes.spawn_bystander(process.pid) for process in old]
        except OSError as error:
            self.agent.start()
            self.skipTest(f"cannot choose a pid: {error}")
        for bystander in bystanders:
            self.addCleanup(bystander.kill)
        self.agent.start()
        self.assert_restarted_without()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assertTrue(all(bystander.alive() for bystander in bystanders))


class Durability(AgentCase):
    def test_every_acknowledged_job_survives(self):
        acknowledged, numbers = [], itertools.count()

        def submit():
            with suppress(*NO_ANSWER):
                for name in (f"job-{n}" for n in numbers):
                    self.api.register(unplaceable(name))
                    acknowledged.append(name)

        for crashes in range(1, 4):
            writers = [threading.Thread(target=submit) for _ in range(4)]
            for writer in writers:
                writer.start()
            try:
                wait_until(lambda: len(acknowledged) >= 40 * crashes, "registrations")
            finally:
                self.agent.kill()
            for writer in writers:
                writer.join()
            self.agent.start()
            self.assertEqual(set(acknowledged) - set(self.api.job_ids()), set())

    def test_acknowledged_run_stop_and_purge_take_effect(self):
        def crash():
            self.agent.kill()
            self.agent.start()

        self.api.register(service())
        crash()
        self.api.wait_for_alloc("running")
        process = self.journal.process()
        self.api.stop()
        crash()
        wait_for_exit(process)
        self.assertEqual(self.journal.story(), ["main start", "main exit"])
        self.api.stop(purge="true")
        crash()
        self.assertEqual(self.api.job_ids(), [])

    def test_history_and_indexes_survive(self):
        for priority in (10, 20):
            index = self.api.register(unplaceable() | {"Priority": priority})["JobModifyIndex"]
        before = self.api.get("/v1/job/app/versions")
        self.agent.kill()
        self.agent.start()
        self.assertEqual(self.api.get("/v1/job/app/versions"), before)
        self.assertGreater(self.api.register(unplaceable("next"))["JobModifyIndex"], index)
