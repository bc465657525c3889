"""When an image is pulled, with which password, and what follows a pull that fails."""

from .. import archives, tasks

CLUSTER = tasks.DEFAULT
REGISTRY = "127.0.0.1:5000"


def run(case):
    case.engine.start_registries()
    for name in "absent:1", "present:1", "forced:1", "latest:latest":
        case.engine.publish(name, "registry")
    for name in "present:1", "forced:1", "latest:latest", "unpublished:latest", "unpublished:1":
        archives.install(case.engine, f"{REGISTRY}/{name}", "engine")
    for group, alloc in tasks.outcomes(case, case.submit()).items():
        case.observe(group, tasks.outcome(case, alloc))
