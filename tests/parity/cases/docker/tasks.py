"""What the cases of this area share: their clusters, and ways to look at a job's tasks."""

from e2e.harness.api import describe
from parity.harness import Cluster

from . import containers
from .probe import Probe

# Nomad would remove an image that the cases share, some minutes after one of them has used it.
KEEP_IMAGES = "gc { image = false }"
DEFAULT = Cluster(docker=KEEP_IMAGES)


def look(case, alloc, task):
    """All that can be seen of a task that runs the probe, by kind, and its container's name."""
    probe = Probe(case, alloc, task)
    case.wait_until(
        lambda: probe.has_reported() or case.api.alloc(alloc)["ClientStatus"] == "failed",
        lambda: f"the probe: {describe(case.api.alloc(alloc))}")
    if not probe.has_reported():
        raise AssertionError(describe(case.api.alloc(alloc)))
    container = case.wait_until(
        lambda: containers.find(case.engine, alloc, task), f"the container of {task}")
    case.alias(container["Id"][:12], "container")
    case.alias(case.alloc_dir(alloc) / task, "task folder")
    return case.normalise({
        "container": containers.settings(container), "environment": probe.environment(),
        "mounts": probe.mounts(), "process": probe.process() | probe.capabilities(),
    }), container["Name"]


def outcomes(case, job_id):
    """For a batch job whose groups each have a task "main": waits, and gives each allocation."""
    groups = case.api.get(f"/v1/job/{job_id}")["TaskGroups"]
    ended = case.wait_for_allocs(job_id, "complete", "failed", count=len(groups))
    return {alloc["TaskGroup"]: alloc for alloc in ended}


def outcome(case, alloc):
    """How it ended, how often it was tried again, and the version that its image had."""
    version = case.read(alloc, "main/local/version")
    ran = f"ran the image {version.strip()!r}" if version is not None else "never ran"
    return f"{alloc['ClientStatus']}, {ran}, restarts: {alloc['TaskStates']['main']['Restarts']}"
