"""Stops and starts in hard places: a silent node, a drain, a reboot and a dead agent."""

import os
import signal
import time
import uuid
from contextlib import suppress
from types import SimpleNamespace

from harness.api import events
from harness.case import AgentCase, Case, needs_root, slow
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import (
    BRIEF, LINGERING, POLITE, SECOND, STUBBORN, batch, constraint, hook, reschedules, restarts,
    service, task)
from harness.services import LOCAL, Serves, http_check, offer
from harness.waiting import outlast, wait_for_exit, wait_until
from harness.web import hanging

NEVER = {"Attempts": 0, "Unlimited": False}


class SilentNode(ClusterCase):
    """As in Nomad, a stand-in needs a `reschedule` attempt, and lost work needs none."""

    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    def fall_silent(self, alloc):
        two = self.start_client("two")
        self.one.freeze()
        self.api.wait_for_status(alloc, "unknown")
        return two

    def assert_no_stand_in(self, alloc):
        """Another job, which may have one, shows when it would have come."""
        process = self.journal.notes("main start")[-1].process()
        allocs = len(self.api.allocs())
        self.api.run(service(
            task(name="other"), name="other", ReschedulePolicy=reschedules(1),
            Disconnect={"LostAfter": 3600 * SECOND}))
        two = self.fall_silent(alloc)
        self.journal.process("other", 2)
        self.probe(two)
        self.assertEqual(len(self.api.allocs()), allocs)
        reasons = self.api.get("/v1/why/app")["Reasons"]
        self.assertIn("alloc stop", str([reason["Remedy"] for reason in reasons]))
        self.one.thaw()
        self.api.wait_for_status(alloc, "running")
        self.assert_undisturbed(alloc, process)

    def test_no_stand_in_without_attempts(self):
        alloc = self.api.run(
            service(ReschedulePolicy=NEVER, Disconnect={"LostAfter": 3600 * SECOND}))
        self.journal.process()
        self.assert_no_stand_in(alloc)

    @slow
    def test_no_stand_in_once_the_attempts_are_used(self):
        fails_once = task(f'mkdir "$E2E_JOURNAL/failed" && exit 1; {POLITE}')
        self.api.register(service(
            fails_once, ReschedulePolicy=reschedules(1), Disconnect={"LostAfter": 3600 * SECOND}))
        self.journal.process()
        self.assert_no_stand_in(self.api.wait_for_alloc("running"))

    @slow
    def test_replacement_comes_only_once_the_work_is_lost(self):
        alloc = self.api.run(batch(ReschedulePolicy=NEVER, Disconnect={"LostAfter": 5 * SECOND}))
        self.journal.process()
        self.fall_silent(alloc)
        self.assertEqual(self.journal.wait_for("main start", 2).node, "two")
        self.assertEqual(self.api.alloc(alloc)["ClientStatus"], "lost")
        self.one.thaw()


