"""An engine that is frozen or away: its containers' state is unknown, and stops go on."""

import signal
import time

from harness import processes
from harness.api import events
from harness.case import slow
from harness.docker import DockerCase, running
from harness.jobs import batch, task
from harness.waiting import outlast, wait_for_exit, wait_until

RESTARTS = 'attempts = 2\ndelay = "100ms"'

# Answers SIGHUP with a line, and exits when /alloc/exit appears.
TALKER = running(
    "trap 'echo HUP' HUP; trap 'touch /alloc/TERM' TERM; echo ready;"
    "until [ -e /alloc/exit ]; do sleep 0.1; done; exit 42")


class OutageCase(DockerCase):
    def setUp(self):
        super().setUp()
        self.start_agent()

    def start(self, **options):
        self.alloc = self.launch(command=TALKER, **{"restart": RESTARTS} | options)
        self.folder = self.agent.alloc_dir(self.alloc) / "alloc"
        self.process = self.engine.process(self.alloc)
        self.wait_for_logs("ready\n")

    def shims(self):
        return [p for p in processes.descendants() if p.name == "drover-shim"]

    def wait_for_logs(self, text):
        def logs():
            return self.api.logs(self.alloc)

        wait_until(lambda: logs() == text, lambda: f"{text!r}, not {logs()!r}")

    def wait_for_engine_in_why(self):
        def why():
            return self.drover("why", "app").text

        wait_until(lambda: "Docker engine" in why(), lambda: f"the engine in {why()}")

    def assert_undisturbed(self):
        self.api.run(batch(task("true"), name=f"probe-{time.time_ns()}"), "complete")
        (alloc,) = self.api.allocs()
        self.assertEqual((alloc["DesiredStatus"], alloc["ClientStatus"]), ("run", "running"))
        self.assertEqual(events(alloc, kind="Terminated"), [])
        self.assertTrue(self.process.alive())

    def assert_carries_on(self):
        def heard():
            self.drover("alloc", "signal", "-s", "SIGHUP", self.alloc["ID"])
            return self.api.logs(self.alloc).startswith("ready\nHUP\n")

        self.wait_for_health(True)
        self.assert_undisturbed()
        wait_until(heard, "new output")
        (self.folder / "exit").touch()
        self.assertEqual(self.api.wait_for_event("Terminated")["ExitCode"], 42)


