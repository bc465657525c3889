"""Termination hooks on Kubernetes: graces that must fit, and warm pools."""

import shutil

from harness.aws_wire import THROTTLED
from harness.case import slow
from harness.kube_case import FOREVER, IN_PROGRESS, QUEUE_NAME, KubeCase
from harness.kube_objects import pod
from harness.waiting import wait_until

TIMEOUT, INTERVAL, GRACE_CAP = 2, 1, 3
SHORTEST_HOLD = 3000  # That AWS allows.


class Limits(KubeCase):
    @slow
    def test_graces_fit_and_a_pooled_node_is_reopened(self):
        self.start_handler(
            drain_timeout=TIMEOUT, drain_interval=INTERVAL, drain_retries=2,
            max_termination_grace_period=GRACE_CAP)
        self.add_node("long", pod("long", exits_after=FOREVER, grace=600), pod("short", grace=2))
        instance = self.terminate("long")
        self.check_graces()
        self.check_warm_pool()
        self.assert_drained(instance)
        self.check_grace_before_the_terms_are_known()

    def check_graces(self):
        """A kubelet keeps to the first grace that it hears of."""
        time_left = 2 * TIMEOUT + INTERVAL + GRACE_CAP
        self.assertIn(self.kubelets.wait_for("long", "told").grace, (time_left - 1, time_left))
        self.assertEqual(self.kubelets.wait_for("short", "told").grace, 2)

    def traces_on(self, name):
        node = self.kube.node(name)
        labels, annotations = (node["metadata"].get(key, {}) for key in ("labels", "annotations"))
        return [
            self.is_cordoned(name), any("exclude" in label for label in labels),
            any(map(annotations.get, (IN_PROGRESS, QUEUE_NAME)))]

    def check_warm_pool(self):
        self.add_node("pooled", pod("pooled"))
        instance = self.autoscaling.return_to_pool("i-pooled")
        self.assert_drained(instance)
        self.handler.wait_for(instance.id, "pooled")
        self.assertEqual(self.traces_on("pooled"), [True] * 3)
        self.wait_for_empty_queue()
        self.handler.kill()
        shutil.rmtree(self.handler.data_dir)
        self.handler.start()
        self.handler.wait_for(instance.id, "pooled")
        self.autoscaling.put_in_service(instance.id)
        wait_until(lambda: not any(self.traces_on("pooled")), lambda: self.traces_on("pooled"))

    def check_grace_before_the_terms_are_known(self):
        self.handler.terminate()
        self.start_handler("holder", on_drain_timeout="hold")
        self.autoscaling.put_hook("brief", heartbeat_timeout=SHORTEST_HOLD // 100)
        self.autoscaling.refuse("DescribeLifecycleHooks", THROTTLED)
        self.add_node("early", pod("early", exits_after=FOREVER, grace=10 * SHORTEST_HOLD))
        self.terminate("early", group="brief")
        wait_until(
            lambda: self.autoscaling.calls_to(
                "DescribeLifecycleHooks", AutoScalingGroupName="brief")[2:], "three refusals")
        self.autoscaling.relent()
        self.assertLess(self.kubelets.wait_for("early", "told").grace, SHORTEST_HOLD)
