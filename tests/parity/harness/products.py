"""The two programs that a case can run on."""

import os
import subprocess
import unittest
from dataclasses import dataclass
from pathlib import Path

from e2e.harness.cli import nomad_binary

CHECKOUT = Path(__file__).resolve().parents[3]
NOMAD_VERSION = "1.11.3"


@dataclass(frozen=True)
class Product:
    name: str
    binary: Path
    first_configs: tuple[Path, ...] = ()  # Every agent reads these before its own.


def drover():
    binary = Path(os.environ.get("DROVER_BIN", ""))
    if not binary.is_file():
        raise LookupError("set DROVER_BIN to the drover binary")
    return Product("drover", binary.resolve())


def nomad():
    try:
        binary = nomad_binary()
    except unittest.SkipTest as reason:
        raise LookupError(f"recording {reason}") from None
    version = subprocess.run([binary, "version"], capture_output=True, text=True).stdout
    if version.split()[:2] != ["Nomad", f"v{NOMAD_VERSION}"]:
        raise LookupError(f"recordings are of Nomad {NOMAD_VERSION}, which {binary} is not")
    offline = Path(
        os.environ.get("NOMAD_OFFLINE_CONFIG") or CHECKOUT.parent / "shared/tools/peer/offline.hcl")
    if not offline.is_file():
        raise LookupError("set NOMAD_OFFLINE_CONFIG to a file that keeps Nomad on loopback")
    return Product("nomad", binary, (offline.resolve(),))
