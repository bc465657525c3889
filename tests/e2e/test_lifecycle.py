"""order: what provides starts before, and outlives, what uses it."""

import time

from harness.case import AgentCase
from harness.jobs import BRIEF, LINGERING, POLITE, SECOND, STUBBORN, batch, hook, service, task
from harness.waiting import wait_for_exit


def proxy(script=LINGERING, **fields):
    return hook(script, "proxy", "prestart", sidecar=True, **fields)


class Start(AgentCase):
    def test_prestart_then_main_then_poststart(self):
        self.api.register(service(
            hook(BRIEF, "announce", "poststart"), task(), hook(BRIEF, "init", "prestart"), proxy()))
        self.journal.wait_for("announce exit")
        self.assert_order("init exit", "main start")
        self.assert_order("proxy start", "main start")
        self.assert_order("init exit", "announce start")
        main, announce = (self.api.wait_for_event("Started", name) for name in ("main", "announce"))
        self.assertLessEqual(main["Time"], announce["Time"])
        self.api.wait_for_alloc("running")

    def test_failed_prestart_keeps_main_from_starting(self):
        self.api.run(service(hook("exit 1", "init", "prestart"), task()), "failed")
        self.assertEqual(self.journal.story(), [])

    def test_stop_during_prestart_keeps_main_from_starting(self):
        self.api.register(service(hook(POLITE, "init", "prestart"), task()))
        self.journal.process("init")
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assertEqual(self.journal.story(), ["init start", "init exit"])


class End(AgentCase):
    def test_stop_ends_main_then_sidecars_then_runs_poststop(self):
        self.api.run(service(hook(BRIEF, "after", "poststop"), proxy(), task(LINGERING)))
        self.journal.process("proxy")
        self.journal.process()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assert_order("main exit", "proxy INT", "proxy exit", "after start", "after exit")

    def test_each_stage_has_its_own_grace(self):
        self.api.run(service(
            proxy(STUBBORN, KillTimeout=SECOND), task(STUBBORN, KillTimeout=2 * SECOND)))
        sidecar = self.journal.process("proxy")
        self.journal.process()
        asked = time.time()
        self.api.stop()
        self.assert_on_time(wait_for_exit(sidecar) - asked, 3)
        self.assert_on_time(self.journal.wait_for("proxy INT").time - asked, 2)

    def test_poststop_runs_past_its_kill_timeout(self):
        after = hook("sleep 3; note exit", "after", "poststop", KillTimeout=SECOND)
        self.api.run(service(task(), after))
        self.journal.process()
        self.api.stop()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 0, "after")
        self.assert_order("main exit", "after exit")

    def test_finished_batch_task_ends_its_sidecar(self):
        self.api.register(
            batch(proxy(), task("gate go; note exit"), hook(BRIEF, "after", "poststop")))
        self.journal.process("proxy")
        self.journal.open_gate("go")
        self.api.wait_for_alloc("complete")
        self.assert_order("main exit", "proxy INT", "proxy exit", "after start", "after exit")

    def test_failed_task_ends_its_siblings_and_runs_poststop(self):
        self.api.register(service(
            task("gate go; exit 1"), task(name="sibling"), hook(BRIEF, "after", "poststop")))
        self.journal.process("sibling")
        self.journal.open_gate("go")
        self.api.wait_for_event("Sibling Task Failed", "sibling")
        self.journal.wait_for("after exit")
        self.api.wait_for_alloc("failed")
        self.assert_order("sibling exit", "after start")


class Leader(AgentCase):
    def test_its_exit_ends_the_others(self):
        self.api.register(batch(task("gate go; note exit", Leader=True), task(name="follower")))
        self.journal.process("follower")
        self.journal.open_gate("go")
        self.api.wait_for_alloc("complete")
        self.api.wait_for_event("Leader Task Dead", "follower")
        self.assert_order("main exit", "follower exit")

    def test_is_stopped_first(self):
        self.api.run(service(task(name="follower"), task(LINGERING, Leader=True)))
        self.journal.process("follower")
        self.journal.process()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assert_order("main exit", "follower exit")
