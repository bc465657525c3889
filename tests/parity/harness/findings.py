"""Observations that the cases of several areas make in the same way."""

import grp
import os
import pwd
import stat

from e2e.harness.api import describe

ENDED = "complete", "failed"


def by_group(case, job_id, *statuses):
    """Waits until each group's newest allocation has one of the statuses, and returns those."""
    job = case.api.get(f"/v1/job/{job_id}")

    def newest():
        return {alloc["TaskGroup"]: alloc for alloc in case.api.allocs(job_id)}

    def laggards():
        allocs = newest()
        return [
            describe(allocs[name]) if name in allocs else name
            for name in (group["Name"] for group in job["TaskGroups"])
            if name not in allocs or allocs[name]["ClientStatus"] not in statuses
            or allocs[name]["JobVersion"] != job["Version"]]

    case.wait_until(lambda: not laggards(), lambda: f"{statuses}: {laggards()}")
    return {name: case.api.alloc(alloc) for name, alloc in sorted(newest().items())}


def stored_groups(case, job_id):
    return {group["Name"]: group for group in case.api.get(f"/v1/job/{job_id}")["TaskGroups"]}


def outcome(alloc):
    """How an allocation and each of its tasks fared."""
    def of_task(state):
        exits = [event for event in state["Events"] if event["Type"] == "Terminated"]
        return {
            "state": state["State"], "failed": state["Failed"], "restarts": state["Restarts"],
            "exits": [event["ExitCode"] for event in exits]}

    tasks = {f"task {name}": of_task(state) for name, state in alloc["TaskStates"].items()}
    return {"status": alloc["ClientStatus"]} | tasks


def ownership(path):
    """Such as "drwxr-xr-x root:root"."""
    found = path.lstat()
    owner = f"{pwd.getpwuid(found.st_uid).pw_name}:{grp.getgrgid(found.st_gid).gr_name}"
    return f"{stat.filemode(found.st_mode)} {owner}"


def tree(folder, owners=False):
    """What each path below the folder holds. A repository's own files are left out."""
    def content(path):
        if path.is_symlink():
            return f"link to {os.readlink(path)}"
        return "folder" if path.is_dir() else path.read_bytes()[:200].decode(errors="replace")

    return {
        str(path.relative_to(folder)): f"{ownership(path)} {content(path)}" if owners
        else content(path)
        for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parent.parts}
