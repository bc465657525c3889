"""The programs that `scripts/install` does not bring, and without which a test skips."""

import os
import shutil
import unittest
from pathlib import Path

# Each variable may give the path of its program, which is otherwise looked for on PATH.
PROGRAMS = {
    "NOMAD_BIN": "nomad",
    "TRAEFIK_BIN": "traefik",
    "MOTO_BIN": "moto_server",
    "KUBE_BIN": "kube-apiserver",
    "VAULT_BIN": "vault",
}

asked_for = set()  # The runner notes these variables, to try the test again without each program.


def optional_program(variable):
    """Returns its path, or skips the test. The clean-up must work from wherever this is called."""
    asked_for.add(variable)
    if binary := shutil.which(os.environ.get(variable) or PROGRAMS[variable]):
        return Path(os.path.abspath(binary))
    raise unittest.SkipTest(f"needs {PROGRAMS[variable]}: set {variable} or put it on PATH")
