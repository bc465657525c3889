"""All that a container is given when its job asks for nothing."""

from .. import archives, containers, tasks

CLUSTER = tasks.DEFAULT


def run(case):
    archives.install(case.engine)
    allocs = {a["TaskGroup"]: a for a in case.wait_for_allocs(case.submit(), "running", count=2)}
    for alloc in allocs.values():
        case.alias_alloc(alloc)
    seen, name = tasks.look(case, allocs["group"], "main")
    files, _ = tasks.look(case, allocs["files"], "main")
    case.observe("name", name)
    for kind in "container", "mounts":
        case.observe(f"{kind} with own files", containers.changes(seen[kind], files[kind]))
    seen["container"] = containers.changes(
        containers.engine_defaults(case.engine), seen["container"])
    for kind, value in seen.items():
        case.observe(kind, value)
