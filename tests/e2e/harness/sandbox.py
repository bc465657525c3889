"""A test's folder, ports and environment, and their removal."""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from . import processes
from .waiting import wait_until

LOOPBACK = "127.0.0.1"
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|:\d+:\d+: runtime error: ")


def assert_no_sanitizer_report(text):
    if report := SANITIZER_REPORT.search(text):
        start = text.rfind("\n", 0, report.start()) + 1
        raise AssertionError(f"sanitizer report:\n{text[start:start + 8000]}")


def kill_everything():
    """Freezes before it kills, so that no process sees another die: as in a power cut."""
    def all_gone():
        living = processes.descendants()
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in living:
                process.signal(number)
        return not living

    wait_until(all_gone, "SIGKILL to take effect")
    processes.reap()


class Sandbox:
    def __init__(self):
        self.path = Path(tempfile.mkdtemp(prefix="drover-e2e-")).resolve()
        self.path.chmod(0o755)
        self.tmp = self.shared_folder("tmp")
        self._reports = self.shared_folder("sanitizers")
        self._reservations = []
        self._numbers = itertools.count(1)
        self.env = {
            name: value for name, value in os.environ.items()
            if not name.startswith(("NOMAD_", "DROVER_"))
        }
        self.env |= {"TMPDIR": str(self.tmp), "LC_ALL": "C"}
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):  # Nobody reads a shim's standard error.
            self.env[name] = f"{self.env.get(name, '')}:log_path={self._reports}/report"

    def shared_folder(self, name):
        """A new folder in which every user may write."""
        folder = self.path / name
        folder.mkdir()
        folder.chmod(0o777)
        return folder

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o644)
        return path

    def write_json(self, name, value):
        return self.write(name, json.dumps(value))

    def new_file(self, prefix, suffix):
        """An empty file, with a name of its own."""
        return self.write(f"{prefix}{next(self._numbers)}{suffix}", "")

    def reserve_port(self):
        """A port that the kernel gives to nobody else, but a server with SO_REUSEADDR can bind."""
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((LOOPBACK, 0))
        self._reservations.append(holder)
        return holder.getsockname()[1]

    def mount_small_disk(self, folder, megabytes):
        folder.mkdir(parents=True)
        command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", folder]
        mount = subprocess.run(command, capture_output=True, text=True)
        if mount.returncode != 0:
            raise unittest.SkipTest(f"cannot mount a tmpfs: {' '.join(mount.stderr.split())}")

    def mounts(self):
        points = (Path(line.split()[1]) for line in Path("/proc/mounts").read_text().splitlines())
        return [point for point in points if point.is_relative_to(self.path)]

    def close(self):
        """Removes everything, then fails if a sanitizer had something to say."""
        kill_everything()
        reports = "".join(path.read_text(errors="replace") for path in self._reports.iterdir())
        for holder in self._reservations:
            holder.close()
        for point in reversed(self.mounts()):
            subprocess.run(["umount", "--lazy", point], check=True)
        shutil.rmtree(self.path)
        assert_no_sanitizer_report(reports)
