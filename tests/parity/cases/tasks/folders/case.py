"""An allocation's folders and mounts: their owners and modes, and what a task may do in them."""

import os
from pathlib import Path

from parity.harness.findings import by_group, ownership

from ..probe import NODE, sleeper

CLUSTER = NODE
SHARED = "alloc", "alloc/data", "alloc/logs", "alloc/tmp"
OWN = "main", "main/local", "main/private", "main/secrets", "main/tmp"
MOUNTS = "/alloc", "/secrets", "/private", "/proc", "/sys", "/dev", "/dev/pts", "/dev/shm"
DEVICES = "null zero full random urandom tty ptmx fd stdin stdout stderr shm mqueue".split()


def mounts(process):
    """The file system of /alloc depends on the machine."""
    found = dict.fromkeys(MOUNTS)
    for _, point, kind, flags, *_ in map(str.split, process.read("mounts").splitlines()):
        if point in MOUNTS:
            kept = [flag for flag in flags.split(",") if flag in ("ro", "rw", "noexec")]
            found[point] = kept[0] if point == "/alloc" else " ".join([kind, *kept])
    return found


def run(case):
    for name, alloc in by_group(case, case.submit(), "running").items():
        case.alias_alloc(alloc)
        process, folder = sleeper(case, alloc), case.alloc_dir(alloc)
        secrets = os.statvfs(folder / "main/secrets")
        case.observe(name, {
            "folders": {path: ownership(folder / path) for path in OWN},
            "may": case.read(alloc, "alloc/findings").splitlines(),
            "bytes in secrets": secrets.f_blocks * secrets.f_frsize})
        if name == "exec":
            devices = os.listdir(Path(f"/proc/{process.pid}/root/dev"))
            case.observe("shared folders", {path: ownership(folder / path) for path in SHARED})
            case.observe("mounts", mounts(process))
            case.observe("devices", {device: device in devices for device in DEVICES})
