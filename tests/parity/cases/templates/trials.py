"""Runs many small tasks, each in a job of its own, so that one's failure hides no other."""

from contextlib import contextmanager

from parity.harness import environment

FAILS = "<fails>"
BATCH_SIZE = 40
MOST_AT_ONCE = 40
# A shell drops the variables that it cannot name, so its own are read from the kernel.
SHOW_ENVIRONMENT = "/bin/cat /proc/$$/environ > local/env"


def task(script=":", *arguments, **fields):
    return {
        "Name": "main",
        "Driver": "raw_exec",
        "Config": {"command": "/bin/sh", "args": ["-c", script, "sh", *arguments]},
        "Resources": {"CPU": 1, "MemoryMB": 32},
        "LogConfig": {"Disabled": True, "MaxFiles": 1, "MaxFileSizeMB": 1},
    } | fields


def template(text, destination="local/out", **fields):
    return {"EmbeddedTmpl": text, "DestPath": destination} | fields


def job(job_id, *tasks, **group):
    return {
        "ID": job_id,
        "Type": "batch",
        "TaskGroups": [{
            "Name": "group",
            "Tasks": tasks,
            "EphemeralDisk": {"SizeMB": 10},
            "RestartPolicy": {"Attempts": 0, "Mode": "fail"},
            "ReschedulePolicy": {"Attempts": 0, "Unlimited": False},
        } | group],
    }


def _chunks(items, size):
    return [items[start:start + size] for start in range(0, len(items), size)]


class Trials:
    def __init__(self, case, items=None):
        """With `items`, each job has a variable that holds them."""
        self._case, self._items, self._count = case, items, 0

    def _new_id(self):
        self._count += 1
        return f"{self._case.folder.parent.name}-{self._case.folder.name}-{self._count}"

    def _register(self, tasks):
        """The job's id, or None if the job is refused."""
        job_id = self._new_id()
        if self._items:
            self._case.api.put_variable(f"nomad/jobs/{job_id}", **self._items)
        reply = self._case.api.request("PUT", "/v1/jobs", {"Job": job(job_id, *tasks)})
        return job_id if reply.status == 200 else None

    def _result(self, job_id, path):
        if job_id is None:
            return None
        alloc = self._case.wait_for_allocs(job_id, "complete", "failed")[0]
        if alloc["ClientStatus"] == "failed":
            return None
        text = self._case.read(alloc, f"main/{path}")
        if text is None:
            raise AssertionError(f"{job_id} completed without {path}")
        return text

    def run(self, tasks, path="local/out", beside=()):
        """For each task, the file that it left, or None if it was refused or failed."""
        results = []
        for chunk in _chunks(tasks, MOST_AT_ONCE):
            ids = [self._register([each, *beside]) for each in chunk]
            results += [self._result(job_id, path) for job_id in ids]
        return results

    def environments(self, tasks):
        """Likewise, for tasks that run SHOW_ENVIRONMENT."""
        return [text and environment(text) for text in self.run(tasks, "local/env")]

    @contextmanager
    def running(self, *tasks, **group):
        """Gives the allocation of a job that runs until the block ends."""
        job_id = self._new_id()
        self._case.api.register(job(job_id, *tasks, **group))
        try:
            yield self._case.wait_for_allocs(job_id, "running")[0]
        finally:
            self._case.api.stop(job_id)


def each_result(attempt, together, apart=()):
    """Maps each input to its result, or to FAILS.

    `attempt` takes batches of inputs, and gives for each its list of results, or None. Inputs
    that should succeed share a task, and are tried singly only if that fails.
    """
    results = {}
    batches = _chunks(together, BATCH_SIZE) + _chunks(apart, 1)
    while batches:
        again = []
        for batch, found in zip(batches, attempt(batches), strict=True):
            if found is not None:
                results.update(zip(batch, found, strict=True))
            elif len(batch) == 1:
                results[batch[0]] = FAILS
            else:
                again += _chunks(batch, 1)
        batches = again
    return results
