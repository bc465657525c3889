"""Variable locks when something fails. The parity cases cover their routes and flags."""

import time

from harness.case import SLACK_SECONDS, Case, slow
from harness.journal import SHELL_FUNCTIONS
from harness.waiting import wait_for_exit, wait_until

ROUTE = "/v1/var/leader"
TTL_SECONDS = 10  # This is the shortest allowed.
DELAY_SECONDS = 1
OBEDIENT = "trap 'note TERM; exit 0' TERM; note start; gate finish; note exit"


class Locks(Case):
    def setUp(self):
        super().setUp()
        self.start_agent(client=None)

    def hold(self, name, script=OBEDIENT):
        """Starts `var lock`, whose child writes notes as the task `name` would."""
        self.output = self.sandbox.new_file("lock-", ".txt")
        script = f"NOMAD_TASK_NAME={name} E2E_NODE=none\n{SHELL_FUNCTIONS}{script}"
        return self.drover.spawn(
            "var", "lock", f"-ttl={TTL_SECONDS}s", f"-delay={DELAY_SECONDS}s", "-backoff=200ms",
            "-max-retry=500", "-shell=false", "leader", "bash", "-c", script,
            output=self.output)

    def lock(self):
        return self.api.get(ROUTE).get("Lock")

    def assert_exits(self, command, code):
        wait_until(lambda: command.poll() is not None, self.output.read_text)
        self.assertEqual(command.returncode, code, self.output.read_text())

    def restart_server(self):
        self.agent.kill()
        self.agent.start()

    def test_holder_keeps_the_lock_across_a_restart_and_then_hands_it_on(self):
        self.api.put_variable("leader", kept="yes")
        first = self.hold("first")
        self.journal.process("first")
        second, lock = self.hold("second"), self.lock()
        self.restart_server()
        self.assertEqual(self.lock(), lock)
        self.assertEqual(self.api.request("PUT", ROUTE, {"Items": {"a": "b"}}).status, 409)
        self.api.put(ROUTE, {"Lock": {"ID": lock["ID"]}}, **{"lock-renew": ""})

        self.journal.open_gate("finish")
        for command in first, second:
            self.assert_exits(command, 0)
        self.assertEqual(
            self.journal.story(), ["first start", "first exit", "second start", "second exit"])
        self.assertIsNone(self.lock())
        self.assertEqual(self.api.get(ROUTE)["Items"], {"kept": "yes"})

    @slow
    def test_dead_holders_lock_lapses_a_whole_term_after_a_restart(self):
        first = self.hold("first")
        child = self.journal.process("first")
        first.kill()
        wait_for_exit(child)
        self.agent.kill()
        before = time.time()
        self.agent.start()
        after = time.time()
        second = self.hold("second", "note start")
        term = 2 * TTL_SECONDS + DELAY_SECONDS
        taken = self.journal.wait_for("second start").time
        self.assertGreaterEqual(taken, before + term)
        self.assertLess(taken, after + term + SLACK_SECONDS)
        self.assert_exits(second, 0)

    def test_child_is_ended_when_its_lock_is_released_by_another(self):
        command = self.hold("main")
        self.journal.process()
        self.api.put(ROUTE, {"Lock": {"ID": self.lock()["ID"]}}, **{"lock-release": ""})
        self.assert_exits(command, 1)
        self.assertEqual(self.journal.story(), ["main start", "main TERM"])
        self.assertIn("lock was lost", self.output.read_text())

    @slow
    def test_stubborn_child_is_gone_before_a_silent_server_could_free_the_lock(self):
        began = time.time()
        command = self.hold(
            "main", "trap 'note TERM' TERM; (trap '' TERM; note helper; idle) & note start; idle")
        family = self.journal.process(), self.journal.wait_for("main helper").process()
        self.agent.freeze()
        frozen = time.time()
        self.assertGreaterEqual(self.journal.wait_for("main TERM").time - began, TTL_SECONDS)
        self.assertLess(wait_for_exit(*family) - frozen, 2 * TTL_SECONDS)
        self.assert_exits(command, 1)

    def test_signal_reaches_the_child_and_the_lock_is_released(self):
        command = self.hold("main")
        self.journal.process()
        command.terminate()
        self.assert_exits(command, 0)
        self.assertEqual(self.journal.story(), ["main start", "main TERM"])
        self.assertIsNone(self.lock())

    def test_lock_is_held_until_what_the_command_started_has_stopped(self):
        command = self.hold(
            "main",
            "(trap 'note TERM; gate finish; exit' TERM; note helper; idle) & note start; wait")
        shell, helper = self.journal.process(), self.journal.wait_for("main helper").process()
        command.terminate()
        self.journal.wait_for("main TERM")
        wait_for_exit(shell)
        self.assertIsNotNone(self.lock())
        self.journal.open_gate("finish")
        wait_for_exit(helper)
        self.assert_exits(command, 1)
        self.assertIsNone(self.lock())

    def test_killed_holder_leaves_nothing_of_the_command(self):
        command = self.hold("main", "(note helper; idle) & note start; wait")
        family = self.journal.process(), self.journal.wait_for("main helper").process()
        command.kill()
        wait_for_exit(*family)
        self.assertIsNotNone(self.lock())
