"""Termination hooks when the handler dies, loses its disk or has company."""

import shutil

from harness import notices
from harness.aws_wire import UNAVAILABLE
from harness.hooks import HookCase


class Restart(HookCase):
    def setUp(self):
        super().setUp()
        self.start_fake_nodes(3)
        self.pin("i-0")

    def test_clocks_survive_a_kill(self):
        self.start_handler(drain_timeout=1, drain_retries=2, drain_interval=4)
        instance = self.autoscaling.terminate("i-0")
        self.handler.wait_for("i-0", "pausing")
        instance.wait_for_heartbeats(2)
        before = self.handler.entry("i-0")
        self.handler.kill()
        self.handler.start()
        after = self.handler.entry("i-0")
        self.assertEqual((after["Step"], after["Attempt"]), ("pausing", 1))
        self.assertAlmostEqual(after["Deadline"], before["Deadline"], delta=10**9)
        self.assertAlmostEqual(after["Reason"]["Until"], before["Reason"]["Until"], delta=10**9)
        self.assert_drained(instance)
        self.assert_on_time(instance.ended_at - instance.held_at, 1 + 4 + 1)

    def test_notice_is_stored_before_its_message_is_deleted(self):
        self.start_handler()
        self.autoscaling.wait_for_calls("DescribeAutoScalingInstances")  # It would find it too.
        self.queue.on_delete = self.handler.process.kill
        instance = self.autoscaling.terminate("i-0")
        self.handler.wait_for_exit()
        self.assertTrue(self.queue.is_empty())
        # Only the disk can tell of it now.
        self.autoscaling.refuse("DescribeAutoScalingInstances", UNAVAILABLE)
        self.server.kill()
        self.handler.start()
        instance.wait_for_heartbeats()
        self.server.start()
        self.unpin("i-0")
        self.assert_drained(instance)

    def lose_disk(self):
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.wait_for_empty_queue()
        self.handler.kill()
        shutil.rmtree(self.handler.data_dir)
        return instance

    def test_without_its_disk_or_the_cluster_it_asks_auto_scaling(self):
        self.autoscaling.page_size = 2
        for number in range(5):
            self.autoscaling.launch(f"i-well-{number}")
        instance = self.lose_disk()
        self.server.kill()
        self.handler.start()
        instance.wait_for_heartbeats()
        self.assertEqual([entry["InstanceID"] for entry in self.handler.status()], ["i-0"])
        self.server.start()
        self.unpin("i-0")
        self.assert_drained(instance)

    def test_without_its_disk_it_reads_its_marks_on_nodes(self):
        instance = self.lose_disk()
        self.autoscaling.refuse("DescribeAutoScalingInstances", UNAVAILABLE)
        self.handler.start()
        entry = self.wait_for_reason("i-0", "budget")
        self.assertAlmostEqual(entry["Deadline"] / 10**9, instance.held_at + 600, delta=1)
        self.unpin("i-0")
        self.assert_drained(instance)

    def test_which_hooks_it_takes_over(self):
        put, terminate = self.autoscaling.put_hook, self.autoscaling.terminate
        put("named", name="mine", target=None)
        put("unnamed", name="theirs", target=None)
        put("foreign", name="mine", target="arn:aws:sqs:eu-west-1:123456789012:other-hooks")
        others = terminate("i-0", "unnamed"), terminate("i-2", "foreign")
        named, stranger = terminate("i-1", "named"), terminate("i-stranger", "named")
        lost = terminate("i-lost", form=None)
        self.start_handler(hook_name="mine", join_wait=0)
        self.assert_drained(named, lost)
        self.handler.wait_for(stranger.id, "done")
        completions = self.autoscaling.calls_to("CompleteLifecycleAction")
        self.assertCountEqual([call["InstanceId"] for call in completions], ["i-1", "i-lost"])
        for instance in others:
            self.assertEqual((instance.heartbeats, self.is_cordoned(instance.id)), ([], False))

    def test_unknown_queue_does_not_stop_a_handler_that_holds_a_hook(self):
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.handler.terminate()
        self.assert_nothing_completed()
        self.start_handler(queue_name="deleted")
        self.unpin("i-0")
        self.assert_drained(instance)

    def test_repeated_message_does_nothing(self):
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.queue.send(notices.direct(instance))
        self.queue.send(notices.through_event_bridge(instance))
        self.wait_for_empty_queue()
        self.unpin("i-0")
        self.assert_drained(instance)
        self.handler.wait_for("i-0", "removing")
        self.queue.send(notices.direct(instance))
        self.wait_for_empty_queue()
        self.assertEqual([entry["Step"] for entry in self.handler.status()], ["removing"])
        self.assertEqual(len(self.autoscaling.calls_to("CompleteLifecycleAction")), 1)
        self.handler.wait_for_metrics(successful_events_total=1, failed_events_total=0)

    def test_two_handlers_hold_one_hook(self):
        one = self.start_handler("one")
        instance = self.autoscaling.terminate("i-0")
        one.wait_for("i-0", "draining")
        two = self.start_handler("two")
        two.wait_for("i-0", "draining")
        others = [self.autoscaling.terminate(instance_id) for instance_id in ("i-1", "i-2")]
        self.assert_drained(*others)
        self.assertIsNone(instance.ending)
        self.unpin("i-0")
        self.assert_drained(instance)
        for handler in (one, two):
            handler.wait_for("i-0", "removing")
            self.assertEqual(handler.metrics()["failed_events_total"], 0)

    def test_second_handler_cannot_share_the_folder(self):
        self.start_handler()
        second = self.new_handler("second", data_dir=self.handler.data_dir)
        second.spawn()
        self.assertEqual(second.wait_for_exit(), 1)
        self.assertIn(str(self.handler.data_dir), second.log())
        self.assert_drained(self.autoscaling.terminate("i-1"))
