"""An agent whose allocations, state and log are all outside its data folder."""

import re

from parity.harness import SCRATCH, Cluster
from parity.harness.findings import ownership

CLUSTER = Cluster(alone=True, folders=("logs",), config=f"""
log_file             = "{SCRATCH}/logs/"
log_rotate_bytes     = 1
log_rotate_max_files = 2
server {{
  data_dir = "{SCRATCH}/deep/server-state"
}}
client {{
  alloc_dir = "{SCRATCH}/deep/allocations"
  state_dir = "{SCRATCH}/node-state"
}}
""")


def log_files():
    """None while a rotation is under way."""
    try:
        found = sorted(
            f"{re.sub(r'[0-9]{19}', '<nanoseconds>', path.name)} {ownership(path)}"
            for path in (SCRATCH / "logs").iterdir())
    except FileNotFoundError:
        return None
    return found if len(found) == 3 and "<" not in found[-1] else None


def run(case):
    alloc = case.finish()
    allocations, state = SCRATCH / "deep/allocations", SCRATCH / "node-state"
    case.observe("the task's folders", case.api.logs(alloc).split())
    case.observe("alloc_dir", [ownership(allocations), (allocations / alloc["ID"]).is_dir()])
    case.observe("state_dir", [ownership(state), (state / "client-id").read_text().strip()])
    case.observe("the server's folder is used", any((SCRATCH / "deep/server-state").iterdir()))
    case.observe("left in data_dir", [
        name for name in ("alloc", "client", "server") if (case.agent.data_dir / name).exists()])
    case.observe("logs", case.wait_until(log_files, "a log and two archives"))
