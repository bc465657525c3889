"""Tagging versions, and using the tags."""

from ...api import jobs
from ...api.answers import only
from ..shell import Shell

ID = "cli-tags"


def run(case):
    shell = Shell(case)
    job = jobs.parse(case.api, jobs.launcher("periodic", ID))
    for version in "012":
        case.api.register(job | {"Meta": {"version": version}})
    shell.code(*(f"job tag apply {rest}" for rest in (
        f"-name latest -description Newest {ID}", f"-name first -version 0 {ID}",
        f"-name first -version 1 {ID}", f"-name none -version 9 {ID}", ID, "-name x cli-none")))
    shell.shows("job history", ID, "{{range .}}{{with .VersionTag}}{{.Name}} {{end}}{{end}}",
                only("Version", "VersionTag"))
    shell.code(*(f"job history -p {flags} {ID}" for flags in (
        "-diff-tag first", "-diff-version 1", "-diff-tag none", "-diff-tag first -diff-version 1")))
    shell.code(f"job revert {ID} none", f"job revert {ID} first")
    shell.json(f"job inspect -json {ID}", only("Version", "Meta", "VersionTag"))
    shell.code(*(f"job tag unset {flags} {ID}" for flags in ("-name latest", "-name none", "")))
    shell.json(f"job history -json {ID}", only("VersionTag"), when="unset")
    case.api.stop(ID)
