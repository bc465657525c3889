"""Each form of message that the handler's queue may get."""

import time

from harness import notices
from harness.autoscaling import Instance
from harness.case import slow
from harness.hooks import ONE_NEEDED, HookCase
from harness.jobs import LINGERING, SECOND, STUBBORN, service, task
from harness.notices import rebalance_advice, spot_interruption, through_sns
from harness.waiting import wait_for_exit

FORMS = (
    notices.direct,
    notices.through_event_bridge,
    lambda instance: through_sns(notices.direct(instance)),
    lambda instance: through_sns(notices.through_event_bridge(instance)),
)


class Forms(HookCase):
    with_moto = True

    def test_each_form_and_what_cannot_be_read(self):
        self.start_fake_nodes(len(FORMS) + 1)
        self.start_handler()
        self.autoscaling.wait_for_calls("DescribeAutoScalingInstances")  # It would find them too.
        spared = f"i-{len(FORMS)}"
        hook = notices.direct(Instance(
            spared, "web", hook=self.autoscaling.groups["web"]["lifecycle-manager"], token="t",
            held_at=time.time()))
        unreadable = [
            "not JSON", '{"LifecycleTransition": ', "[]", "null", "[" * 10000, {"other": "kind"},
            {"Type": "Notification", "Message": "Hello"}, hook | {"EC2InstanceId": ""},
            hook | {"EC2InstanceId": 7}, hook | {"LifecycleTransition": notices.LAUNCHING},
            notices.event("aws.ec2", "EC2 Instance State-change Notification", {}),
            spot_interruption(spared, seconds_left=-600, action="stop"),
        ]
        for body in (*unreadable, notices.hook_added("web"), rebalance_advice(spared)):
            self.queue.send(body)
        self.assert_drained(*[
            self.autoscaling.terminate(f"i-{number}", form=form)
            for number, form in enumerate(FORMS)])
        self.wait_for_empty_queue()
        self.handler.wait_for_metrics(
            successful_events_total=len(FORMS), rejected_events_total=len(unreadable),
            unreadable_messages_total=len(unreadable))
        self.assertIn("EC2_INSTANCE_LAUNCHING", self.handler.log())
        self.assertFalse(self.is_cordoned(spared))


class Stale(HookCase):
    def test_message_for_a_hook_that_has_ended_touches_no_node(self):
        self.start_fake_nodes()
        self.autoscaling.put_hook(heartbeat_timeout=0)
        self.autoscaling.terminate("i-0").wait_for_end()
        self.start_handler()
        self.handler.wait_for_metrics(rejected_events_total=1)
        self.handler.wait_for("i-0", "done")
        self.wait_for_empty_queue()
        self.assertFalse(self.is_cordoned("i-0"))


class Spot(HookCase):
    @slow
    def test_grace_is_cut_to_fit_and_no_turn_is_needed(self):
        self.start_node("i-0")
        self.start_node("i-1")
        self.pin("i-0", task(STUBBORN, KillTimeout=30 * SECOND))
        self.pin("i-1", task(name="other"))
        process = self.journal.process()
        self.balancers.add_target_group("web", "i-0")
        self.start_handler(max_drain_concurrency=1)
        self.autoscaling.terminate("i-1")
        self.handler.wait_for("i-1", "draining")

        reclaimed_at = time.time() + 6
        self.queue.send(spot_interruption("i-0", seconds_left=6))
        self.journal.wait_for("main INT")
        self.balancers.wait_for_calls("DeregisterTargets")
        self.assertTrue(process.alive())
        self.assertLess(wait_for_exit(process), reclaimed_at)
        self.assert_nothing_completed()

    def test_hook_shares_the_drain_and_its_deadline(self):
        self.start_node()
        self.pin("i-0", task(LINGERING, KillTimeout=5 * SECOND))
        self.journal.process()
        self.start_handler(on_drain_timeout="hold")
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.queue.send(spot_interruption("i-0", seconds_left=7))
        self.assert_drained(instance)
        self.assertEqual(self.journal.story(), ["main start", "main INT", "main exit"])

    def test_budget_holds_while_there_is_time_and_a_stranger_is_left_alone(self):
        self.start_node()
        alloc = self.api.run(service(**ONE_NEEDED))
        process = self.journal.process()
        self.balancers.add_target_group("web", "i-stranger")
        self.start_handler(join_wait=0)
        self.queue.send(spot_interruption("i-stranger"))
        self.queue.send(spot_interruption("i-0"))
        entry = self.handler.wait_for("i-0", "draining", "spot")
        self.assertTrue(110 < entry["TimeLeft"] / SECOND <= 120, entry)
        self.api.wait_for_reason("room", "node-0")
        self.assert_undisturbed(alloc, process)
        self.start_node("i-1")
        self.handler.wait_for("i-0", "removing", "spot")
        self.assertEqual(self.journal.story(), ["main start", "main start", "main exit"])
        self.assertEqual(self.balancers.calls_to("DeregisterTargets"), [])


class Rebalance(HookCase):
    def test_advice_drains_within_budgets_and_never_forces(self):
        self.start_fake_nodes(2)
        blocked = self.pin("i-0")
        self.balancers.add_target_group("web", "i-0", "i-1")
        self.start_handler(drain_on_rebalance=True, drain_timeout=1, drain_retries=1)
        for instance_id in ("i-0", "i-1"):
            self.queue.send(rebalance_advice(instance_id))
        for instance_id in ("i-0", "i-1"):
            self.handler.wait_for(instance_id, "done", "rebalance", Deadline=None)
            self.assertTrue(self.is_cordoned(instance_id))
        self.assertEqual(self.api.alloc(blocked)["DesiredStatus"], "run")
        self.assertEqual(self.balancers.members("draining"), set())

        self.balancers.target_groups.clear()
        self.assert_drained(self.autoscaling.terminate("i-0"))  # A hook may still follow.
