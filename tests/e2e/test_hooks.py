"""Termination hooks: the drain, and what happens when it takes too long."""

from harness.autoscaling import HEARTBEAT_TIMEOUT
from harness.case import slow
from harness.cluster import IMPATIENT
from harness.hooks import ONE_NEEDED, HookCase
from harness.jobs import GATED, LINGERING, SECOND, STUBBORN, service, task
from harness.waiting import wait_until

ONE_SHORT_ATTEMPT = {"drain_timeout": 1, "drain_retries": 1}


class Drain(HookCase):
    def test_hook_is_held_until_the_real_exit(self):
        self.start_node()
        self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.journal.wait_for("main INT")
        instance.wait_for_heartbeats()
        self.assertTrue(self.is_cordoned("i-0"))
        self.assertEqual(self.handler.entry("i-0")["Step"], "draining")
        self.journal.open_gate("exit")
        self.assert_drained(instance)
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 7)

    def test_only_copy_waits_for_its_replacement(self):
        self.start_node()
        alloc = self.api.run(service(**ONE_NEEDED))
        process = self.journal.process()
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.assert_undisturbed(alloc, process)
        self.start_node("i-1")
        self.assert_drained(instance)
        self.assertEqual(self.journal.story(), ["main start", "main start", "main exit"])
        self.assertFalse(self.is_cordoned("i-1"))

    def test_drain_that_is_called_off_is_set_again(self):
        self.start_fake_nodes()
        self.pin("i-0")
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.drover("node", "drain", "-disable", "node-0")
        wait_until(lambda: self.api.nodes()["node-0"]["Drain"], "the drain to be back")
        self.unpin("i-0")
        self.assert_drained(instance)

    def test_turns_go_in_order_of_arrival_and_the_rest_are_held(self):
        self.start_fake_nodes(3)
        order = ["i-2", "i-0", "i-1"]
        for instance_id in order:
            self.pin(instance_id)
        self.start_handler(max_drain_concurrency=1)
        instances = []
        for instance_id, step in zip(order, ("draining", "queued", "queued")):
            instances.append(self.autoscaling.terminate(instance_id))
            self.handler.wait_for(instance_id, step)
        instances[-1].wait_for_heartbeats()
        self.assertEqual([self.is_cordoned(each) for each in order], [True] * 3)
        for instance in instances:
            self.wait_for_reason(instance.id, "budget")
            draining = [node["InstanceID"] for node in self.api.nodes().values() if node["Drain"]]
            self.assertEqual(draining, [instance.id])
            self.unpin(instance.id)
            self.assert_drained(instance)

    def test_no_time_or_no_attempts_skips_the_drain(self):
        self.start_fake_nodes(2)
        for instance_id, flag in (("i-0", "drain_timeout"), ("i-1", "drain_retries")):
            self.pin(instance_id)
            self.start_handler(flag, **{flag: 0})
            self.assertEqual(self.autoscaling.terminate(instance_id).wait_for_end(), "CONTINUE")
            self.assertEqual(self.left_on[instance_id], [f"on-{instance_id}"])
            self.handler.terminate()


