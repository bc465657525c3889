"""Stands in for the kubelets and the scheduler. No pod runs, but each has a true history."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone

from . import kube_objects
from .api import NO_ANSWER
from .kube_api import NODES, PODS, Refused
from .waiting import wait_until

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
LEASE_SECONDS = 3
TICK_SECONDS = 0.1
OUTAGE = (*NO_ANSWER, Refused, ValueError)  # The last is for half a reply.


def stamp(precision="seconds"):
    return datetime.now(timezone.utc).isoformat(timespec=precision).replace("+00:00", "Z")


@dataclass
class Run:
    """The life of a pod on a node."""

    name: str
    app: str
    node: str
    exits_after: float
    started: float
    ready: bool = False  # Whether the API has been told of its start.
    told: float | None = None  # When it was first told to stop.
    grace: int | None = None  # The first that it was given, since a kubelet shortens none.
    ended: float | None = None


class Kubelets:
    def __init__(self, api):
        self.runs = {}  # By the name of the pod.
        self._api = api
        self._pods = {}
        self._renewals = {}  # When each living node's lease is next due.
        self._closed = threading.Event()

    def start(self):
        for work in (self._watch, self._tick):
            threading.Thread(target=self._repeat, args=[work], daemon=True).start()

    def close(self):
        self._closed.set()

    def join(self, name, instance):
        self._api.create(kube_objects.node(name, instance))
        self.report(name, "True")
        self._api.create(kube_objects.item(
            "coordination.k8s.io/v1", "Lease", name, {"holderIdentity": name},
            namespace="kube-node-lease"))
        self._renewals[name] = 0

    def power_off(self, name):
        """It says nothing more, so its pods never end as far as anyone can tell."""
        del self._renewals[name]

    def lose(self, name):
        """Also marks it as the controller would, which saves waiting for that."""
        self.power_off(name)
        self.report(name, "Unknown")

    def report(self, name, ready):
        condition = {"type": "Ready", "status": ready, "lastHeartbeatTime": stamp()}
        self._api.patch(f"{NODES}/{name}/status", {"status": {"conditions": [condition]}})

    def release(self, pod):
        """The pod no longer takes any time to exit."""
        self.runs[pod].exits_after = 0

    def wait_for(self, pod, moment="ready"):
        """Returns the pod's run, once that is `ready`, `told` or `ended`."""
        wait_until(
            lambda: pod in self.runs and getattr(self.runs[pod], moment),
            lambda: f"{pod} to be {moment}: {self.runs.get(pod)}")
        return self.runs[pod]

    def runs_of(self, app):
        return [run for run in list(self.runs.values()) if run.app == app]

    def _repeat(self, work):
        while not self._closed.wait(TICK_SECONDS):
            with suppress(*OUTAGE):
                work()

    def _watch(self):
        listing = self._api.get(PODS)
        self._pods = {pod["metadata"]["name"]: pod for pod in listing["items"]}
        for pod in listing["items"]:
            self._notice(pod["metadata"])
        for change, pod in self._api.watch(PODS, listing["metadata"]["resourceVersion"]):
            self._notice(pod["metadata"])
            if change == "DELETED":
                del self._pods[pod["metadata"]["name"]]
            else:
                self._pods[pod["metadata"]["name"]] = pod

    def _notice(self, metadata):
        run, grace = self.runs.get(metadata["name"]), metadata.get("deletionGracePeriodSeconds")
        if run and grace is not None and not run.ended:
            run.grace = run.grace if run.told else grace
            run.told = run.told or time.time()

    def _tick(self):
        # First what needs no API: a pod ends whether or not anybody can be told.
        for run in list(self.runs.values()):
            if run.told and not run.ended and run.node in self._renewals:
                if time.time() >= run.told + min(run.exits_after, run.grace):
                    run.ended = time.time()
        for name, due in list(self._renewals.items()):
            if time.time() >= due:
                self._api.patch(f"{LEASES}/{name}", {"spec": {"renewTime": stamp("microseconds")}})
                if name in self._renewals:
                    self._renewals[name] = time.time() + LEASE_SECONDS
        for name, pod in list(self._pods.items()):
            with suppress(Refused):  # What the watch has shown may be out of date.
                self._tend(name, pod)

    def _tend(self, name, pod):
        node, run = pod["spec"].get("nodeName"), self.runs.get(name)
        if not node:
            self._schedule(name)
        elif node not in self._renewals:
            return
        elif "deletionTimestamp" in pod["metadata"]:
            if not run or run.ended:
                self._api.delete(f"{PODS}/{name}", gracePeriodSeconds=0)
        elif pod["status"]["phase"] == "Pending":
            self._run(name, pod)

    def _schedule(self, name):
        """To the emptiest node, and to the first by name of those."""
        nodes = self._api.get(NODES, fieldSelector="spec.unschedulable=false")["items"]
        taken = [pod["spec"].get("nodeName") for pod in self._api.get(PODS)["items"]]
        if names := sorted({node["metadata"]["name"] for node in nodes} & set(self._renewals)):
            binding = {"metadata": {"name": name}, "target": {"name": min(names, key=taken.count)}}
            self._api.call("POST", f"{PODS}/{name}/binding", binding)

    def _run(self, name, pod):
        metadata = pod["metadata"]
        run = self.runs.setdefault(name, Run(
            name, metadata["labels"]["app"], pod["spec"]["nodeName"],
            float(metadata["annotations"][kube_objects.EXIT_SECONDS]), time.time()))
        self._api.patch(f"{PODS}/{name}/status", {
            "metadata": {"resourceVersion": metadata["resourceVersion"]},
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        })
        run.ready = True
