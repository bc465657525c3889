"""A real Kubernetes control plane on loopback: etcd, the API server and the controller manager."""

import json
import secrets
import subprocess
import unittest
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

from .agent import Daemon
from .api import NO_ANSWER, Api
from .kube_api import KubeApi
from .programs import optional_program
from .sandbox import LOOPBACK
from .waiting import wait_until

START_SECONDS = 100  # An API server needs about 8 s of a core that it may share with many.
NODE_GRACE_SECONDS = 20  # A node that is silent for so long is no longer Ready.
SERVER_NAME = "kube.localhost"  # The certificate is for this and the address, not for "localhost".
CONTROLLERS = "node-lifecycle", "disruption", "serviceaccount", "replicaset"

AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
    "rules": [{"level": "None", "userGroups": ["system:masters"]}, {"level": "Metadata"}],
}


def kube_folder():
    """Where the three programs are. Skips the test if one is missing."""
    folder = optional_program("KUBE_BIN").resolve().parent
    for name in "etcd", "kube-controller-manager":
        if not (folder / name).exists():
            raise unittest.SkipTest(f"needs {name} in {folder}")
    return folder


def make_pair(folder, name, subject, *options):
    """The files of a certificate and of its key."""
    pair = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", f"/CN={subject}", "-out", pair[0], "-keyout", pair[1],
         *options], check=True, capture_output=True)
    return pair


def kubeconfig(cluster, user):
    return {
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }


@dataclass
class Call:
    """A request, as the API server's audit log has it."""

    time: float
    verb: str
    path: str
    query: dict
    status: int

    @classmethod
    def parse(cls, line):
        entry = json.loads(line)
        target = urlsplit(entry["requestURI"])
        return cls(
            datetime.fromisoformat(entry["requestReceivedTimestamp"]).timestamp(), entry["verb"],
            target.path, dict(parse_qsl(target.query)), entry["responseStatus"]["code"])


class Part(Daemon):
    """It is ready once `api` answers `route`."""

    def __init__(self, sandbox, name, api, route, flags):
        command = [kube_folder() / name, *(f"--{flag}={value}" for flag, value in flags.items())]
        super().__init__(sandbox, name, command)
        self._api, self._route = api, route

    def start(self):
        def ready():
            if not self.running():
                raise AssertionError(f"{self.name} exited:\n{self.log()[-2000:]}")
            with suppress(*NO_ANSWER):
                return self._api.request("GET", self._route).status == 200

        self.spawn()
        wait_until(ready, lambda: f"{self.name} to be ready:\n{self.log()[-2000:]}", START_SECONDS)


class ControlPlane:
    def __init__(self, sandbox):
        self._sandbox = sandbox
        self._folder = sandbox.shared_folder("kube")
        self._audit = self._folder / "audit.log"
        self.authority, self._key = make_pair(self._folder, "ca", "test authority")
        token = secrets.token_hex(16)
        self.api = KubeApi(sandbox.reserve_port(), self.authority, token)
        self.cluster = {"server": self.api.address, "certificate-authority": str(self.authority)}
        store = Api(sandbox.reserve_port())
        self._parts = [self._etcd(store), self._api_server(store, token), self._controllers(token)]

    def _etcd(self, store):
        peer = f"http://{LOOPBACK}:{self._sandbox.reserve_port()}"
        return Part(self._sandbox, "etcd", store, "/health", {
            "name": "test", "data-dir": self._folder / "etcd", "unsafe-no-fsync": "true",
            "listen-client-urls": store.address, "advertise-client-urls": store.address,
            "listen-peer-urls": peer, "initial-advertise-peer-urls": peer,
            "initial-cluster": f"test={peer}",
        })

    def _api_server(self, store, token):
        certificate, key = self.issue(
            "server", "test server", "-addext", f"subjectAltName=IP:{LOOPBACK},DNS:{SERVER_NAME}")
        tokens = self._sandbox.write("kube/tokens.csv", f"{token},admin,admin,system:masters\n")
        return Part(self._sandbox, "kube-apiserver", self.api, "/readyz", {
            "etcd-servers": store.address,
            "watch-cache": "false",  # With etcd 3.4.16, it fails some watches with 504.
            "bind-address": LOOPBACK, "advertise-address": LOOPBACK, "secure-port": self.api.port,
            "endpoint-reconciler-type": "none",  # Any other refuses a loopback address.
            "service-cluster-ip-range": "10.96.0.0/24",
            "tls-cert-file": certificate, "tls-private-key-file": key,
            "client-ca-file": self.authority, "token-auth-file": tokens,
            "authorization-mode": "RBAC", "service-account-issuer": self.api.address,
            "service-account-key-file": certificate, "service-account-signing-key-file": key,
            "audit-policy-file": self._sandbox.write_json("kube/audit.json", AUDIT_POLICY),
            "audit-log-path": self._audit,
        })

    def _controllers(self, token):
        config = self._sandbox.write_json("kube/admin", kubeconfig(self.cluster, {"token": token}))
        account = "/api/v1/namespaces/default/serviceaccounts/default"  # No pod is made without it.
        return Part(self._sandbox, "kube-controller-manager", self.api, account, {
            "kubeconfig": config, "leader-elect": "false", "secure-port": 0,
            "controllers": ",".join(f"{name}-controller" for name in CONTROLLERS),
            "node-monitor-period": "1s", "node-monitor-grace-period": f"{NODE_GRACE_SECONDS}s",
            "node-startup-grace-period": "1h",
        })

    def issue(self, name, subject, *options):
        """A certificate that the API server trusts, and its key. `subject` is the user."""
        return make_pair(
            self._folder, name, subject, "-CA", self.authority, "-CAkey", self._key,
            "-addext", "basicConstraints=CA:FALSE", *options)

    def start(self):
        """Starts whatever does not run."""
        for part in self._parts:
            if not part.running():
                part.start()

    def stop(self):
        """Kills all but etcd. Controllers that saw the outage would back off for a minute."""
        for part in reversed(self._parts[1:]):
            part.kill()

    def close(self):
        for part in reversed(self._parts):
            if part.running():
                part.kill()

    def calls(self, verb=None, path=""):
        """What anyone but the test and the controllers has asked. `path` may be only its end."""
        lines = self._audit.read_text().split("\n")[:-1]
        return [
            call for call in map(Call.parse, lines)
            if verb in (None, call.verb) and call.path.endswith(path)]
