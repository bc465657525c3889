"""Runs a command line client."""

import json
import subprocess
from dataclasses import dataclass

from . import processes
from .programs import optional_program
from .sandbox import assert_no_sanitizer_report

TIME_LIMIT_SECONDS = 60


def nomad_binary():
    """Skips the test if there is none."""
    return optional_program("NOMAD_BIN")


@dataclass
class Output:
    stdout: str
    stderr: str

    @property
    def text(self):
        return self.stdout + self.stderr

    def json(self):
        return json.loads(self.stdout)


class Cli:
    """Commands run in the sandbox's folder, and reach only `address`."""

    def __init__(self, binary, sandbox, address, env=None):
        self._binary = binary
        self._folder = sandbox.path
        self._env = sandbox.env | {"NOMAD_ADDR": address} | (env or {})

    def __call__(self, *arguments, code=0, stdin="", env=None):
        """Runs a command to its end, and fails unless it exits with `code`."""
        done = subprocess.run(
            [self._binary, *arguments], cwd=self._folder, env=self._env | (env or {}), input=stdin,
            capture_output=True, encoding="utf-8", errors="replace", timeout=TIME_LIMIT_SECONDS)
        output = Output(done.stdout, done.stderr)
        assert_no_sanitizer_report(done.stderr)
        if done.returncode != code:
            raise AssertionError(
                f"{arguments} exited with {done.returncode}, not {code}:\n{output.text[-3000:]}")
        return output

    def spawn(self, *arguments, output):
        """Starts a command in the background, writing to the file `output`."""
        with output.open("wb") as file:
            return processes.spawn(
                [self._binary, *arguments], cwd=self._folder, env=self._env,
                stdin=subprocess.DEVNULL, stdout=file, stderr=file)
