"""Running a task's actions."""

from ...api import jobs
from ..shell import Shell

ID = "cli-actions"


def run(case):
    shell = Shell(case)
    jobs.register(case, "acting", ID)
    (alloc,) = case.wait_for_allocs(ID, "running")
    task = f"-job {ID} -group web -task main"
    shell.text(
        f"job action {task} greet", f"action -job {ID} -alloc {alloc['ID']} literal",
        f"job action {task} none", f"job action {task}", f"job action -job {ID} greet",
        f"job action -job {ID} -group web greet", "job action greet",
        f"job action -job {ID} -group none -task main greet",
        f"job action -job {ID} -group web -task none greet")
    shell.text(f"job action {task} copy", f"job action -i=false {task} copy", stdin="input")
    shell.note("standard error", shell.run(f"job action {task} greet").stderr)
    case.api.stop(ID)
