"""The commands on an allocation and on services."""

from ...api import jobs
from ...api.answers import only
from ..shell import Shell

ID, SERVED = "cli-allocations", "cli-served"


def services(case, shell):
    alloc = jobs.deploy(case, "served", SERVED)["ID"]
    shell.shows("alloc checks", alloc, "{{range .}}{{.Check}} {{.Status}}{{end}}",
                lambda found: only("Check", "Status")(list(found.values())))
    shell.shows("service info", SERVED, "{{range .}}{{.Address}}:{{.Port}}{{end}}",
                only("ServiceName", "Address", "Port"))
    shell.shows("service list", "", "{{range .}}{{.Namespace}}{{end}}", only("Namespace"))
    shell.code(f"alloc checks {alloc}", f"service info {SERVED}", "service list")
    shell.code("service info zz-none")
    case.api.stop(SERVED)


def run(case):
    shell = Shell(case)
    services(case, shell)
    whole = jobs.deploy(case, "sleeper", ID)
    case.alias_id(whole["ID"], "sleeper")
    alloc = whole["ID"][:8]
    for path in "main/local/file", "alloc/logs/main.stdout.0", "alloc/logs/main.stderr.0":
        case.wait_for_file(whole, path)
    shell.shows("alloc status", alloc, "{{.Name}}", only("ID", "Name", "ClientStatus"))
    shell.code(f"alloc status {alloc}", f"alloc status -stats -verbose {alloc}", f"status {alloc}")
    shell.text(
        f"alloc logs {alloc}", f"alloc logs -stderr {alloc} main", f"logs -task main {alloc}",
        f"alloc logs -job {ID}", f"alloc logs -tail -c 2 {alloc}", f"alloc logs -tail -n 1 {alloc}",
        f"alloc logs {alloc} none", f"alloc fs {alloc} main/local/file",
        f"fs -job {ID} main/local/file", f"alloc fs -tail -c 3 {alloc} main/local/file",
        f"alloc fs {alloc} none", f"alloc exec {alloc} /bin/sh -c 'echo $RELEASE; exit 4'",
        f"exec -job {ID} /bin/echo a", f"alloc exec {alloc} /none", f"alloc exec {alloc}",
        f"alloc exec -task none {alloc} /bin/true")
    shell.text(f"alloc exec {alloc} /bin/cat", stdin="input")
    shell.code(
        f"alloc fs {alloc}", f"alloc fs -stat {alloc} main", f"alloc signal -s SIGWINCH {alloc}",
        f"alloc signal -s SIGNONE {alloc}", f"alloc signal -s SIGWINCH {alloc} none",
        f"alloc restart {alloc} none", f"alloc restart {alloc}", f"alloc stop {alloc}")
    case.wait_for_allocs(ID, "complete")
    shell.code(f"alloc restart {alloc}", f"alloc exec {alloc} /bin/true", when="ended")
    shell.code(*(f"alloc {verb} ffffffff" for verb in (
        "status", "checks", "logs", "fs", "signal", "restart", "stop")))
    case.api.stop(ID)
