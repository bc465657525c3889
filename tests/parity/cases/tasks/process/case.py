"""A task's process: its user, capabilities, namespaces, limits, signals and descriptors."""

import grp
import os

from e2e.harness import processes
from parity.harness.findings import by_group

from ..probe import NODE, sleeper

CLUSTER = NODE


def capabilities(process):
    """Those of a process with no isolation are the machine's."""
    own = processes.find(os.getpid())
    sets = {name: process.status(name) for name in ("CapEff", "CapAmb", "CapBnd")}
    return {
        name: "the agent's" if mask == own.status(name) and int(mask, 16) else mask
        for name, mask in sets.items()}


def limits(process):
    """Those that it does not inherit. A number would depend on the machine."""
    def table(of):
        return {line[:26].strip(): line[26:].split()[:2] for line in of.read("limits").splitlines()}

    own = table(processes.find(os.getpid()))
    return {
        name: "soft is hard" if soft == hard else [soft, hard]
        for name, (soft, hard) in table(process).items() if [soft, hard] != own[name]}


def group(process):
    names = {entry.gr_gid: entry.gr_name for entry in grp.getgrall()}
    return names.get(int(process.status("Gid")), "one with no name")


def describe(process):
    def link(name, pid=process.pid):
        return os.readlink(f"/proc/{pid}/{name}")

    kinds = "ipc", "mnt", "net", "pid", "user", "uts"
    return {
        "arguments": process.read("cmdline").split("\0")[:-1],
        "capabilities": capabilities(process),
        "descriptors": {
            number: link(f"fd/{number}") if number == "0" else "open"
            for number in os.listdir(f"/proc/{process.pid}/fd")},
        "group": group(process),
        "leads its group": os.getpgid(process.pid) == process.pid,
        "limits": limits(process),
        "own namespaces": [k for k in kinds if link(f"ns/{k}") != link(f"ns/{k}", os.getpid())],
        "oom_score_adj": int(process.read("oom_score_adj")),
        "work_dir": link("cwd"),
    } | {
        key: process.status(key)
        for key in ("Uid", "Umask", "NoNewPrivs", "SigBlk", "SigIgn")}


def run(case):
    for name, alloc in by_group(case, case.submit(), "running").items():
        case.alias_alloc(alloc)
        case.observe(name, describe(sleeper(case, alloc)))
