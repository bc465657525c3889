"""The example's Deployment, as it takes over from lifecycle-manager in a large cluster."""

import ctypes
import json
import os
import unittest
from pathlib import Path

from harness import notices
from harness.case import needs_root, slow
from harness.docker import CLONE_NEWNS
from harness.kube_api import NODES
from harness.kube_case import FOREVER, IN_PROGRESS, QUEUE_NAME, KubeCase
from harness.kube_objects import node, owner, pod
from harness.network import execute
from harness.sandbox import LOOPBACK
from harness.sqs import QUEUE

SECRETS = Path("/var/run/secrets/kubernetes.io/serviceaccount")
PAGE = 100


def isolate():
    """Moves the test to a new mount namespace with an empty /var/run, or skips it."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS) != 0:
        raise unittest.SkipTest(f"cannot make a namespace: {os.strerror(ctypes.get_errno())}")
    execute("mount", "--make-rprivate", "/")
    execute("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/var/run")


@needs_root
class InCluster(KubeCase):
    def setUp(self):
        isolate()
        super().setUp()
        SECRETS.mkdir(parents=True)
        (SECRETS / "token").write_text(self.token)
        (SECRETS / "ca.crt").write_text(self.plane.authority.read_text())

    def cluster_flags(self):
        return {}

    @slow
    def test_pod_takes_over_in_a_large_cluster(self):
        for number in range(PAGE + 5):  # Lists are in order of name, so these come first.
            self.kube.create(node(f"filler{number}", f"i-filler{number}"))
        ours, theirs = self.leave_mark("ours", QUEUE), self.leave_mark("theirs", "another")
        self.start_deployment()

        self.assert_drained(ours)
        self.check_pages()
        self.check_new_token()
        self.assertEqual((theirs.heartbeats, theirs.ending), ([], None))
        self.assertFalse(self.is_cordoned("theirs"))
        self.assertEqual(self.kube.node("theirs")["metadata"]["annotations"][QUEUE_NAME], "another")

    def leave_mark(self, name, queue):
        """The hook is one that a handler would not take over by asking Auto Scaling."""
        self.add_node(name, pod(name))
        self.autoscaling.put_hook("old", name="custom", target=None, heartbeat_timeout=FOREVER)
        instance = self.terminate(name, group="old")
        message = {
            "Attributes": None, "Body": json.dumps(notices.direct(instance)), "MD5OfBody": "0" * 32,
            "MessageAttributes": None, "MessageId": name, "ReceiptHandle": "long since deleted"}
        annotations = {IN_PROGRESS: json.dumps(message), QUEUE_NAME: queue}
        self.kube.patch(f"{NODES}/{name}", {"metadata": {"annotations": annotations}})
        return instance

    def start_deployment(self):
        """With its own flags, but for the folder and the address that only a pod has."""
        spec = self.example["Deployment"]["spec"]["template"]["spec"]
        (container,) = spec["containers"]
        self.assertEqual(spec["serviceAccountName"], self.user.rpartition(":")[2])
        self.assertEqual(container["command"], ["drover", "lifecycle", "serve"])
        pairs = (argument.removeprefix("--").split("=") for argument in container["args"])
        flags = {name.replace("-", "_"): value for name, value in pairs}
        self.assertEqual(flags.pop("data_dir"), container["volumeMounts"][0]["mountPath"])
        self.assertEqual(
            flags.pop("metrics_address"), f"0.0.0.0:{container['ports'][0]['containerPort']}")
        env = {"KUBERNETES_SERVICE_HOST": LOOPBACK, "KUBERNETES_SERVICE_PORT": self.kube.port}
        self.start_handler(env=env, **flags)
        probe = container["livenessProbe"]["httpGet"]["path"]
        self.assertEqual(self.handler.api.request("GET", probe).status, 200)

    def check_pages(self):
        """Both the node and the only pod that must leave it are on a second page."""
        for number in range(PAGE + 5):
            self.kube.create(pod(f"daemon{number}", "wide", ownerReferences=owner("DaemonSet")))
        self.add_node("wide", pod("work", exits_after=1))
        instance = self.terminate("wide")
        self.assert_drained(instance, but=[f"daemon{number}" for number in range(PAGE + 5)])
        for path in ("/nodes", "/pods"):
            lists = self.plane.calls("list", path)
            self.assertEqual({call.query.get("limit") for call in lists}, {str(PAGE)}, path)
            self.assertTrue(any("continue" in call.query for call in lists), path)

    def check_new_token(self):
        self.add_node("rotated", pod("rotated"))
        (SECRETS / "token").write_text("expired")
        instance = self.terminate("rotated")
        self.wait_for_outage(instance)
        (SECRETS / "token").write_text(self.token)
        self.assert_drained(instance)
