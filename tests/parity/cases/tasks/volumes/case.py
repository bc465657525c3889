"""Host volumes: where they appear, who may write, and whether later mounts show."""

from pathlib import Path

from e2e.harness.network import execute
from parity.harness import SCRATCH
from parity.harness.findings import by_group, tree

from ..probe import NODE, sleeper

CLUSTER = NODE
OPEN = SCRATCH / "open"


def run(case):
    execute("mount", "--bind", "--make-shared", str(OPEN), str(OPEN))
    for name in ("open", "closed"):
        (SCRATCH / name / "hello").write_text(f"in {name}\n")
    allocs = by_group(case, case.submit(), "running")
    tasks = {name: sleeper(case, alloc) for name, alloc in allocs.items()}
    for name, alloc in allocs.items():
        case.observe(name, case.read(alloc, "alloc/findings").splitlines())
    case.observe("on the host", tree(OPEN))

    (OPEN / "later").mkdir()
    execute("mount", "-t", "tmpfs", "tmpfs", str(OPEN / "later"))
    (OPEN / "later/file").touch()
    case.observe("sees a later mount", {
        name: Path(f"/proc/{tasks[name].pid}/root/data/later/file").exists()
        for name in ("writable", "follows-the-host")})
    case.observe("a label is valid", case.cli("job", "validate", "labelled.nomad.hcl").code == 0)
