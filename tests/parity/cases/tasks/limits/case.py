"""The limits of a task's cgroup, read in the same way on cgroup v1 and v2."""

import os
import unittest

from parity.harness import SMALL_ROOT, Cluster, environment
from parity.harness.findings import by_group

from ..probe import sleeper

CLUSTER = Cluster(config=SMALL_ROOT, alone=True)


def setting(process, *names):
    """The value in the innermost of its cgroups that has one of these files."""
    innermost_first = sorted(process.cgroups(), key=lambda folder: -len(folder.parts))
    files = [folder / name for folder in innermost_first for name in names]
    return next((int(file.read_text()) for file in files if file.exists()), None)


def limits(process):
    shares = setting(process, "cpu.shares")
    variables = environment(process.read("environ"))
    return {
        "memory": setting(process, "memory.limit_in_bytes", "memory.max"),
        "weight": setting(process, "cpu.weight") or 1 + (shares - 2) * 9999 // 262142,
        "variables": {name: value for name, value in variables.items() if "_LIMIT" in name}}


def run(case):
    if os.cpu_count() < 2:
        raise unittest.SkipTest("needs two cores")
    case.api.configure_scheduler(MemoryOversubscriptionEnabled=True)
    allocs = by_group(case, case.submit(), "running")
    pinned = sleeper(case, allocs.pop("cores"))
    cores = environment(pinned.read("environ"))["NOMAD_CPU_CORES"]
    case.observe("runs on its core alone", os.sched_getaffinity(pinned.pid) == {int(cores)})
    for name, alloc in allocs.items():
        case.observe(name, limits(sleeper(case, alloc)))
