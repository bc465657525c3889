"""The places of a job file that the node fills in, and what each can see."""

from parity.harness import environment

SERVICE = "/v1/service/interpolation-places-group-main-task"
PREFIXES = "P_", "P-", "NOMAD_META"


def run(case):
    alloc = case.start()
    case.observe("arguments", case.wait_for_file(alloc, "main/local/arguments", "\n"))
    found = environment(case.read(alloc, "main/local/env"))
    case.observe("environment", {
        name: value for name, value in found.items() if name.startswith(PREFIXES)})
    files = (case.alloc_dir(alloc) / "main/local").iterdir()
    case.observe("files", sorted(path.name for path in files))
    instance, = case.wait_until(lambda: case.api.get(SERVICE), SERVICE)
    case.observe("service", {key: instance[key] for key in ("Address", "Tags")})
