"""The kubeconfig of a handler of termination hooks."""

import base64
import json
import time

from harness.case import slow
from harness.kube import SERVER_NAME, kubeconfig, make_pair
from harness.kube_case import FOREVER, KubeCase
from harness.kube_objects import pod
from harness.notices import timestamp
from harness.waiting import wait_until

EXEC_VERSION = "client.authentication.k8s.io/v1"

# The other context comes first, and leads nowhere.
FROM_WINDOWS = """\ufeffapiVersion: v1
kind: Config
clusters:
- name: other
  cluster:
    server: {nowhere}
- name: test
  cluster:
    server: {server}
    certificate-authority-data: {authority}
users:
- name: other
  user:
    auth-provider:
      name: oidc
- name: test
  user:
    token: {token}
contexts:
- name: other
  context: {{cluster: other, user: other}}
- name: test
  context: {{cluster: test, user: test}}
current-context: test
""".replace("\n", "\r\n")

# It notes a run only once it has its answer, so the test may then change that.
PLUGIN = """#!/bin/sh
cat "$1/answer"
echo "$GREETING $KUBERNETES_EXEC_INFO" >>"$1/runs"
"""


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


class Plugin:
    """An exec plugin, which a kubeconfig in the folder `name` finds by a relative path."""

    def __init__(self, sandbox, name):
        self._runs = sandbox.write(f"{name}/runs", "")
        sandbox.write(f"{name}/plugin", PLUGIN).chmod(0o755)
        self.user = {"exec": {
            "apiVersion": EXEC_VERSION, "command": "./plugin", "args": [str(self._runs.parent)],
            "env": [{"name": "GREETING", "value": "hello"}], "interactiveMode": "Never"}}

    def answer(self, token, seconds=3600):
        status = {"token": token, "expirationTimestamp": timestamp(time.time() + seconds)}
        answer = {"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status}
        draft = self._runs.with_name("draft")
        draft.write_text(json.dumps(answer))
        draft.rename(draft.with_name("answer"))

    def runs(self):
        return self._runs.read_text().splitlines()


class Kubeconfig(KubeCase):
    @slow
    def test_each_kind_of_credentials(self):
        self.autoscaling.put_hook(heartbeat_timeout=30)  # One hook outlives several handlers.
        self.check_refusals()
        self.check_tokens()
        self.check_certificates()
        self.check_server_identity()
        self.check_plugin_is_asked_again_on_expiry()
        self.check_plugin_is_asked_again_on_401()

    def write(self, name, user, cluster=None, **changes):
        """In a folder that is not the handler's working one."""
        config = kubeconfig(cluster or self.plane.cluster, user) | changes
        return self.sandbox.write_json(f"{name}/config", config)

    def assert_drains(self, name, config):
        self.add_node(name, pod(name))
        self.start_handler(f"{name}-handler", local_mode=config)
        self.assert_drained(self.terminate(name))
        self.handler.terminate()

    def check_refusals(self):
        token = {"token": self.token}
        for number, (mention, user, changes) in enumerate((
            ("auth-provider", {"auth-provider": {"name": "oidc"}}, {}),
            ("username", {"username": "me", "password": "secret"}, {}),
            ("as is not supported", token | {"as": "admin"}, {}),
            ("staging", token, {"current-context": "staging"}),
        )):
            name = f"refused{number}"
            handler = self.new_handler(name, local_mode=self.write(name, user, **changes))
            handler.spawn()
            self.assertEqual(handler.wait_for_exit(), 1, mention)
            self.assertIn(mention, handler.log().lower())
            self.assertNotIn(self.token, handler.log())
        self.assertEqual(self.plane.calls(), [])

    def check_tokens(self):
        self.assert_drains("windows", self.sandbox.write("windows/config", FROM_WINDOWS.format(
            nowhere=self.nowhere, server=self.kube.address, token=self.token,
            authority=encoded(self.plane.authority))))
        self.sandbox.write("file/secret", f"{self.token}\n")
        self.assert_drains("file", self.write("file", {"tokenFile": "secret"}))

    def check_certificates(self):
        certificate, key = self.plane.issue("client", self.user)
        self.assert_drains("absolute", self.write(
            "absolute", {"client-certificate": str(certificate), "client-key": str(key)}))
        self.assert_drains("relative", self.write(
            "relative",
            {"client-certificate": "../kube/client.crt", "client-key": "../kube/client.key"},
            {"server": self.kube.address, "certificate-authority": "../kube/ca.crt"}))
        self.assert_drains("inline", self.write("inline", {
            "client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}))

    def check_server_identity(self):
        """A server that cannot prove who it is counts as away, and is told nothing."""
        stranger, _ = make_pair(self.sandbox.path, "stranger", "test authority")
        misnamed = self.plane.cluster | {"server": f"https://localhost:{self.kube.port}"}
        self.add_node("named", pod("named"))
        instance = self.terminate("named")
        for number, cluster in enumerate((
            self.plane.cluster | {"certificate-authority": str(stranger)}, misnamed,
            self.plane.cluster | {"tls-server-name": f"not.{SERVER_NAME}"},
        )):
            start, name = time.time(), f"doubter{number}"
            self.start_handler(name, local_mode=self.write(name, {"token": self.token}, cluster))
            self.wait_for_outage(instance)
            wait_until(lambda: instance.heartbeats and instance.heartbeats[-1] > start, "a beat")
            self.handler.terminate()
            self.assertEqual([call for call in self.plane.calls() if call.time > start], [])
        named = misnamed | {"tls-server-name": SERVER_NAME}
        self.start_handler("named", local_mode=self.write("named", {"token": self.token}, named))
        self.assert_drained(instance)
        self.handler.terminate()

    def check_plugin_is_asked_again_on_expiry(self):
        plugin = Plugin(self.sandbox, "expiring")
        self.add_node("expiring", pod("expiring", exits_after=FOREVER, grace=120))
        plugin.answer(self.token, seconds=3)
        self.start_handler("expiring", local_mode=self.write("expiring", plugin.user))
        instance = self.terminate("expiring")
        wait_until(plugin.runs, "the plugin to run")
        plugin.answer(self.token)
        count = len(plugin.runs())
        wait_until(lambda: len(plugin.runs()) > count, "the plugin to run again")
        self.kubelets.release("expiring")
        self.assert_drained(instance)
        self.handler.terminate()

        self.assertLessEqual(len(plugin.runs()), count + 2, "a good token was not kept")
        greeting, info = plugin.runs()[0].split(" ", 1)
        self.assertEqual(greeting, "hello")
        self.assertLessEqual(
            {"apiVersion": EXEC_VERSION, "kind": "ExecCredential"}.items(),
            json.loads(info).items())

    def check_plugin_is_asked_again_on_401(self):
        plugin = Plugin(self.sandbox, "revoked")
        self.add_node("revoked", pod("revoked"))
        plugin.answer("revoked")
        self.start_handler("revoked", local_mode=self.write("revoked", plugin.user))
        instance = self.terminate("revoked")
        self.wait_for_outage(instance)
        plugin.answer(self.token)
        self.assert_drained(instance)
