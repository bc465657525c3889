"""The cluster of the task cases, and a view of a task's process from outside."""

import os

from e2e.harness import processes
from parity.harness import SCRATCH, SMALL_ROOT, Cluster

NODE = Cluster(
    folders=("open", "closed"),
    env=(("FROM_AGENT", "inherited"), ("PRIVATE_ONE", "1"), ("VAULT_TOKEN", "denied by default")),
    config=SMALL_ROOT + f"""
client {{
  node_class = "small"
  meta {{
    rack = "r1"
  }}
  host_volume "open" {{
    path = "{SCRATCH}/open"
  }}
  host_volume "closed" {{
    path      = "{SCRATCH}/closed"
    read_only = true
  }}
}}
""")


def sleeper(case, alloc):
    """Waits for the allocation's `sleep`, and returns that process."""
    def found():
        living = (processes.find(int(name)) for name in os.listdir("/proc") if name.isdigit())
        mark = f"NOMAD_ALLOC_ID={alloc['ID']}"
        return [p for p in living if p and p.name == "sleep" and mark in p.environment()]

    return case.wait_until(found, f"the process of {alloc['Name']}")[0]


def output(case, alloc):
    return case.read(alloc, "alloc/logs/main.stdout.0")
