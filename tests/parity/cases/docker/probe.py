"""Reads what probe.sh has left."""

import os
import re
from contextlib import suppress
from pathlib import Path

SCRIPT = Path(__file__).with_name("probe.sh").read_text()
# Which of these exist depends on the kernel, and not on who asked for the container.
KERNEL_MOUNTS = re.compile(r"/(proc|sys)/")


class Probe:
    def __init__(self, case, alloc, task):
        self._folder = case.alloc_dir(alloc) / "alloc/tmp" / f"probe.{task}"

    def _text(self, name):
        return (self._folder / name).read_bytes().decode(errors="backslashreplace")

    def has_reported(self):
        return (self._folder / "release").exists()

    def release(self):
        """Lets the task exit with 0. Returns False if it does not listen yet."""
        with suppress(OSError):
            os.close(os.open(self._folder / "release", os.O_WRONLY | os.O_NONBLOCK))
            return True
        return False

    def environment(self):
        return dict(entry.split("=", 1) for entry in self._text("environment").split("\0")[:-1])

    def mounts(self):
        """Whether each may be written, and what it forbids beyond the disk that it comes from."""
        found = {}
        for line in self._text("mounts").splitlines():
            _, target, kind, options = line.split()[:4]
            if not KERNEL_MOUNTS.match(target):
                shown = "ro", "rw", *(("noexec", "nosuid", "nodev") if kind == "tmpfs" else ())
                found[target] = ",".join(each for each in options.split(",") if each in shown)
        return found

    def _status(self):
        return dict(line.split(":", 1) for line in self._text("status").splitlines())

    def capabilities(self):
        return {name: self._status()[name].strip() for name in ("CapEff", "CapBnd", "NoNewPrivs")}

    def process(self):
        status = self._status()
        return {
            "arguments": self._text("arguments").split("\0")[:-1],
            "user": status["Uid"].split()[0], "group": status["Gid"].split()[0],
            "groups": sorted(set(status["Groups"].split())), "umask": status["Umask"].strip(),
            **{name: self._text(name).strip() for name in ("hostname", "folder", "oom score")}}
