"""A throwaway copy of this machine, with systemd as its process 1. Needs root.

Its root is an overlay that is kept in memory. It has its own processes, mounts and cgroups, and
shares with the test a new network that has only loopback, so the usual ports are free.
"""

import ctypes
import os
import subprocess
import unittest
from pathlib import Path

from harness import processes
from harness.network import CLONE_NEWNET, execute
from harness.waiting import wait_for_exit, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]
SYSTEMD = "/usr/lib/systemd/systemd", "--unit=multi-user.target"
NO_SYSTEMD = "/bin/sleep", "infinity"
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8"}
TIME_LIMIT_SECONDS = 120
# Only process 1 joins. A process that systemd cannot move away would block every controller.
IN_CGROUP = 'echo 0 > "$0/cgroup.procs" && exec unshare --cgroup "$@"'


def leave_network():
    """Moves the test to a network with only loopback, or skips it."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
        raise unittest.SkipTest(f"cannot make a namespace: {os.strerror(ctypes.get_errno())}")
    execute("ip", "link", "set", "dev", "lo", "up")


def new_cgroup(name):
    for _, point, kind, *_ in map(str.split, Path("/proc/mounts").read_text().splitlines()):
        if kind == "cgroup2":
            Path(point, name).mkdir()
            return Path(point, name)
    raise unittest.SkipTest("needs cgroup v2")


class Machine:
    """It sees the sandbox, in which its commands run, and the folders in `shared`."""

    def __init__(self, sandbox, shared):
        self.env = dict(ENVIRONMENT)
        self._sandbox, self._shared = sandbox, shared
        self._log = sandbox.new_file("machine-", ".log")
        self._cgroup = new_cgroup(sandbox.path.name)
        self._folder = sandbox.shared_folder("machine")
        self._init = None

    def boot(self, init):
        """Each boot has a new root, so only what is in the sandbox outlasts it."""
        self._cgroup.mkdir(exist_ok=True)
        with self._log.open("ab") as log:
            parent = processes.spawn(
                ["unshare", "--pid", "--fork", "--kill-child", "--mount", "--uts", "--ipc",
                 "sh", "-c", IN_CGROUP, self._cgroup, Path(__file__).with_name("boot"),
                 self._folder, CHECKOUT, self._sandbox.path, *self._shared, "--", *init],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)

        def booted():
            if parent.poll() is not None:
                raise AssertionError(f"the machine did not boot: {self.log()}")
            children = (p for p in processes.descendants() if p.parent_pid == parent.pid)
            return next((p for p in children if p.name == Path(init[0]).name), None)

        self._init = wait_until(booted, "process 1")
        if init == SYSTEMD:
            self._log_units()

    def _log_units(self):
        """There is no journal, which would read the real kernel's messages."""
        self.write(
            "/etc/systemd/system/service.d/log.conf",
            f"[Service]\nStandardOutput=append:{self._log}\n")
        wait_until(
            lambda: self.run("systemctl", "is-system-running", code=None) == "running\n", "systemd")

    def begin_shutdown(self, verb="poweroff"):
        self.run("systemctl", verb, code=None)  # The shutdown may end systemctl itself.

    def wait_until_off(self):
        wait_for_exit(self._init)
        self.close()

    def close(self):
        if not self._cgroup.exists():
            return
        if living := processes.descendants():
            (self._cgroup / "cgroup.kill").write_text("1")
            wait_for_exit(*living)
        state = self._cgroup / "cgroup.events"
        wait_until(lambda: "populated 0" in state.read_text(), "an empty cgroup")
        for folder, _, _ in os.walk(self._cgroup, topdown=False):
            os.rmdir(folder)

    def log(self):
        return self._log.read_text(errors="replace")

    def run(self, *command, code=0):
        """Returns all that it prints, and fails unless it exits with `code`. None allows any."""
        done = subprocess.run(
            ["nsenter", f"--target={self._init.pid}", "--mount", "--pid", "--uts", "--ipc",
             f"--wdns={self._sandbox.path}", *command],
            env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, timeout=TIME_LIMIT_SECONDS)
        if code not in (None, done.returncode):
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}")
        return done.stdout

    def path(self, path):
        """Where the test finds one of its files. An absolute link would lead out of it."""
        return Path(f"/proc/{self._init.pid}/root{path}")

    def write(self, path, text):
        self.run("install", "-D", "-m", "644", self._sandbox.write("written", text), path)

    def unit(self, name, field):
        return self.run("systemctl", "show", "--value", f"--property={field}", name).strip()
