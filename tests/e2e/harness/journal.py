"""How tasks and tests talk, apart from the agent: tasks write notes, tests open gates."""

from dataclasses import dataclass

from . import processes
from .waiting import wait_until

# Every task script can call these. Bash runs a trap between commands, hence the short sleeps.
SHELL_FUNCTIONS = """\
note() { echo "$NOMAD_TASK_NAME $1 $BASHPID $EPOCHREALTIME $E2E_NODE" >> "$E2E_JOURNAL/notes"; }
gate() { until [ -e "$E2E_JOURNAL/gate-$1" ]; do sleep 0.05; done; }
idle() { while :; do sleep 0.1; done; }
"""


@dataclass
class Note:
    task: str
    word: str
    pid: int
    time: float
    node: str

    def __str__(self):
        return f"{self.task} {self.word}"

    def process(self):
        """The writer, which must be alive."""
        if process := processes.find(self.pid):
            return process
        raise AssertionError(f"the process that wrote '{self}' is gone")


class Journal:
    """Notes are looked up by their text, which is the task's name and a word: "main start"."""

    def __init__(self, sandbox):
        self._folder = sandbox.shared_folder("journal")
        self._notes = self._folder / "notes"
        self._notes.touch()
        self._notes.chmod(0o666)
        sandbox.env["E2E_JOURNAL"] = str(self._folder)  # Tasks inherit the agent's environment.

    def notes(self, text=None):
        rows = (line.split() for line in self._notes.read_text().split("\n")[:-1])
        notes = (Note(task, word, int(pid), float(at), node) for task, word, pid, at, node in rows)
        return [note for note in notes if text in (None, str(note))]

    def story(self):
        return [str(note) for note in self.notes()]

    def wait_for(self, text, nth=1):
        return wait_until(lambda: self.notes(text)[nth - 1:], f"note {nth} of '{text}'")[0]

    def process(self, task="main", nth=1):
        """Waits for a task's nth start, and returns its main process."""
        return self.wait_for(f"{task} start", nth).process()

    def open_gate(self, name):
        (self._folder / f"gate-{name}").touch()
