"""Jobs for tests. Keyword arguments in PascalCase are the API's own fields."""

from .journal import SHELL_FUNCTIONS

SECOND = 10**9
RESCHEDULE_SECONDS = 5

# Each script notes "start" only when its traps are in place.
POLITE = "trap 'note exit; exit 0' INT; note start; idle"
LINGERING = "trap 'note INT; sleep 1; note exit; exit 0' INT; note start; idle"
STUBBORN = "trap 'note INT' INT; trap 'note TERM' TERM; note start; idle"
GATED = "trap 'note INT; gate exit; note exit; exit 7' INT; note start; idle"
BRIEF = "note start; sleep 0.5; note exit"

# Leaves behind a process that has its own session, has lost its parent and ignores signals.
DAEMON = """
export -f note idle
(setsid bash -c "trap '' INT TERM HUP; note daemon; idle" < /dev/null &> /dev/null &)
"""


def task(script=POLITE, name="main", **fields):
    return {
        "Name": name,
        "Driver": "raw_exec",
        "Config": {"command": "/bin/bash", "args": ["-c", SHELL_FUNCTIONS + script]},
        "Resources": {"CPU": 10, "MemoryMB": 128},
    } | fields


def sized(name="main", script=POLITE, cpu=10, memory=128, **fields):
    return task(script, name, Resources={"CPU": cpu, "MemoryMB": memory}, **fields)


def hook(script, name, when, sidecar=False, **fields):
    return task(script, name, Lifecycle={"Hook": when, "Sidecar": sidecar}, **fields)


def template(text, destination="local/out", **fields):
    return {"EmbeddedTmpl": text, "DestPath": destination} | fields


def restarts(attempts, delay=0.1, mode="fail", interval=600):
    return {
        "Attempts": attempts,
        "Delay": int(delay * SECOND),
        "Interval": interval * SECOND,
        "Mode": mode,
    }


def reschedules(attempts, function="constant"):
    """With the shortest delay allowed. None is without limit."""
    return {
        "Attempts": attempts or 0,
        "Unlimited": attempts is None,
        "Delay": RESCHEDULE_SECONDS * SECOND,
        "DelayFunction": function,
        "MaxDelay": 60 * SECOND,
        "Interval": 600 * SECOND,
    }


def constraint(left, operator="=", right=""):
    return {"LTarget": left, "Operand": operator, "RTarget": right}


def on(node_name):
    """The fields that tie a job or a group to one node."""
    return {"Constraints": [constraint("${node.unique.name}", "=", node_name)]}


def group(*tasks, name="group", **fields):
    """Unless told otherwise, nothing in it is restarted or rescheduled."""
    return {
        "Name": name,
        "Tasks": list(tasks) or [task()],
        "RestartPolicy": restarts(0),
        "ReschedulePolicy": {"Attempts": 0, "Unlimited": False},
    } | fields


def service(*tasks, name="app", **group_fields):
    """A job of one group, updated all at once. Add fields of the job itself with `|`."""
    only = group(*tasks, Update={"MaxParallel": 0}, **group_fields)
    return {"ID": name, "Type": "service", "TaskGroups": [only]}


def batch(*tasks, name="app", **group_fields):
    return {"ID": name, "Type": "batch", "TaskGroups": [group(*tasks, **group_fields)]}


def system(*tasks, name="app", **group_fields):
    only = group(*tasks, Update={"MaxParallel": 0}, **{"ReschedulePolicy": None} | group_fields)
    return {"ID": name, "Type": "system", "TaskGroups": [only]}


def sysbatch(*tasks, name="app", **group_fields):
    only = group(*tasks, **{"ReschedulePolicy": None} | group_fields)
    return {"ID": name, "Type": "sysbatch", "TaskGroups": [only]}


def unplaceable(name="app"):
    """Stored and evaluated, but never run."""
    return service(name=name) | {"Datacenters": ["nowhere"]}


def job_file(*, top="", job="", group="", task="", config='command = "/bin/true"'):
    """The HCL of a job that never runs, with the given text at each level."""
    return f"""{top}
job "app" {{
  datacenters = ["nowhere"]
  {job}
  group "group" {{
    {group}
    task "main" {{
      driver = "raw_exec"
      {task}
      config {{
        {config}
      }}
    }}
  }}
}}
"""
