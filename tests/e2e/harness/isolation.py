"""For tests of tasks that cannot see the journal. They print their findings, or are watched."""

from . import processes
from .api import events
from .case import Case, needs_root
from .jobs import batch, task
from .waiting import wait_until

# Ends a script whose process the test will ask for with `resting`.
REST = "\nexec sleep 600"

# `try read PATH` and `try write PATH` print the kernel's answer.
TRY = """\
try() {
  local error
  case $1 in
    read) error=$(cat "$2" 2>&1 > /dev/null) ;;
    write) error=$(: 2>&1 >> "$2") ;;
  esac && echo ok || echo "$error" | sed 's/.*: //'
}
"""
ABSENT, DENIED = "No such file or directory", "Permission denied"
READ_ONLY = "Read-only file system"

# For the top level of an agent's configuration.
ROOT_ALLOWED = 'client { options = { "user.denylist" = "daemon" } }\n'


def isolated(script=REST, name="main", config=None, **fields):
    """An exec task. `config` adds to its Config."""
    plain = task(TRY + script, name, Driver="exec")
    return plain | {"Config": plain["Config"] | (config or {})} | fields


def plugin(name, settings):
    return f'plugin "{name}" {{\nconfig {{\n{settings}\n}}\n}}\n'


def host_volume(name, path, read_only=False):
    return f'host_volume "{name}" {{\npath = "{path}"\nread_only = {str(read_only).lower()}\n}}\n'


def volume(source, **fields):
    return {"Type": "host", "Source": source} | fields


def mount(name, destination, **fields):
    return {"Volume": name, "Destination": destination} | fields


def resting(name="main", other_than=None):
    """Waits for the task to reach REST, and returns that process."""
    def found():
        return [
            p for p in processes.descendants()
            if p.name == "sleep" and p != other_than
            and f"NOMAD_TASK_NAME={name}" in p.environment()]

    return wait_until(found, f"{name} to rest")[0]


@needs_root
class IsolationCase(Case):
    """Each job gets a name of its own. `self.alloc` is that of the last."""

    def finish(self, status, *tasks, **group_fields):
        name = f"job-{len(self.api.job_ids())}"
        self.api.register(batch(*tasks, name=name, **group_fields))
        self.api.wait_for_job("dead", name)
        self.alloc = self.api.wait_for_allocs(status, 1, name)[0]

    def lines(self, *tasks, **group_fields):
        """Runs the tasks to a good end, and returns what `main` printed."""
        self.finish("complete", *tasks, **group_fields)
        return self.api.logs(self.alloc).splitlines()

    def assert_cannot_start(self, main, *mentions, **group_fields):
        self.finish("failed", main, **group_fields)
        self.assertEqual(events(self.alloc, kind="Started"), [])
        for mention in mentions:
            self.assertIn(mention, "\n".join(e["DisplayMessage"] for e in events(self.alloc)))
