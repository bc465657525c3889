"""Observes commands: their exit codes, and what they print for scripts."""

import shlex

from ..api import jobs
from ..api.answers import Answers


class Shell:
    """Commands are written as in a shell, and are the names of their observations."""

    def __init__(self, case, **env):
        self._case, self.env, self._answers = case, env, Answers(case)
        self.note = self._answers.note

    def run(self, line, stdin="", check=False):
        return self._case.cli(*shlex.split(line), stdin=stdin, env=self.env, check=check)

    def do(self, line):
        """A step that must succeed, and is not observed."""
        return self.run(line, check=True)

    def _observe(self, line, when, seen):
        self.note(self._case.normalise(f"{line} ({when})" if when else line), seen)

    def code(self, *lines, when=None, stdin=""):
        for line in lines:
            self._observe(line, when, self.run(line, stdin).code)

    def text(self, *lines, when=None, stdin="", view=str):
        for line in lines:
            result = self.run(line, stdin)
            self._observe(line, when, {"code": result.code, "stdout": view(result.stdout)})

    def json(self, line, view=lambda value: value, when=None):
        """Gives the whole value, or None if there is none."""
        result = self.run(line)
        try:
            value = result.json()
        except ValueError:
            return self._observe(line, when, {"code": result.code, "stdout": "not JSON"})
        self._observe(line, when, {"code": result.code, "stdout": value and view(value)})
        return value

    def shows(self, command, argument, template, view):
        """Both forms of a command's output for scripts."""
        self.text(f"{command} -t '{template}' {argument}".strip())
        return self.json(f"{command} -json {argument}".strip(), view)

    def write(self, name, text):
        (self._case.folder / name).write_text(text)

    def job(self, kind, job_id):
        """Writes one of the shared job files as KIND.hcl."""
        self.write(f"{kind}.hcl", jobs.source(kind, job_id))


def words(text):
    """A table, whatever its columns' widths."""
    return [" ".join(line.split()) for line in text.splitlines()]
