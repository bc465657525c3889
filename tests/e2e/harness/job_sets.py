"""Manifests for tests, and a client for job sets. Keywords in camelCase are Kubernetes' fields."""

from .api import describe
from .journal import SHELL_FUNCTIONS
from .waiting import wait_until

GANG = {"drover.io/gang": "true"}
EXCLUSIVE = "alpha.jobset.sigs.k8s.io/exclusive-topology"

# A pod is stopped with SIGTERM. Each script notes "start" only when its trap is in place.
POLITE = "trap 'note exit; exit 0' TERM; note start; idle"
GATED = "trap 'note TERM; gate exit; note exit; exit 0' TERM; note start; idle"


def container(script=POLITE, name="main", cpu=10, memory=64, **fields):
    """Bash gets the script as it is written: no `$$` or `$(NAME)` in it is expanded first."""
    return {
        "name": name,
        "image": "unused",
        "command": ["/bin/bash", "-c", (SHELL_FUNCTIONS + script).replace("$", "$$")],
        "resources": {"requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}},
    } | fields


def pod(*containers, **fields):
    """A pod's spec."""
    return {
        "runtimeClassName": "raw_exec",
        "restartPolicy": "Never",
        "containers": list(containers) or [container()],
    } | fields


def job_spec(pod_spec, count=1, **fields):
    """`count` pods at once, none of which is retried unless told otherwise. None omits a field."""
    spec = {"parallelism": count, "completions": count, "backoffLimit": 0} | fields
    return {k: v for k, v in spec.items() if v is not None} | {"template": {"spec": pod_spec}}


def replicated(name, what=POLITE, count=1, replicas=1, after=None, **job_fields):
    """`what` is a pod's spec, or the script of a container that has the job's name.

    `after` is its dependsOn, as {name: status}.
    """
    pod_spec = pod(container(what, name)) if isinstance(what, str) else what
    spec = job_spec(pod_spec, count, **job_fields)
    needs = [{"name": other, "status": status} for other, status in (after or {}).items()]
    entry = {"name": name, "replicas": replicas, "template": {"spec": spec}}
    return entry | ({"dependsOn": needs} if needs else {})


def job_set(*replicated_jobs, name="set", annotations=None, **spec):
    return {
        "apiVersion": "jobset.x-k8s.io/v1alpha2",
        "kind": "JobSet",
        "metadata": {"name": name} | ({"annotations": annotations} if annotations else {}),
        "spec": {"replicatedJobs": list(replicated_jobs)} | spec,
    }


def plain_job(what=POLITE, count=1, name="set", **fields):
    """A batch/v1 Job. `what` is a pod's spec, or the script of the container "main"."""
    pod_spec = pod(container(what)) if isinstance(what, str) else what
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name},
        "spec": job_spec(pod_spec, count, **fields),
    }


def conditions(status):
    """The reasons of the conditions that hold, by type."""
    return {c["type"]: c["reason"] for c in status["conditions"] if c["status"] == "True"}


def children(status):
    """The entries of `status.jobs`, by name."""
    return {job["name"]: job for job in status["jobs"]}


class JobSets:
    """Keyword arguments that a method does not name become query parameters."""

    def __init__(self, api):
        self._api = api

    def offer(self, manifest, **query):
        """Sends a dict or a file's text, and accepts any status."""
        body = manifest.encode() if isinstance(manifest, str) else manifest
        return self._api.request("PUT", "/v1/jobsets", body, **query)

    def submit(self, manifest, **query):
        return self.offer(manifest, **query).json()

    def names(self, **query):
        return [each["metadata"]["name"] for each in self._api.get("/v1/jobsets", **query)]

    def get(self, name="set", **query):
        return self._api.get(f"/v1/jobset/{name}", **query)

    def status(self, name="set", **query):
        return self.get(name, **query)["status"]

    def suspend(self, name="set"):
        self._api.put(f"/v1/jobset/{name}/suspend")

    def resume(self, name="set"):
        self._api.put(f"/v1/jobset/{name}/resume")

    def delete(self, name="set", **query):
        return self._api.request("DELETE", f"/v1/jobset/{name}", **query).json()

    def members(self, name="set", **query):
        """Oldest first."""
        stubs = self._api.get(f"/v1/jobset/{name}/allocations", **query)
        return sorted(stubs, key=lambda alloc: (alloc["CreateIndex"], alloc["Name"]))

    def describe(self, name="set", **query):
        status = self.status(name, **query)
        jobs = [(job["name"], job["state"], job["reason"]) for job in status["jobs"][:20]]
        members = [describe(alloc) for alloc in self.members(name, **query)[:20]]
        return f"{status['state']} {conditions(status)} {jobs} {members}"

    def wait_for(self, condition, what, name="set", **query):
        """Returns the set's status once `condition` holds for it."""
        def reached():
            status = self.status(name, **query)
            return status if condition(status) else None

        return wait_until(reached, lambda: f"{what} of {name}: {self.describe(name, **query)}")

    def wait_for_verdict(self, verdict, name="set", **query):
        """Returns the set's status. Fails at once if the verdict is the other one."""
        status = self.wait_for(lambda s: s["terminalState"], "the verdict", name, **query)
        if status["terminalState"] != verdict:
            raise AssertionError(f"{name} is not {verdict}: {self.describe(name, **query)}")
        return status

    def wait_for_child(self, child, state, name="set"):
        """Returns the child's entry in `status.jobs`."""
        status = self.wait_for(
            lambda s: children(s)[child]["state"] == state, f"{child} {state}", name)
        return children(status)[child]

    def wait_for_members(self, status, count, name="set", **query):
        """Waits until exactly `count` members have this ClientStatus, and returns them."""
        def matching():
            found = [a for a in self.members(name, **query) if a["ClientStatus"] == status]
            return [found] if len(found) == count else None

        return wait_until(matching, lambda: f"{count} {status}: {self.describe(name, **query)}")[0]

    def run(self, manifest, verdict="Completed"):
        """Submits one set, and returns its status once it has the verdict."""
        (taken,) = self.submit(manifest)["JobSets"]
        return self.wait_for_verdict(
            verdict, taken["Name"], namespace=taken["Namespace"], uid=taken["UID"])
