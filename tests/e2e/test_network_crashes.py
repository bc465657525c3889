"""A node that dies at any point gets its networks back, and in the end leaves nothing of them."""

import itertools
import shutil
from contextlib import contextmanager

from harness import processes
from harness.alloc_networks import (
    BRIDGE, NODE, ONE_ADDRESS, PORT, PORTMAP, CniCase, NodeCase, need, networked)
from harness.case import slow
from harness.jobs import restarts
from harness.waiting import wait_for_exit, wait_until

# A task that has no owner is stopped with SIGTERM.
GATED = "trap 'note TERM; gate exit; note exit; exit' TERM INT; note start; idle"


class Kills(NodeCase):
    """strace kills the agent as one of its threads begins its nth call of a kind."""

    def setUp(self):
        need("strace")
        super().setUp()
        self.start_node(ONE_ADDRESS)  # So whatever one round leaves is in the way of the next.
        self._names = (f"job-{number}" for number in itertools.count())

    @contextmanager
    def trap(self, call, nth):
        errors = self.sandbox.new_file("strace-", ".log")
        with errors.open("wb") as file:
            tracer = processes.spawn(
                ["strace", "-f", "-b", "execve", "-o", "/dev/null", "-e", f"trace={call}",
                 "-e", f"inject={call}:signal=KILL:when={nth}", "-p", str(self.node.process.pid)],
                stderr=file)
        try:
            wait_until(lambda: errors.read_text().endswith("\n"), "strace to attach")
            if "attached" not in errors.read_text():
                self.skipTest(f"cannot trace: {' '.join(errors.read_text().split())}")
            yield
        finally:
            tracer.terminate()
            tracer.wait()

    def dies(self, call, nth, action, is_done):
        with self.trap(call, nth):
            action()
            wait_until(lambda: not self.node.running() or is_done(), f"{call} number {nth}")
        try:
            self.node.api.request("GET", "/v1/agent/health")
            return False
        except OSError:
            self.node.wait_for_exit()
            return True

    def at_each_step(self, calls, one_round, first=1, stride=1):
        for call in calls:
            for nth in itertools.count(first, stride):
                try:
                    has_died = one_round(next(self._names), call, nth)
                    self.wait_until_clean()
                except AssertionError as error:
                    raise AssertionError(f"after a kill at {call} number {nth}") from error
                if not has_died:
                    self.assertGreater(nth, first, f"the agent never calls {call}")
                    break

    def start_dies(self, name, call, nth):
        return self.dies(
            call, nth, lambda: self.api.register(networked(name, RestartPolicy=restarts(1))),
            lambda: self.journal.notes(f"{name} start"))

    def check_set_up_goes_on(self, *calls, **steps):
        def one_round(name, call, nth):
            if has_died := self.start_dies(name, call, nth):
                self.node.start()
            self.assert_connected(self.space_of(name))
            self.stop_job(name)
            if BRIDGE in NODE.links():
                NODE.ip(f"link delete {BRIDGE}")  # Making it has steps too.
            return has_died

        self.at_each_step(calls, one_round, **steps)

    def test_set_up_of_the_namespace(self):
        self.check_set_up_goes_on("unshare", "mount")

    @slow
    def test_set_up_at_odd_netlink_requests(self):
        self.check_set_up_goes_on("sendto", stride=2)

    @slow
    def test_set_up_at_even_netlink_requests(self):
        self.check_set_up_goes_on("sendto", first=2, stride=2)

    @slow
    def test_set_up_is_called_off(self):
        def one_round(name, call, nth):
            has_died = self.start_dies(name, call, nth)
            self.api.stop(name, purge="true")
            if has_died:
                self.node.start()
            self.probe(self.node)
            return has_died

        self.at_each_step(["mount", "sendto"], one_round, stride=7)

    def check_tear_down(self, *calls):
        def one_round(name, call, nth):
            self.assert_connected(self.start_job(name))
            if has_died := self.dies(
                    call, nth, lambda: self.api.stop(name), lambda: not self.records()):
                self.node.start()
            return has_died

        self.at_each_step(calls, one_round)

    @slow
    def test_tear_down_of_links_and_flows(self):
        self.check_tear_down("sendto")

    @slow
    def test_tear_down_of_files(self):
        self.check_tear_down("umount2", "unlink", "unlinkat")


class Reboots(NodeCase):
    def setUp(self):
        super().setUp()
        self.start_node(ONE_ADDRESS)
        self.start_job(RestartPolicy=restarts(1))

    def assert_comes_back(self):
        self.node.start()
        self.assert_connected(self.space_of(nth=2))
        self.stop_job()
        self.wait_until_clean()

    def test_network_is_made_again(self):
        self.reboot()
        self.assert_comes_back()

    def test_network_is_made_again_under_the_same_kernel(self):
        """As when the agent's own container is restarted."""
        self.reboot(new_boot_id=False)
        self.assert_comes_back()

    def test_record_that_never_reached_the_disk(self):
        self.reboot()
        (record,) = self.node.data_dir.glob("client/networks/*/record.json")
        record.write_text("")
        self.assert_comes_back()

    def test_job_that_was_stopped_meanwhile(self):
        self.reboot()
        self.api.stop()
        self.node.start()
        self.wait_until_clean()
        self.assert_connected(self.start_job("next"))


class LostStore(CniCase):
    def lose_store(self):
        self.node.kill()
        for file in self.node.data_dir.glob("client/state.db*"):
            file.unlink()

    def check_network_lasts_until_the_exit(self, mode):
        old = self.start_job("old", mode=mode, script=GATED)
        process = self.journal.process("old")
        self.lose_store()
        self.api.stop("old", purge="true")
        self.node.start()
        self.journal.wait_for("old TERM")
        self.api.register(networked("new", mode))
        self.probe(self.node)
        self.assert_connected(old)
        self.journal.open_gate("exit")
        wait_for_exit(process)
        self.assert_connected(self.space_of("new"))
        self.assert_order("old exit", "new start")
        self.stop_job("new")
        self.wait_until_clean()

    def test_bridge(self):
        self.start_node(ONE_ADDRESS)
        self.check_network_lasts_until_the_exit("bridge")

    def test_cni(self):
        self.define(self.bridge_plugin("172.26.64.0/30"), PORTMAP)
        self.start_node()
        self.check_network_lasts_until_the_exit("cni/net")

    def test_task_that_ended_meanwhile(self):
        self.start_node()
        self.start_job()
        self.lose_store()
        self.journal.process("app").kill()
        self.api.stop(purge="true")
        self.node.start()
        self.wait_until_clean()

    def test_new_node_on_the_machine_takes_over_from_a_dead_one(self):
        self.start_node()
        self.start_job("old")
        self.end_processes_and_mounts()
        self.api.purge_node("one")
        shutil.rmtree(self.node.data_dir)
        wait_until(lambda: not NODE.ip(f"link show master {BRIDGE}"), "the old veth to go")
        self.api.stop("old", purge="true")
        self.start_node(name="two")
        self.assert_connected(self.start_job(port=PORT + 1), PORT + 1)
        self.assert_reaches(self.other, NODE, inner=PORT)
