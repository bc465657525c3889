"""The cluster that most of these cases share, and small jobs that use its Vault."""

from e2e.harness.api import events
from e2e.harness.vault import DEFAULT_IDENTITY, claims_of
from parity.harness import Cluster, environment

WITH_VAULT = Cluster(vault=True, config=f"vault {{{DEFAULT_IDENTITY}}}")
FAILS = "<fails>"
IDLE = "exec sleep 600"


def task(script=":", **fields):
    return {
        "Name": "main", "Driver": "raw_exec", "Resources": {"CPU": 1, "MemoryMB": 32},
        "LogConfig": {"Disabled": True, "MaxFiles": 1, "MaxFileSizeMB": 1},
        "Config": {"command": "/bin/sh", "args": ["-c", script]}} | fields


def template(text, destination="local/out", **fields):
    """By default Nomad waits for 5 s of quiet, which a secret with a short TTL never gives."""
    prompt = {"Wait": {"Min": 10**7, "Max": 10**8}, "Splay": 0}
    return {"EmbeddedTmpl": text, "DestPath": destination} | prompt | fields


def job(job_id, tasks):
    """Each task has a group of its name, so that one's failure hides no other."""
    groups = [
        {"Name": name, "Tasks": [each], "EphemeralDisk": {"SizeMB": 10},
         "RestartPolicy": {"Attempts": 0, "Mode": "fail"},
         "ReschedulePolicy": {"Attempts": 0, "Unlimited": False}}
        for name, each in tasks.items()]
    return {"ID": job_id, "Type": "batch", "TaskGroups": groups}


def launch(case, job_id, tasks, *statuses):
    """Gives each task's allocation by its name, once all have one of the statuses."""
    case.api.register(job(job_id, tasks))
    allocs = case.wait_for_allocs(job_id, *statuses, count=len(tasks))
    return {alloc["TaskGroup"]: alloc for alloc in allocs}


def left_by(case, job_id, tasks):
    """What each task left in local/out, or FAILS."""
    numbered = {str(number): each for number, each in enumerate(tasks)}
    allocs = launch(case, job_id, numbered, "complete", "failed")
    return [
        FAILS if allocs[name]["ClientStatus"] == "failed"
        else case.read(allocs[name], "main/local/out") for name in numbered]


def render_sheet(case, role):
    """Maps each line of sheet.tmpl and mistakes.tmpl to its result. The former share a task."""
    lines, mistakes = (
        (case.folder / name).read_text().splitlines() for name in ("sheet.tmpl", "mistakes.tmpl"))
    together, *apart = left_by(case, role, [
        task(Vault={"Role": role}, Templates=[template(text, ChangeMode="noop")])
        for text in ("\x1e".join(lines), *mistakes)])
    if together == FAILS:
        raise AssertionError(f"the sheet failed: {said(case.api.allocs(role), '0')}")
    return dict(zip(lines + mistakes, together.split("\x1e") + apart, strict=True))


def said(allocs, group):
    """The messages of the events of that group's task."""
    return [
        event["DisplayMessage"] for alloc in allocs if alloc["TaskGroup"] == group
        for event in events(alloc)]


def lines_of(case, alloc, path, count):
    """The file's first lines, once it has that many."""
    def enough():
        lines = (case.read(alloc, path) or "").split("\n")[:-1]
        return lines[:count] if len(lines) >= count else None

    return case.wait_until(enough, lambda: f"{count} lines in {case.read(alloc, path)!r}")


def vault_variables(case, alloc):
    """Those in local/env that have to do with Vault."""
    found = environment(case.read(alloc, "main/local/env"))
    return {name: value for name, value in found.items() if "vault" in name.lower()}


def lasting_claims(jwt):
    claims = claims_of(jwt)
    claims["exp - iat"] = claims.pop("exp") - claims.pop("iat")
    claims["nbf"] = type(claims["nbf"]).__name__
    return claims
