"""Termination hooks of instances that go back to a warm pool, and may come out of it again."""

import shutil

from harness import notices
from harness.aws_wire import THROTTLED
from harness.case import slow
from harness.cluster import IMPATIENT
from harness.hooks import HookCase, node_of
from harness.jobs import on, service
from harness.waiting import wait_until


class WarmPools(HookCase):
    settings = IMPATIENT

    def occupy(self, instance_id):
        return self.api.run(service(name=instance_id) | on(node_of(instance_id)))

    def wait_until_pooled(self, *instances):
        self.assert_drained(*instances)
        for instance in instances:
            self.handler.wait_for(instance.id, "pooled")
            self.assertTrue(self.is_cordoned(instance.id))

    def wait_for_removal(self, instance_id):
        self.handler.wait_for(instance_id, "done")
        self.assertNotIn(node_of(instance_id), list(self.api.nodes()))

    def launch_into_pool(self, instance_id):
        self.autoscaling.put_hook(
            name="launch", transition=notices.LAUNCHING, heartbeat_timeout=600)
        return self.autoscaling.launch_into_pool(instance_id)

    @slow
    def test_node_is_drained_and_takes_work_when_it_is_back(self):
        self.start_fake_nodes(3)
        gone = self.start_node("i-gone")
        for instance_id in ("i-0", "i-1", "i-2"):
            self.occupy(instance_id)
        unheard = self.autoscaling.return_to_pool("i-0", form=None)
        launched = self.launch_into_pool("i-2")
        self.start_handler()
        self.assert_drained(unheard)
        self.wait_until_pooled(
            unheard, self.autoscaling.return_to_pool("i-1", form=notices.through_event_bridge),
            self.autoscaling.return_to_pool("i-gone"))

        gone.power_off()
        self.autoscaling.instances["i-gone"].state = "Terminated"
        self.autoscaling.put_in_service("i-1")
        self.handler.wait_for("i-1", "done")
        self.api.wait_for_alloc("running", "i-1")
        self.assertTrue(self.is_cordoned("i-0"))
        self.wait_for_removal("i-gone")

        # One goes round again, and the other is ended from within the pool.
        self.wait_until_pooled(self.autoscaling.return_to_pool("i-1"))
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.handler.wait_for("i-0", "removing")
        self.assertEqual((launched.ending, launched.heartbeats), (None, []))
        self.assertIsNone(self.api.nodes()["node-2"]["LastDrain"])

    @slow
    def test_pooled_nodes_are_found_without_a_disk(self):
        self.start_fake_nodes()
        gone = self.start_node("i-gone")
        self.start_handler()
        self.wait_until_pooled(*map(self.autoscaling.return_to_pool, ("i-0", "i-gone")))
        self.wait_for_empty_queue()
        self.handler.kill()
        shutil.rmtree(self.handler.data_dir)
        gone.power_off()
        self.autoscaling.instances["i-gone"].state = "Terminated"
        self.autoscaling.put_in_service("i-0")
        self.handler.start()
        wait_until(lambda: not self.is_cordoned("i-0"), "the end of the cordon")
        self.wait_for_removal("i-gone")

    def test_launch_is_not_drained_while_heartbeats_fail(self):
        """Only an answer to a heartbeat can tell a launch from a return."""
        self.start_fake_nodes()
        self.occupy("i-0")
        self.launch_into_pool("i-0")
        self.autoscaling.refuse("RecordLifecycleActionHeartbeat", THROTTLED, times=2)
        self.start_handler()
        wait_until(
            lambda: self.handler.entry("i-0").get("Step") in ("pooled", "done"), "the hook's end")
        self.assertFalse(self.is_cordoned("i-0"))
        self.assertEqual([alloc["DesiredStatus"] for alloc in self.api.allocs("i-0")], ["run"])