class Blocked(HookCase):
    def block(self, *tasks, **flags):
        self.start_node()
        self.alloc = self.pin("i-0", *tasks)
        self.process = self.journal.process()
        self.start_handler(**flags)
        return self.autoscaling.terminate("i-0")

    def test_force_comes_after_every_attempt_and_pause(self):
        instance = self.block(task(LINGERING), drain_timeout=1, drain_retries=2, drain_interval=1)
        self.handler.wait_for("i-0", "pausing", Attempt=1)
        self.assert_on_time(self.journal.wait_for("main INT").time - instance.held_at, 3)
        self.assert_drained(instance)
        self.assertIn("main exit", self.journal.story())
        self.assertTrue(self.api.alloc(self.alloc)["Stop"]["OverrodeBudget"])

    def test_force_caps_the_grace(self):
        instance = self.block(
            task(STUBBORN, KillTimeout=30 * SECOND), max_termination_grace_period=2,
            **ONE_SHORT_ATTEMPT)
        self.assert_drained(instance)
        self.assertIn("main INT", self.journal.story())
        self.assert_on_time(instance.ended_at - instance.held_at, 1 + 2)

    def test_hold_goes_on_trying(self):
        instance = self.block(on_drain_timeout="hold", drain_interval=1, **ONE_SHORT_ATTEMPT)
        self.handler.wait_for("i-0", "draining", Attempt=2)
        self.assert_undisturbed(self.alloc, self.process)
        self.unpin("i-0")
        self.assert_drained(instance)

    def assert_abandoned(self, instance):
        self.assertEqual(instance.wait_for_end(), "ABANDON")
        self.assert_on_time(instance.ended_at - instance.held_at, 1)
        self.assert_undisturbed(self.alloc, self.process)
        self.handler.wait_for("i-0", "removing", Result="ABANDON")
        self.handler.wait_for_metrics(
            failed_events_total=1, failed_node_drain_total=1, successful_events_total=0,
            terminating_instances_count=0)

    def test_abandon(self):
        self.assert_abandoned(self.block(on_drain_timeout="abandon", **ONE_SHORT_ATTEMPT))

    def test_force_with_no_grace_is_abandon(self):
        self.assert_abandoned(self.block(max_termination_grace_period=0, **ONE_SHORT_ATTEMPT))

    def test_time_to_process_ends_even_a_hold(self):
        self.autoscaling.put_hook(heartbeat_timeout=3)
        self.balancers.add_target_group("never-drained", "i-0")
        instance = self.block(on_drain_timeout="hold", max_time_to_process=2, **ONE_SHORT_ATTEMPT)
        self.assertEqual((instance.wait_for_end(), self.left_on["i-0"]), (HEARTBEAT_TIMEOUT, []))
        self.assert_on_time(instance.ended_at - instance.held_at, 1 + 3)  # From the last heartbeat.
        self.assertIn("main exit", self.journal.story())

    @slow
    def test_work_has_its_grace_before_the_global_timeout(self):
        self.autoscaling.put_hook(global_timeout=10)
        instance = self.block(task(LINGERING, KillTimeout=4 * SECOND), on_drain_timeout="hold")
        self.assert_drained(instance)
        grace_left = instance.held_at + 10 - self.journal.wait_for("main INT").time
        self.assertTrue(4 < grace_left < 8, grace_left)
        self.assertIn("main exit", self.journal.story())


class Membership(HookCase):
    settings = IMPATIENT

    def test_instance_with_no_node_is_let_go_and_cordoned_if_it_then_joins(self):
        self.start_handler(join_wait=1)
        instance = self.autoscaling.terminate("i-0")
        self.assertEqual(instance.wait_for_end(), "CONTINUE")
        self.assert_on_time(instance.ended_at - instance.held_at, 1)
        self.start_fake_nodes()
        self.wait_for_cordon("i-0")

    def test_node_that_joins_during_the_hold_is_drained(self):
        self.api.register(service())
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "starting")
        self.start_node()
        self.assert_drained(instance)
        self.assertTrue(self.is_cordoned("i-0"))

    @slow
    def test_node_is_removed_only_once_it_is_down(self):
        self.start_bystander()
        node = self.start_node()
        self.start_handler()
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.handler.wait_for("i-0", "removing", Result="CONTINUE", Heartbeating=False)
        node.kill()
        node.start()
        self.assertTrue(self.is_cordoned("i-0"))
        node.power_off()
        self.handler.wait_for("i-0", "done")
        self.assertEqual(list(self.api.nodes()), ["bystander-0"])
        self.handler.wait_for_metrics(successful_node_delete_total=1, failed_node_delete_total=0)

    @slow
    def test_dead_node_does_not_hold_its_hook(self):
        self.start_bystander()
        node = self.start_node()
        self.pin("i-0")
        self.journal.process()
        self.start_handler()
        node.power_off()
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.handler.wait_for("i-0", "done")
        self.assertEqual(list(self.api.nodes()), ["bystander-0"])
