"""Finds the cases, and knows the files of each."""

import hashlib
import importlib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .cluster import Cluster

CASES = Path(__file__).resolve().parents[1] / "cases"


@dataclass(frozen=True)
class Entry:
    name: str  # AREA/NAME

    @property
    def folder(self):
        return CASES / self.name

    @property
    def recording(self):
        return self.folder / "nomad.json"

    @property
    def pins(self):
        return self.folder / "pins.json"

    @property
    def module(self):
        return importlib.import_module(f"parity.cases.{self.name.replace('/', '.')}.case")

    @property
    def cluster(self):
        return getattr(self.module, "CLUSTER", Cluster())

    def inputs(self):
        """The files on which its observations depend: its own, and those that its area shares."""
        paths = {*self.folder.rglob("*"), *self.folder.parent.iterdir()}
        return sorted(
            path for path in paths - {self.recording, self.pins}
            if path.is_file() and path.suffix not in (".md", ".pyc"))

    def fingerprint(self):
        digest = hashlib.sha256()
        for path in self.inputs():
            content = path.read_bytes()
            digest.update(f"{path.relative_to(CASES)}\0{len(content)}\0".encode() + content)
        return digest.hexdigest()[:16]


def _matches(name, patterns):
    return any(fnmatchcase(name, f"*{pattern}*") for pattern in patterns)


def find(patterns, without=()):
    names = sorted(str(path.parent.relative_to(CASES)) for path in CASES.glob("*/*/case.py"))
    return [
        Entry(name) for name in names
        if _matches(name, patterns or ["*"]) and not _matches(name, without)]