class Outage(OutageCase):
    @slow
    def test_frozen_engine_means_unknown(self):
        self.start(kind="system")
        self.engine.freeze()
        self.wait_for_health(False)
        self.wait_for_engine_in_why()
        self.assert_undisturbed()
        self.agent.kill()
        self.agent.start()
        self.assert_undisturbed()
        self.engine.thaw()
        self.assert_carries_on()

    def test_stop_keeps_its_timetable_while_the_engine_is_frozen(self):
        self.start(task='kill_timeout = "3s"')
        self.engine.freeze()
        asked = time.time()
        self.api.stop()
        wait_until((self.folder / "TERM").exists, "the signal")
        self.assert_on_time(wait_for_exit(self.process) - asked, 3)
        self.engine.thaw()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 137)

    def test_usage_is_known_while_the_engine_is_frozen(self):
        self.start()
        self.engine.freeze()
        asked = time.time()
        usage = self.api.get(f"/v1/client/allocation/{self.alloc['ID']}/stats")["ResourceUsage"]
        self.assert_on_time(time.time() - asked, 0)
        self.assertGreater(usage["MemoryStats"]["Usage"], 0)

    def test_exit_while_the_engine_is_frozen_is_reported_after(self):
        self.start(restart="attempts = 0")
        self.engine.freeze()
        (self.folder / "exit").touch()
        wait_for_exit(self.process)
        self.engine.thaw()
        self.assert_exit_code(self.api.wait_for_alloc("failed"), 42)

    def test_start_that_the_engine_sits_on_can_be_stopped(self):
        self.engine.freeze()
        self.submit()
        self.api.wait_for_event("Task Setup")
        asked = time.time()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assert_on_time(time.time() - asked, 0)

    def test_why_names_a_start_that_the_engine_sits_on(self):
        self.engine.freeze("containerd")
        self.submit(task='kill_timeout = "1s"')
        wait_until(self.shims, "the shim")
        self.api.stop()
        self.wait_for_engine_in_why()
        self.engine.thaw()
        self.api.wait_for_alloc("complete")

    def test_adoption_does_not_call_a_container_started_that_is_not(self):
        self.engine.freeze("containerd")
        self.submit(command=TALKER)
        wait_until(self.shims, "the shim")
        self.agent.kill()
        self.agent.start()
        self.api.run(batch(task("true"), name="probe"), "complete")
        self.assertEqual([alloc["ClientStatus"] for alloc in self.api.allocs()], ["pending"])
        self.engine.thaw()
        self.api.wait_for_alloc("running")

    def test_stop_that_is_too_late_for_a_start_holds_without_an_agent(self):
        self.engine.freeze("containerd")
        self.submit(command=TALKER, task='kill_timeout = "1s"')
        (shim,) = wait_until(self.shims, "the shim")
        self.api.stop()
        self.wait_for_engine_in_why()
        self.agent.kill()
        self.engine.thaw()
        wait_for_exit(shim)
        self.assertEqual(self.engine.containers(), [])
        self.agent.start()

    def test_lost_shim_whose_container_is_gone_needs_no_engine(self):
        self.start()
        self.agent.kill()
        self.shims()[0].kill()
        self.engine.end()
        wait_for_exit(self.process)
        self.agent.start()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.engine.start()

    def test_restart_waits_for_the_engine(self):
        self.start(restart='attempts = 1\ndelay = "2s"')
        self.process.kill()
        self.api.wait_for_event("Restarting")
        self.engine.end()
        self.wait_for_engine_in_why()
        outlast(3)
        self.engine.start()
        self.wait_for_logs("ready\n" * 2)

    def test_lost_shim_is_not_replaced_while_its_container_may_run(self):
        self.start()
        self.engine.freeze()
        self.shims()[0].kill()
        self.wait_for_engine_in_why()
        self.assert_undisturbed()
        self.engine.thaw()
        self.wait_for_logs("ready\n" * 2)
        self.assertFalse(self.process.alive())

    def test_containers_that_end_with_the_engine_are_restarted_at_its_return(self):
        self.start()
        self.engine.end(number=signal.SIGKILL)
        self.wait_for_health(False)
        self.assert_undisturbed()
        self.wait_for_engine_in_why()
        self.process.kill()
        self.engine.start()
        self.wait_for_logs("ready\n" * 2)
        self.assertEqual(len(self.engine.containers()), 1)

    def test_orderly_restart_of_the_engine_costs_one_attempt(self):
        alloc = self.launch(restart='attempts = 1\ndelay = "100ms"')
        self.engine.end()
        self.wait_for_health(False)
        self.engine.start()
        wait_until(
            lambda: len(events(self.api.alloc(alloc), kind="Started")) == 2,
            lambda: f"a second start: {events(self.api.alloc(alloc))}")

    def test_container_that_is_removed_by_hand_is_restarted(self):
        self.start()
        self.engine.request("DELETE", f"/containers/{self.engine.containers()[0]}", force=1)
        self.wait_for_logs("ready\n" * 2)
        self.assert_exit_code(self.api.alloc(self.alloc), 137)


class LiveRestore(OutageCase):
    engine_flags = ("--live-restore",)

    def test_task_outlives_the_engine_and_an_agent_that_starts_without_it(self):
        self.start(kind="system")
        self.engine.end()
        self.wait_for_health(False)
        self.assert_undisturbed()
        self.agent.terminate()
        self.agent.start()
        self.assert_undisturbed()
        self.engine.start(*self.engine_flags)
        self.assert_carries_on()

    def test_exit_in_the_engines_absence_is_reported_after(self):
        self.start(restart="attempts = 0")
        self.engine.end()
        (self.folder / "exit").touch()
        wait_for_exit(self.process)
        self.engine.start(*self.engine_flags)
        self.assert_exit_code(self.api.wait_for_alloc("failed"), 42)

    def test_stop_goes_on_without_the_engine(self):
        self.start(task='kill_timeout = "2s"')
        self.engine.end()
        asked = time.time()
        self.api.stop()
        self.assert_on_time(wait_for_exit(self.process) - asked, 2)
        self.assertTrue((self.folder / "TERM").exists())
        self.engine.start(*self.engine_flags)
        self.api.wait_for_alloc("complete")
