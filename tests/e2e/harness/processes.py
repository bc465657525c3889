"""The processes below the test's own.

The test is a subreaper, so whatever it starts stays below it, however it detaches. That is how
leftovers are found, and why no other process on the machine is ever signalled.
"""

import ctypes
import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
SYS_CLONE3 = 435

_spawned = {}


@dataclass(frozen=True)
class Process:
    """Identified by pid and start time, so never mistaken for a later holder of the pid."""

    pid: int
    start_ticks: int = field(repr=False)
    name: str = field(compare=False)
    parent_pid: int = field(compare=False, repr=False)

    def alive(self):
        return find(self.pid) == self

    def parent(self):
        return find(find(self.pid).parent_pid)

    def signal(self, number):
        if self.alive():
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)

    def read(self, name):
        return Path(f"/proc/{self.pid}/{name}").read_text()

    def status(self, key):
        """The first value of a line of /proc/PID/status."""
        return self.read("status").split(f"\n{key}:")[1].split()[0]

    def environment(self):
        """Entries of the form NAME=value; none if the process has gone."""
        with suppress(OSError):
            return Path(f"/proc/{self.pid}/environ").read_text(errors="replace").split("\0")
        return []

    def cgroups(self):
        """The folders of its cgroups; none if the process has gone."""
        mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
        roots = [point for _, point, kind, *_ in mounts if kind.startswith("cgroup")]
        with suppress(OSError):
            paths = [line.split(":", 2)[2] for line in self.read("cgroup").split()]
            return set(filter(Path.exists, (Path(root + path) for root in roots for path in paths)))
        return set()

    def has_in_memory(self, needle):
        """Searches what it can write, except a sanitizer's vast shadow."""
        with open(f"/proc/{self.pid}/mem", "rb", 0) as memory:
            for span, modes, *_ in map(str.split, self.read("maps").splitlines()):
                start, end = (int(address, 16) for address in span.split("-"))
                if modes.startswith("rw") and end - start < 2**26:
                    with suppress(OSError):
                        if needle in os.pread(memory.fileno(), end - start, start):
                            return True
        return False

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def peak_memory_mib(self):
        return int(self.status("VmHWM")) / 1024


def find(pid):
    """The living process with this pid, or None."""
    try:
        head, _, tail = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(") ")
    except OSError:
        return None
    fields = tail.split()
    if not fields or fields[0] in "ZX":
        return None
    return Process(pid, int(fields[19]), head.partition("(")[2], int(fields[1]))


def descendants():
    """Parents come before their children."""
    everyone = [p for name in os.listdir("/proc") if name.isdigit() and (p := find(int(name)))]
    found, parents = [], {os.getpid()}
    while generation := [p for p in everyone if p.parent_pid in parents]:
        found += generation
        parents = {p.pid for p in generation}
    return found


def adopt_orphans():
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError("cannot become a subreaper")


def spawn(command, **options):
    """Like Popen, but `reap` will not lose the exit code."""
    child = subprocess.Popen(command, **options)
    _spawned[child.pid] = child
    return child


def spawn_bystander(pid):
    """Starts an idle session leader with a chosen, free pid. Needs root and Linux 5.5."""
    wanted = ctypes.c_int(pid)
    clone_args = (ctypes.c_uint64 * 10)()
    clone_args[4], clone_args[8], clone_args[9] = signal.SIGCHLD, ctypes.addressof(wanted), 1
    libc = ctypes.PyDLL(None, use_errno=True)
    result = libc.syscall(SYS_CLONE3, clone_args, ctypes.c_size_t(ctypes.sizeof(clone_args)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    if result == 0:
        try:
            os.setsid()
            os.execv("/bin/sleep", ["sleep", "600"])
        finally:
            os._exit(1)
    return find(pid)


def reap():
    """Does init's work for the orphans that we adopted."""
    with suppress(ChildProcessError):
        while exited := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if child := _spawned.pop(exited.si_pid, None):
                child.poll()
            else:
                os.waitpid(exited.si_pid, 0)
