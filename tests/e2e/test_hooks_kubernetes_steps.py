"""What a termination hook does to a Kubernetes node, from its cordon to its removal."""

import json

from harness.autoscaling import GROUP
from harness.case import slow
from harness.kube import NODE_GRACE_SECONDS
from harness.kube_api import PODS
from harness.kube_case import FOREVER, IN_PROGRESS, QUEUE_NAME, KubeCase, instance_of
from harness.kube_objects import owner, pod
from harness.sqs import QUEUE
from harness.waiting import PATIENCE_SECONDS, wait_until

LABELS = {
    "node.kubernetes.io/exclude-from-external-load-balancers": "true",
    "alpha.service-controller.kubernetes.io/exclude-balancer": "true",
}
LEFT_ALONE = {"daemon", "mirror", "succeeded", "failed"}
JOIN_WAIT = 8
LOSS_SECONDS = 30


class Steps(KubeCase):
    @slow
    def test_nodes_are_drained_marked_and_removed(self):
        self.add_node("bystander", pod("bystander"))
        self.add_node("dead", pod("lost", grace=1))
        self.kubelets.lose("dead")
        self.start_handler(join_wait=JOIN_WAIT, drain_retries=1, drain_timeout_unknown=1)
        # These two take long, and so go on beside the rest.
        dead, absent = self.terminate("dead"), self.terminate("absent")

        instance = self.check_drain()
        self.check_balancers(instance)
        self.check_node_stays_while_ready(instance)
        self.kubelets.power_off("main")
        self.check_join_during_the_hold()
        self.check_join_after_the_hold(absent)
        self.check_removal()
        self.check_events()
        self.check_dead_node(dead)
        self.assertFalse(self.is_cordoned("bystander"))
        self.assertIsNone(self.kubelets.runs["bystander"].told)

    def metadata(self, key):
        return self.kube.node("main")["metadata"].get(key, {})

    def check_drain(self):
        self.add_node(
            "main", pod("quick"), pod("slow", exits_after=FOREVER, grace=120),
            pod("daemon", ownerReferences=owner("DaemonSet")),
            pod("mirror", annotations={"kubernetes.io/config.mirror": "x"}),
            pod("succeeded"), pod("failed"))
        for name in ("succeeded", "failed"):
            self.kube.patch(f"{PODS}/{name}/status", {"status": {"phase": name.title()}})
        self.balancers.add_target_group("web", instance_of("main"))
        instance = self.terminate("main")
        self.kubelets.wait_for("quick", "ended")
        self.assertEqual(self.kubelets.wait_for("slow", "told").grace, 120)
        self.assertTrue(self.is_cordoned("main"))

        annotations = self.metadata("annotations")
        self.assertEqual(annotations[QUEUE_NAME], QUEUE)
        notice = json.loads(json.loads(annotations[IN_PROGRESS])["Body"])
        self.assertEqual(notice["EC2InstanceId"], instance.id)
        self.assertEqual(notice["LifecycleActionToken"], instance.token)

        instance.wait_for_heartbeats(2)
        self.assertEqual(self.handler.entry(instance.id)["Step"], "draining")
        self.assertEqual(self.balancers.members("draining"), set())
        self.assertEqual([call.status for call in self.evictions("slow")], [201])
        self.kubelets.release("slow")
        return instance

    def check_balancers(self, instance):
        wait_until(lambda: self.balancers.members("draining"), "the deregistration")
        self.assertLessEqual(LABELS.items(), self.metadata("labels").items())
        self.balancers.finish_draining()
        self.assert_drained(instance, but=LEFT_ALONE)
        self.assertEqual(self.kube.pods_on("main"), LEFT_ALONE)
        self.assertEqual([name for name in LEFT_ALONE if self.kubelets.runs[name].told], [])

    def check_node_stays_while_ready(self, instance):
        wait_until(
            lambda: not any(map(self.metadata("annotations").get, (IN_PROGRESS, QUEUE_NAME))),
            "the annotations to be cleared")
        self.handler.wait_for(instance.id, "removing")
        self.assertTrue(self.is_cordoned("main"))

    def check_join_during_the_hold(self):
        self.kube.create(pod("late", "late"))
        instance = self.terminate("late")
        self.handler.wait_for(instance.id, "finding")
        instance.wait_for_heartbeats()
        self.add_node("late")
        self.assertEqual(instance.wait_for_end(), "CONTINUE")
        self.assertTrue(self.is_cordoned("late"))
        self.assertEqual(self.kube.pods_on("late"), set())
        self.kubelets.report("late", "False")  # Its kubelet is still there to join again.

    def check_join_after_the_hold(self, instance):
        self.assertEqual(instance.wait_for_end(), "CONTINUE")
        self.assertGreaterEqual(instance.ended_at - instance.held_at, JOIN_WAIT)
        self.add_node("absent")
        wait_until(lambda: self.is_cordoned("absent"), "the late node's cordon")

    def check_removal(self):
        wait_until(
            lambda: not self.kube.node("main"), "the node's removal",
            NODE_GRACE_SECONDS + PATIENCE_SECONDS)
        self.handler.wait_for(instance_of("main"), "done")
        for living in ("late", "absent"):
            self.assertEqual(self.plane.calls("delete", f"/nodes/{living}"), [])

    def check_events(self):
        reasons = (
            "LifecycleHookReceived", "NodeDrainSucceeded", "TargetDeregisterSucceeded",
            "LifecycleHookProcessed", "NodeDeleteSucceeded")
        events = self.wait_for_events("main", *reasons)
        self.assertEqual(
            {reason: event["type"] for reason, event in events.items()},
            dict.fromkeys(reasons, "Normal"))
        self.assertEqual(json.loads(events["LifecycleHookReceived"]["message"])["asgName"], GROUP)

    def check_dead_node(self, instance):
        self.assertEqual(instance.wait_for_end(LOSS_SECONDS + PATIENCE_SECONDS), "CONTINUE")
        self.assertGreaterEqual(instance.ended_at - instance.held_at, LOSS_SECONDS)
        self.assertTrue(self.kubelets.runs["lost"].told)
        wait_until(lambda: not self.kube.node("dead"), "the dead node's removal")