class DrainOfWhatIsNotUp(Serves, ClusterCase):
    """Fake nodes download nothing and pass every check, so only the real one's replica is down."""

    def setUp(self):
        super().setUp()
        self.web = self.start_web()
        self.start_client(client=LOCAL)
        self.start_fleet(2)

    def assert_drains_at_once(self, main, needed, status):
        self.api.register(service(
            main, Count=3, Constraints=[constraint("", "distinct_hosts", "true")],
            DisruptionBudget={"MinAvailable": needed}, Migrate={"MinHealthyTime": SECOND // 10}))
        self.api.wait_for_layout(3 if status == "running" else 2)
        wait_until(lambda: self.web.visits, "the real node to try")
        (stuck,) = [alloc for alloc in self.api.allocs() if alloc["NodeName"] == "one"]
        self.drover("node", "drain", "-enable", "-detach", "-no-deadline", "one")
        stop = self.api.wait_for_status(stuck, "complete")["Stop"]
        self.assertEqual((stop["Cause"], stop["OverrodeBudget"]), ("drain", False))
        wait_until(lambda: not self.api.nodes()["one"]["Drain"], "the end of the drain")
        self.assertEqual(self.api.wait_for_layout(2), {"fake-0": 1, "fake-1": 1})

    def downloading(self):
        return task(Artifacts=[{"GetterSource": self.web.serve("/file", hanging)}])

    def test_replica_that_is_stuck_starting(self):
        self.assert_drains_at_once(self.downloading(), needed=2, status="pending")

    def test_even_if_the_budget_is_not_met(self):
        self.assert_drains_at_once(self.downloading(), needed=3, status="pending")

    def test_replica_that_fails_its_check(self):
        sick = task(Services=[offer(http_check(self.web))])
        self.assert_drains_at_once(sick, needed=2, status="running")


@needs_root
class Reboot(Case):
    """The agent has a mount namespace of its own, where a file stands for the kernel's boot id."""

    def setUp(self):
        super().setUp()
        self.boot_id = self.sandbox.write("boot_id", f"{uuid.uuid4()}\n")
        script = 'mount --bind "$0" /proc/sys/kernel/random/boot_id && exec "$@"'
        prefix = ["unshare", "--mount", "--propagation=private", "sh", "-c", script, self.boot_id]
        self.start_agent(host=SimpleNamespace(prefix=prefix))

    def reboot(self):
        self.agent.power_off()
        self.boot_id.write_text(f"{uuid.uuid4()}\n")
        self.agent.start()

    def test_prestart_runs_again_before_the_main_task(self):
        tasks = hook(BRIEF, "init", "prestart"), task()
        alloc = self.api.run(service(*tasks, RestartPolicy=restarts(2)))
        self.journal.process()
        for starts in 2, 3:
            self.reboot()
            self.journal.process(nth=starts)
        self.assertEqual(self.journal.story(), ["init start", "init exit", "main start"] * 3)
        self.assertEqual(self.api.wait_for_alloc("running")["ID"], alloc["ID"])

    def test_also_if_the_main_task_was_waiting_to_restart(self):
        crashes_once = task(f'mkdir "$E2E_JOURNAL/crashed" && exit 1; {POLITE}')
        self.api.register(service(
            hook(BRIEF, "init", "prestart"), crashes_once, RestartPolicy=restarts(2, delay=4)))
        self.api.wait_for_event("Restarting")
        self.reboot()
        self.journal.process()
        self.assertEqual(self.journal.story(), ["init start", "init exit"] * 2 + ["main start"])

    def test_main_task_does_not_start_if_its_prestart_now_fails(self):
        once = hook('mkdir "$E2E_JOURNAL/ran"', "init", "prestart", RestartPolicy=restarts(0))
        self.api.register(service(once, task(), RestartPolicy=restarts(1)))
        self.journal.process()
        self.reboot()
        self.api.wait_for_alloc("failed")
        self.assertEqual(self.journal.story(), ["main start"])

    def test_work_that_has_ended_or_is_stopping_is_not_prepared_again(self):
        init = hook("note start", "init", "prestart")
        self.api.run(batch(init, task("true"), name="done"), "complete")
        stubborn = task(STUBBORN, KillTimeout=30 * SECOND)
        self.api.register(service(init, stubborn, RestartPolicy=restarts(1)))
        self.journal.process()
        self.api.stop()
        self.journal.wait_for("main INT")
        self.reboot()
        self.api.wait_for_job("dead")
        self.assertEqual(len(self.journal.notes("init start")), 2)


class PoststopInADrain(ClusterCase):
    DEADLINE_SECONDS = 12  # A third of it is well over what the poststop task needs.

    def drain(self, kind, grace):
        """Returns the time of the order, once the poststop task has run to its end."""
        self.start_client()
        main = task(STUBBORN, KillTimeout=grace * SECOND)
        after = hook("note start; sleep 2.5; note exit", "after", "poststop")
        alloc = self.api.run(kind(main, after))
        self.journal.process()
        asked = time.time()
        self.drover("node", "drain", "-enable", "-deadline", f"{self.DEADLINE_SECONDS}s", "one")
        self.assertEqual(
            self.journal.story(), ["main start", "main INT", "after start", "after exit"])
        self.assert_exit_code(self.api.alloc(alloc), 0, "after")
        return asked

    @slow
    def test_it_gets_a_share_though_the_main_task_ignores_its_signal(self):
        asked = self.drain(service, grace=30)
        self.assertGreater(self.journal.wait_for("after start").time - asked, 6)

    @slow
    def test_batch_work_is_stopped_early_enough_for_both(self):
        self.drain(batch, grace=2)
        (killing,) = events(self.api.allocs()[0], kind="Killing")
        self.assertEqual(killing["Details"]["limited_by"], "kill_timeout")


class TimeLimitWithoutAnAgent(AgentCase):
    LIMIT_SECONDS = 4

    def start(self, *tasks):
        """Returns the main process, and a time just before the limit began to count."""
        submitted = time.time()
        self.api.run(batch(*tasks, MaxRunDuration=self.LIMIT_SECONDS * SECOND))
        self.api.wait_for_event("Started")
        return self.journal.process(), submitted

    def test_task_that_exits_with_0_at_the_signal_has_failed(self):
        _, submitted = self.start(task(LINGERING), hook(POLITE, "proxy", "prestart", sidecar=True))
        self.agent.kill()
        self.assert_on_time(self.journal.wait_for("main INT").time - submitted, self.LIMIT_SECONDS)
        self.journal.wait_for("proxy exit")
        self.assert_order("main exit", "proxy exit")
        self.agent.start()
        self.api.wait_for_job("dead")
        (alloc,) = map(self.api.alloc, self.api.allocs())
        self.assertEqual((alloc["ClientStatus"], alloc["Outcome"]), ("failed", "failed"))
        self.assertIn("max_run_duration", str(events(alloc)))
        self.assert_exit_code(alloc, 0)

    def test_task_that_ignores_the_signal_is_killed_after_its_grace(self):
        process, submitted = self.start(task(STUBBORN, KillTimeout=2 * SECOND))
        self.agent.kill()
        self.assert_on_time(wait_for_exit(process) - submitted, self.LIMIT_SECONDS + 2)
        self.agent.start()
        self.assert_exit_code(self.api.wait_for_alloc("failed"), 137)

    def test_task_that_ended_in_time_has_succeeded(self):
        process, _ = self.start(task("note start; gate finish"))
        self.agent.kill()
        self.journal.open_gate("finish")
        wait_for_exit(process)
        outlast(self.LIMIT_SECONDS)
        self.agent.start()
        self.assertEqual(self.api.wait_for_alloc("complete")["Outcome"], "succeeded")

    def test_limit_that_is_raised_in_place_replaces_the_first(self):
        script = "note start; sleep 5; note exit"
        self.start(task(script))
        self.api.register(batch(task(script), MaxRunDuration=600 * SECOND))
        self.api.wait_for_job("dead")
        self.assertEqual(self.journal.story(), ["main start", "main exit"])
        self.assertEqual(self.api.wait_for_alloc("complete")["Outcome"], "succeeded")


class StopThatNeverReachedTheShim(AgentCase):
    def stop_and_die_before_telling(self, *processes):
        """The shims are frozen while the test takes the agent's commands out of their FIFOs."""
        def take(fifo):
            with suppress(BlockingIOError):
                return os.read(fifo, 2**16)

        shims = [process.parent() for process in processes]
        for shim in shims:
            shim.signal(signal.SIGSTOP)
        wait_until(lambda: all(shim.status("State") == "T" for shim in shims), "frozen shims")
        paths = [path for path in (self.agent.data_dir / "client/runs").iterdir() if path.is_fifo()]
        fifos = [os.open(path, os.O_RDONLY | os.O_NONBLOCK) for path in paths]
        self.assertEqual(len(fifos), len(shims))
        self.api.stop()
        for fifo in fifos:
            wait_until(lambda: take(fifo), "the command to stop")
        self.agent.kill()
        for fifo in fifos:
            take(fifo)
            os.close(fifo)
        for shim in shims:
            shim.signal(signal.SIGCONT)

    @slow
    def test_task_has_its_whole_grace_and_its_sidecar_outlives_it(self):
        grace = 2
        self.api.run(service(
            task(STUBBORN, KillTimeout=grace * SECOND), hook(POLITE, "proxy", "prestart", True)))
        self.api.wait_for_event("Started")
        main, proxy = self.journal.process(), self.journal.process("proxy")
        self.stop_and_die_before_telling(main, proxy)
        outlast(grace + 1)
        self.assertEqual((main.alive(), proxy.alive()), (True, True))
        returned = time.time()
        self.agent.spawn()
        self.assertGreaterEqual(wait_for_exit(main) - returned, grace)
        self.assertEqual(len(self.journal.notes("main INT")), 1)
        self.assertGreaterEqual(self.journal.wait_for("proxy exit").time - returned, grace)
        self.agent.wait_until_ready()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 137)
