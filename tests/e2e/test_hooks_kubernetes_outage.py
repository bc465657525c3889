"""Termination hooks while the Kubernetes API is away, or refuses the handler."""

from harness.case import slow
from harness.kube_api import collection
from harness.kube_case import FOREVER, KubeCase, instance_of
from harness.kube_objects import pod, replica_set
from harness.waiting import wait_until

RBAC = "rbac.authorization.k8s.io/v1"


class Refresh(KubeCase):
    def replace(self, instance):
        node = instance.id.removeprefix("i-")
        self.kubelets.lose(node)
        self.kubelets.join(f"new-{node}", instance_of(f"new-{node}"))

    def fewest_serving(self):
        runs = self.kubelets.runs_of("web")
        return min(
            sum(run.started <= moment < (run.told or float("inf")) for run in runs)
            for moment in (run.told for run in runs if run.told))

    @slow
    def test_no_instance_ends_undrained(self):
        nodes = [f"node{number}" for number in range(5)]
        for node in nodes:
            self.add_node(node)
        self.kube.create(replica_set("web", 10, exits_after=1))
        self.add_budget("web", "web", 9)
        wait_until(lambda: len(self.kubelets.runs_of("web")) == 10, "every pod")
        # It keeps the third drain from ending before the outage has begun.
        self.kube.create(pod("slow", nodes[2], exits_after=FOREVER, grace=120))
        self.kubelets.wait_for("slow")
        self.autoscaling.on_end = self.replace
        self.start_handler(drain_retries=1, drain_timeout=60, on_drain_timeout="abandon")

        instances = self.autoscaling.refresh(map(instance_of, nodes))
        for instance in instances[:2]:
            self.assert_drained(instance)
        self.kubelets.wait_for("slow", "told")
        # An eviction that is cut in half would cost the budget a pod for two minutes.
        wait_until(
            lambda: all(run.told for run in self.kubelets.runs_of("web") if run.node == nodes[2]),
            "the evictions")
        self.plane.stop()
        self.kubelets.release("slow")
        self.wait_for_outage(instances[2])
        instances[2].wait_for_heartbeats(4)  # Longer than the hook's timeout.
        self.assertEqual([instance.state for instance in instances[3:]], ["InService"] * 2)
        self.plane.start()

        for instance in instances[2:]:
            self.assert_drained(instance)
        self.assertEqual(self.fewest_serving(), 9)
        self.assertIn(429, [call.status for call in self.plane.calls("create", "/eviction")])
        self.handler.wait_for_metrics(
            successful_events_total=5, failed_events_total=0, successful_node_delete_total=5)
        self.assertEqual(list(map(self.kube.node, nodes)), [None] * 5)


class Outages(KubeCase):
    @slow
    def test_hooks_are_held_until_the_api_answers(self):
        # Were an outage charged to the drain, the first of these would end in ABANDON.
        self.start_handler(drain_retries=1, drain_timeout=12, on_drain_timeout="abandon")
        self.check_outage_before_during_and_after_a_drain()
        self.check_refusal(401, lambda: self.token_file.write_text("wrong"))
        self.check_refusal(403, lambda: self.kube.delete(self.route_of("ClusterRoleBinding")))
        self.check_forbidden_evictions_and_events()

    def route_of(self, kind):
        metadata = self.example[kind]["metadata"]
        return f"{collection(RBAC, kind, metadata.get('namespace'))}/{metadata['name']}"

    def check_outage_before_during_and_after_a_drain(self):
        self.add_node("before", pod("before"))
        self.add_node("during", pod("during", exits_after=FOREVER, grace=120))
        self.add_node("after", pod("after"))
        self.balancers.add_target_group("web", instance_of("after"))
        after = self.terminate("after")
        wait_until(lambda: self.balancers.members("draining"), "the deregistration")
        during = self.terminate("during")
        self.kubelets.wait_for("during", "told")

        self.plane.stop()
        self.balancers.finish_draining()
        before = self.terminate("before")
        for instance in (before, during, after):
            self.wait_for_outage(instance)
        before.wait_for_heartbeats(7)
        self.assertEqual(self.autoscaling.calls_to("CompleteLifecycleAction"), [])
        self.assertEqual(self.handler.metrics()["api_unreachable"], 1)
        self.plane.start()

        self.assert_drained(before)
        self.assert_drained(after)
        wait_until(
            lambda: self.handler.metrics()["api_unreachable"] == 0, "the end of the outage")
        self.handler.wait_for(during.id, "draining", Attempt=1)
        self.kubelets.release("during")
        self.assert_drained(during)
        self.assertGreater(self.handler.metrics()["api_outage_seconds_total"], 12)

    def check_refusal(self, status, revoke):
        name = f"refused{status}"
        self.add_node(name, pod(name, exits_after=FOREVER, grace=120))
        instance = self.terminate(name)
        told = self.kubelets.wait_for(name, "told").told
        revoke()
        self.wait_for_outage(instance)
        self.kubelets.release(name)
        instance.wait_for_heartbeats(2)
        self.assertIn(status, [call.status for call in self.plane.calls() if call.time > told])
        self.token_file.write_text(self.token)
        self.apply_example()
        self.assert_drained(instance)

    def check_forbidden_evictions_and_events(self):
        """The first are an outage. The second are only dropped."""
        rules = self.example["ClusterRole"]["rules"]
        others = [rule for rule in rules if rule["resources"] != ["pods/eviction"]]
        self.kube.delete(self.route_of("RoleBinding"))
        self.kube.patch(self.route_of("ClusterRole"), {"rules": others})
        eviction = {"verb": "create", "resource": "pods", "subresource": "eviction"}
        wait_until(lambda: not self.kube.allows(self.user, **eviction), "the right to be gone")
        self.add_node("forbidden", pod("forbidden"))
        instance = self.terminate("forbidden")
        self.wait_for_outage(instance)
        self.assertEqual({call.status for call in self.evictions("forbidden")}, {403})
        self.kube.patch(self.route_of("ClusterRole"), {"rules": rules})
        self.assert_drained(instance)
        wait_until(
            lambda: self.plane.calls("create", "/events")[-1].status == 403, "a refused Event")
