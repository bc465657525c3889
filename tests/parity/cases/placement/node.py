"""The cluster of the placement cases, and plans on it."""

from parity.harness import SCRATCH, SMALL_ROOT, Cluster

NODE = Cluster(folders=("volume",), config=SMALL_ROOT + f"""
client {{
  node_class = "small"
  node_pool  = "blue"
  meta {{
    rack     = "r1"
    level    = "10"
    release  = "1.2.3-beta"
    features = "a, b,c"
  }}
  host_volume "fixed" {{
    path      = "{SCRATCH}/volume"
    read_only = true
  }}
}}
""")


def parsed(case, file, **variables):
    flags = (f"-var={name}={value}" for name, value in variables.items())
    return case.cli("job", "run", "-output", *flags, file, check=True).json()["Job"]


def unplaced(case, job):
    """How many allocations of each group a plan leaves without a node."""
    failures = case.api.plan(job)["FailedTGAllocs"] or {}
    return {group["Name"]: 0 for group in job["TaskGroups"]} | {
        name: 1 + failure["CoalescedFailures"] for name, failure in failures.items()}
