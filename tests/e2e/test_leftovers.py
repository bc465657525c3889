"""no-leftovers: nothing outlives its task."""

from harness import processes
from harness.case import AgentCase, Case, needs_root, nobody
from harness.jobs import DAEMON, POLITE, SECOND, batch, restarts, service, task
from harness.waiting import wait_until


class DaemonTests:
    def start(self, job):
        self.alloc = self.api.run(job)
        self.journal.process()
        return self.journal.wait_for("main daemon").process()

    def test_daemon_ends_at_stop(self):
        daemon = self.start(service(task(DAEMON + POLITE, KillTimeout=SECOND)))
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.assertFalse(daemon.alive())

    def test_daemon_ends_before_a_requested_restart(self):
        daemon = self.start(service(task(DAEMON + POLITE, KillTimeout=SECOND)))
        self.api.put(f"/v1/client/allocation/{self.alloc['ID']}/restart", {})
        self.journal.process(nth=2)
        self.assertFalse(daemon.alive())

    def test_daemon_ends_before_a_restart_after_a_crash(self):
        main = task(DAEMON + POLITE, KillTimeout=SECOND)
        daemon = self.start(service(main, RestartPolicy=restarts(1)))
        self.journal.process().kill()
        self.journal.process(nth=2)
        self.assertFalse(daemon.alive())

    def test_daemon_ends_with_its_batch_task(self):
        daemon = self.start(batch(task(DAEMON + "note start; gate exit", KillTimeout=SECOND)))
        self.journal.open_gate("exit")
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 0)
        self.assertFalse(daemon.alive())


class AsCurrentUser(DaemonTests, AgentCase):
    def test_cgroups_and_shim_go_with_the_task(self):
        self.api.run(service())
        folders = self.journal.process().cgroups() - self.agent.process.cgroups()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        wait_until(lambda: not any(path.exists() for path in folders), f"{folders} to go")
        wait_until(lambda: processes.descendants() == [self.agent.process], "the shim's exit")


@needs_root
class AsNobody(DaemonTests, Case):
    """Without root there is no cgroup to hold the task's processes."""

    def setUp(self):
        super().setUp()
        self.start_agent(dev=True, user=nobody())
