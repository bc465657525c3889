"""The grace is the smaller of the task's kill_timeout and the node's max_kill_timeout."""

import time

from harness.api import events
from harness.case import AgentCase, Case, slow
from harness.jobs import POLITE, SECOND, STUBBORN, service, task
from harness.waiting import wait_for_exit

JOB_FILE = """
job "app" {
  group "group" {
    task "main" {
      driver = "raw_exec"
      %s

      config {
        command = "/bin/bash"
        args    = ["local/script.sh"]
      }

      template {
        destination = "local/script.sh"
        data        = <<-EOT
          note() { echo "main $1 $BASHPID $EPOCHREALTIME $E2E_NODE" >> "$E2E_JOURNAL/notes"; }
          trap 'note INT' INT
          note start
          while true; do sleep 0.2; done
        EOT
      }
    }
  }
}
"""
TEN_MINUTES = JOB_FILE % 'kill_timeout = "10m"'


class Grace(Case):
    def assert_stop_takes(self, seconds, limited_by):
        process = self.journal.process()
        self.api.wait_for_alloc("running")
        asked = time.time()
        self.api.stop()
        self.assert_on_time(wait_for_exit(process, timeout=seconds + 15) - asked, seconds)
        self.assertEqual(self.journal.story(), ["main start", "main INT"])

        alloc = self.api.wait_for_alloc("complete")
        (killing,) = events(alloc, kind="Killing")
        self.assertEqual(
            killing["DisplayMessage"], f"Sent interrupt. Waiting {seconds}s before force killing")
        self.assertEqual(killing["KillTimeout"], seconds * SECOND)
        self.assertEqual([e["Type"] for e in events(alloc)][-2:], ["Terminated", "Killed"])
        self.assert_exit_code(alloc, 137)
        self.assertEqual(killing["Details"].get("limited_by"), limited_by)

    @slow
    def test_ten_minutes_are_cut_to_thirty_seconds(self):
        self.start_agent()
        self.drover("job", "run", "-detach", self.sandbox.write("app.hcl", TEN_MINUTES))
        self.assert_stop_takes(30, "max_kill_timeout")

    @slow
    def test_default_is_five_seconds(self):
        self.start_agent()
        self.drover("job", "run", "-detach", self.sandbox.write("app.hcl", JOB_FILE % ""))
        self.assert_stop_takes(5, "kill_timeout")

    def test_task_may_ask_for_less(self):
        self.start_agent()
        self.api.register(service(task(STUBBORN, KillTimeout=SECOND)))
        self.assert_stop_takes(1, "kill_timeout")

    def test_node_may_allow_less(self):
        self.start_agent(client='max_kill_timeout = "1s"')
        self.api.register(service(task(STUBBORN, KillTimeout=60 * SECOND)))
        self.assert_stop_takes(1, "max_kill_timeout")

    def test_node_may_allow_more(self):
        self.start_agent(client='max_kill_timeout = "5m"')
        reply = self.api.register(service(task(POLITE, KillTimeout=45 * SECOND)))
        self.assertNotIn("max_kill_timeout", reply["Warnings"])
        self.journal.process()
        self.api.stop()
        self.assertEqual(self.api.wait_for_event("Killing")["KillTimeout"], 45 * SECOND)

    def test_task_that_exits_is_not_waited_for(self):
        self.start_agent()
        self.api.run(service(task(POLITE, KillTimeout=30 * SECOND)))
        self.journal.process()
        asked = time.time()
        self.api.stop()
        alloc = self.api.wait_for_alloc("complete")
        self.assert_on_time(time.time() - asked, 0)
        self.assert_exit_code(alloc, 0)

    @slow
    def test_second_stop_does_not_extend_it(self):
        self.start_agent()
        script = "trap 'note INT; sleep 5; note late' INT; note start; idle"
        self.api.run(service(task(script, KillTimeout=7 * SECOND)))
        process = self.journal.process()
        asked = time.time()
        self.api.stop()
        self.journal.wait_for("main late")
        self.api.stop()
        self.assert_on_time(wait_for_exit(process) - asked, 7)
        self.assertEqual(len(self.journal.notes("main INT")), 1)


class Warnings(AgentCase):
    def warnings(self, kill_timeout):
        body = {"Job": service(task(KillTimeout=kill_timeout * SECOND))}
        routes = ("/v1/validate/job", "/v1/job/app/plan", "/v1/jobs")
        return {route: self.api.put(route, body)["Warnings"] for route in routes}

    def assert_commands_warn(self, cli):
        path = self.sandbox.write("app.hcl", TEN_MINUTES)
        self.assertIn("max_kill_timeout", cli("job", "validate", path).text)
        self.assertIn("max_kill_timeout", cli("job", "plan", path, code=1).text)
        self.assertIn("max_kill_timeout", cli("job", "run", "-detach", path).text)

    def test_api_names_the_setting_and_the_cap(self):
        for route, warnings in self.warnings(600).items():
            self.assertIn("max_kill_timeout", warnings, route)
            self.assertIn("30s", warnings, route)

    def test_api_is_silent_up_to_the_cap(self):
        for route, warnings in self.warnings(30).items():
            self.assertNotIn("max_kill_timeout", warnings, route)

    def test_drover_shows_them(self):
        self.assert_commands_warn(self.drover)

    def test_nomad_shows_them(self):
        self.assert_commands_warn(self.nomad)
