"""What a dispatched job is given, and which dispatches are refused."""

from parity.harness import environment
from parity.harness.findings import tree

from ..probe import NODE, output

CLUSTER = NODE
NEEDED = "-meta=needed=yes"


def run(case):
    def dispatch(*flags, payload="two\nlines"):
        return case.cli("job", "dispatch", "-detach", *flags, parent, "-", stdin=payload).code

    parent = case.submit()
    case.observe("exit codes", {
        "no payload": dispatch(NEEDED, payload=""),
        "too large a payload": dispatch(NEEDED, payload="x" * (16 * 1024 + 1)),
        "no required meta": dispatch(),
        "unknown meta": dispatch(NEEDED, "-meta=unknown=1"),
        "good": dispatch(NEEDED, "-meta=given=a=b", "-idempotency-token=once"),
        "repeated": dispatch(NEEDED, "-idempotency-token=once")})
    (child,) = case.api.job_ids(prefix=f"{parent}/dispatch-")
    case.alias(child, "child")
    (alloc,) = case.wait_for_allocs(child, "complete")
    variables = environment(output(case, alloc))
    case.observe("variables", {
        name: value for name, value in variables.items()
        if name.startswith(("NOMAD_META_", "NOMAD_JOB_", "NOMAD_ALLOC_NAME"))})
    case.observe("files", tree(case.alloc_dir(alloc) / "main/local", owners=True))
