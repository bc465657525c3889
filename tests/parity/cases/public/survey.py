"""Runs a third of the public jobs, and notes how each differs from a job that asks for nothing.

What every task has in common is compared by other cases, where it can be read and pinned.
"""

import json
import os
import unittest
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from parity.harness import Cluster
from parity.harness.products import CHECKOUT

from ..docker import archives, server
from ..docker.containers import changes
from ..networks import inside
from . import stand_in
from .transformation import CNI_NETWORK, HOST
from .trial import Trial

HERE = Path(__file__).parent
JOBS = (HERE / "jobs.txt").read_text().split()
SUFFIX = ".nomad.hcl"
JOBS_AT_ONCE = 3
CNI = {"cniVersion": "1.0.0", "name": CNI_NETWORK, "plugins": [
    {"type": "bridge", "ipam": {"type": "host-local", "subnet": "10.62.0.0/24"}}]}

# No job file has a number in the range of ports, so none is taken for a port.
CLUSTER = Cluster(
    networked=True, folders=(HOST.name, "cni"), files=(("cni/any.conflist", json.dumps(CNI)),),
    config=f"""
        client {{
          min_dynamic_port = 21100
          max_dynamic_port = 21900
          chroot_env {{
            "/bin/busybox" = "/bin/busybox"
            "/etc/group"   = "/etc/group"
            "/etc/passwd"  = "/etc/passwd"
          }}
          host_volume "host" {{
            path = "{HOST}"
          }}
        }}""",
    docker=inside.DOCKER + """
        allow_privileged = true
        volumes { enabled = true }""")


def folder():
    path = Path(os.environ.get("PUBLIC_JOBS") or CHECKOUT.parent / "shared/jobspecs")
    if not path.is_dir():
        raise unittest.SkipTest(f"needs the public job files in {path}, or in PUBLIC_JOBS")
    return path


def _by_kind(groups, plain):
    kinds = defaultdict(dict)
    for name, group in groups.items():
        if group:
            kinds["files"][name] = changes(plain["shared"], group["shared"])
            for task, (driver, seen) in group["tasks"].items():
                for kind, value in seen.items():
                    kinds[kind][f"{name}.{task}"] = changes(plain["tasks"][driver][1][kind], value)
    return kinds


def _is_accepted(api, path):
    reply = api.parse(path.read_text())
    if reply.status != 200:
        return False
    job = reply.json() | {"Namespace": "default", "NodePool": "default", "Region": "global"}
    drivers = {task.get("Driver") for g in job["TaskGroups"] for task in g.get("Tasks") or []}
    verdict = api.request("PUT", "/v1/validate/job", {"Job": job})
    return (
        drivers <= api.node()["Drivers"].keys()
        and verdict.status == 200 and not verdict.json().get("Error"))


def _unlisted(case, files, third):
    paths = {
        str(path.relative_to(files)).removesuffix(SUFFIX): path
        for path in files.glob(f"*/*{SUFFIX}")}
    return [
        name for name in sorted(paths.keys() - set(JOBS))[third::3]
        if _is_accepted(case.api, paths[name])]


def run(case, third):
    files = folder()
    archives.install(case.engine)
    inside.install_pause_image(case.engine)
    case.alias(case.engine.folder, "engine")
    with server.serving(stand_in.content) as address, ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
        def attempt(path, number):
            return Trial(case, path.read_text(), f"public-{third}-{number}", address).run()

        plain = attempt(HERE / f"plain{SUFFIX}", "plain")["plain"]
        trials = {
            name: pool.submit(attempt, files / f"{name}{SUFFIX}", f"{number:03}")
            for number, name in enumerate(JOBS[third::3])}
    for name, trial in trials.items():
        if trial.exception() and case.product == "drover":  # The other jobs are still compared.
            case.observe(f"{name}: groups", repr(trial.exception()))
            continue
        groups = trial.result()
        case.observe(f"{name}: groups", ["ran" if seen else "failed" for seen in groups.values()])
        for kind, value in _by_kind(groups, plain).items():
            case.observe(f"{name}: {kind}", value, raw=True, digest=True)
    missing = _unlisted(case, files, third) if case.product == "drover" else []
    case.observe("accepted, but not in jobs.txt", missing)
