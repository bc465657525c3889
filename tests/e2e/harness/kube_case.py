"""The base class of the tests of termination hooks on Kubernetes."""

import json

from . import kube_objects
from .aws import EXAMPLES
from .case import Case
from .kube import ControlPlane, kubeconfig
from .kube_api import EVENTS, collection
from .kubelets import Kubelets
from .lifecycle import HoldsHooks
from .waiting import wait_until

IN_PROGRESS = "lifecycle-manager.keikoproj.io/in-progress"
QUEUE_NAME = "lifecycle-manager.keikoproj.io/queue-name"
FOREVER = 1000  # Seconds.


def instance_of(node):
    return f"i-{node}"


class KubeCase(HoldsHooks, Case):
    """Has a control plane with the example applied. Handlers have only its account's rights.

    A control plane is dear, so a test goes through several cases, each on nodes of its own.
    """

    def setUp(self):
        super().setUp()
        self.plane = self.closing(ControlPlane(self.sandbox))
        self.plane.start()
        self.kube = self.plane.api
        self.kubelets = self.closing(Kubelets(self.kube))
        self.kubelets.start()
        self.example = self.apply_example()
        account = self.example["ServiceAccount"]["metadata"]
        self.user = f"system:serviceaccount:{account['namespace']}:{account['name']}"
        accounts = collection("v1", "ServiceAccount", account["namespace"])
        made = self.kube.call("POST", f"{accounts}/{account['name']}/token", {"spec": {}})
        self.token = made["status"]["token"]
        self.token_file = self.sandbox.write("token", self.token)
        self.kubeconfig = self.sandbox.write_json(
            "kubeconfig", kubeconfig(self.plane.cluster, {"tokenFile": str(self.token_file)}))

    def cluster_flags(self):
        return {"local_mode": self.kubeconfig}

    def apply_example(self):
        return self.kube.apply(EXAMPLES / "kubernetes.yaml")

    def add_node(self, name, *pods):
        """Returns once the pods run there."""
        self.kubelets.join(name, instance_of(name))
        for pod in pods:
            self.kube.create(pod | {"spec": pod["spec"] | {"nodeName": name}})
        for pod in pods:
            self.kubelets.wait_for(pod["metadata"]["name"])

    def add_budget(self, name, app, minimum):
        """Returns once it counts that many pods as healthy."""
        self.kube.create(kube_objects.budget(name, app, minimum))
        route = f"{collection('policy/v1', 'PodDisruptionBudget', 'default')}/{name}"
        wait_until(
            lambda: self.kube.get(route)["status"]["currentHealthy"] >= minimum, f"budget {name}")
        return route

    def terminate(self, node, **options):
        return self.autoscaling.terminate(instance_of(node), **options)

    def is_cordoned(self, node):
        return self.kube.node(node)["spec"].get("unschedulable", False)

    def evictions(self, pod):
        return self.plane.calls("create", f"/pods/{pod}/eviction")

    def wait_for_events(self, node, *reasons):
        """Returns all of its instance's Events, by reason."""
        def found():
            return {
                event["reason"]: event for event in self.kube.get(EVENTS)["items"]
                if event["involvedObject"]["kind"] == "LifecycleManager"
                and json.loads(event["message"])["ec2InstanceId"] == instance_of(node)}

        wait_until(lambda: found().keys() >= set(reasons), lambda: f"{reasons}: {list(found())}")
        return found()

    def wait_for_outage(self, instance):
        def reason():
            return self.handler.entry(instance.id).get("Reason") or {}

        wait_until(
            lambda: reason().get("Code") == "unreachable", lambda: f"an outage: {reason()}")

    def assert_drained(self, instance, *, but=()):
        """It ends with CONTINUE, and after the last exit of a pod on its node."""
        self.assertEqual(instance.wait_for_end(), "CONTINUE", instance.id)
        runs = [r for r in list(self.kubelets.runs.values()) if instance_of(r.node) == instance.id]
        self.assertTrue(runs, "there was nothing to drain")
        left = [run.name for run in runs if not run.ended or run.ended > instance.ended_at]
        self.assertCountEqual(left, but, f"pods that ran as {instance.id} ended")
