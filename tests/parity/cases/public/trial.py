"""Runs one job with the probe in each task, and gathers what can be seen."""

import base64
import copy
import os
import re
import stat

from e2e.harness.api import describe

from ..docker import containers
from ..docker.probe import Probe
from .transformation import transform

# These are the machine's files and each product's own records. No job file decides what they are.
UNLISTED = {
    "alloc", "bin", "dev", "etc", "lib", "lib32", "lib64", "proc", "run", "sbin", "sys", "usr",
    "executor.out", "private/.artifacts", "secrets/api.sock"}
UNLISTED_SHARED = "container/", "logs/", "tmp/probe."
LAST_NAMED_GROUP = 65535
JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")


def _files(folder, skip):
    """Owner, mode and text of everything below the folder, but for the paths that `skip` picks."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            path = folder / parent / name
            relative = str(path.relative_to(folder))
            if skip(relative):
                folders[:] = [each for each in folders if each != name]
                continue
            status = path.lstat()
            found[relative] = f"{stat.filemode(status.st_mode)} {status.st_uid}:{status.st_gid}"
            if stat.S_ISREG(status.st_mode):
                found[f"{relative} holds"] = path.read_bytes().decode(errors="backslashreplace")
    return found


def _hook(task):
    return (task.get("Lifecycle") or {}).get("Hook")


def _has_own_network(alloc):
    networks = alloc["AllocatedResources"]["Shared"].get("Networks") or []
    return any(network.get("Mode", "").startswith(("bridge", "cni/")) for network in networks)


class Trial:
    def __init__(self, case, source, namespace, server):
        self._case, self._api, self._where = case, case.api, {"namespace": namespace}
        self._normalise = copy.deepcopy(case.normalise)  # Other jobs' ports must not be replaced.
        self._normalise.alias(namespace, "namespace")
        self._job = self._api.parse(source).json()
        transform(self._job, namespace, server)

    def run(self):
        """By group: None if it failed, and otherwise the shared folder and each task's driver and
        observations."""
        self._api.put("/v1/namespace", {"Name": self._where["namespace"]})
        self._api.put("/v1/jobs", {"Job": self._job}, **self._where)
        job_id = self._launch()
        try:
            allocs = self._placed(job_id)
            groups = {group["Name"]: group for group in self._job["TaskGroups"]}
            seen = {name: self._group(allocs[name], group) for name, group in groups.items()}
        finally:
            for each in {job_id, self._job["ID"]}:
                self._api.stop(each, no_shutdown_delay="true", **self._where)
        for name, group in groups.items():
            last = [task for task in group["Tasks"] if _hook(task) == "poststop"]
            if seen[name]:
                seen[name]["tasks"] |= self._tasks(allocs[name], last) or {}
        return seen

    def _launch(self):
        """The id of the job that has the allocations."""
        job_id = self._job["ID"]
        if parameters := self._job.get("ParameterizedJob"):
            body = {"Meta": dict.fromkeys(parameters.get("MetaRequired") or [], "dispatched")}
            if parameters.get("Payload") != "forbidden":
                body["Payload"] = base64.b64encode(b"payload").decode()
            child = self._api.put(
                f"/v1/job/{job_id}/dispatch", body, **self._where)["DispatchedJobID"]
        elif self._job.get("Periodic"):
            reply = self._api.put(f"/v1/job/{job_id}/periodic/force", **self._where)
            child = self._api.get(f"/v1/evaluation/{reply['EvalID']}", **self._where)["JobID"]
        else:
            return job_id
        self._normalise.alias(child.removeprefix(f"{job_id}/"), "launch")
        return child

    def _placed(self, job_id):
        def all_placed():
            stubs = self._api.get(f"/v1/job/{job_id}/allocations", **self._where)
            return len(stubs) == len(self._job["TaskGroups"]) and stubs

        stubs = self._case.wait_until(all_placed, f"the placement of {job_id}")
        allocs = {stub["TaskGroup"]: self._api.alloc(stub) for stub in stubs}
        for alloc in allocs.values():
            self._normalise.alias(alloc["ID"], "alloc")
            self._normalise.alias(alloc["ID"][:8], "short alloc")
            resources = alloc["AllocatedResources"]
            for holder in resources["Shared"], *resources["Tasks"].values():
                for network in holder.get("Networks") or []:
                    for port in network.get("DynamicPorts") or []:
                        self._normalise.alias(port["Value"], f"port {port['Label']}")
        return allocs

    def _group(self, alloc, group):
        tasks = self._tasks(alloc, [task for task in group["Tasks"] if _hook(task) != "poststop"])
        shared = _files(
            self._case.alloc_dir(alloc) / "alloc",
            lambda path: f"{path}/".startswith(UNLISTED_SHARED))
        return tasks and {"shared": self._normalise(shared), "tasks": tasks}

    def _tasks(self, alloc, tasks):
        """None if one fails, since which of the others ran before that is left to chance."""
        seen, holding = {}, []

        def advance():
            for task in tasks:
                probe = Probe(self._case, alloc, task["Name"])
                if task["Name"] not in seen and probe.has_reported():
                    if kinds := self._look(alloc, task, probe):
                        seen[task["Name"]] = task["Driver"], kinds
                        if _hook(task) and not task["Lifecycle"].get("Sidecar"):
                            holding.append(probe)
            holding[:] = [probe for probe in holding if not probe.release()]
            if len(seen) == len(tasks) and not holding:
                return "seen"
            return self._api.alloc(alloc)["ClientStatus"] == "failed" and "failed"

        end = self._case.wait_until(advance, lambda: describe(self._api.alloc(alloc)))
        return seen if end == "seen" else None

    def _look(self, alloc, task, probe):
        folder = self._case.alloc_dir(alloc) / task["Name"]
        self._normalise.alias(folder, "task folder")
        if _has_own_network(alloc):
            if not (address := (self._api.alloc(alloc).get("NetworkStatus") or {}).get("Address")):
                return None
            self._normalise.alias(address, "address")
            self._normalise.alias(alloc["ID"].replace("-", "")[:12], "container")  # A host name.
        kinds = {
            "environment": probe.environment(), "process": probe.process(),
            "files": _files(folder, lambda path: path in UNLISTED)}
        for jwt in JWT.findall(str(kinds)):
            self._normalise.alias(jwt, "identity")
        # Drover's number for a run goes by the order in which the tasks happened to start.
        kinds["environment"].pop("DROVER_RUN_ID", None)
        if int(kinds["process"]["group"]) > LAST_NAMED_GROUP:
            self._normalise.alias(kinds["process"]["group"], "a group of its own")
        if task["Driver"] != "raw_exec":  # That has the machine's.
            kinds["mounts"] = probe.mounts()
        if task["Driver"] == "docker":
            if not (container := containers.find(self._case.engine, alloc, task["Name"])):
                return None
            self._normalise.alias(container["Id"][:12], "container")
            if holder := container["HostConfig"]["NetworkMode"].partition("container:")[2]:
                self._normalise.alias(holder, "the network's container")
                self._normalise.alias(holder[:12], "container")
            kinds["container"] = containers.settings(container)
            kinds["container"].pop("Config.Labels.drover.run", None)
            kinds["process"] |= probe.capabilities()
        return self._normalise(kinds)
