"""Artifacts over whatever a sticky disk has kept in their way."""

from e2e.harness.artifacts import Repository
from e2e.harness.web import Web, git_backend
from parity.harness.findings import by_group

from ..common import STAND_INS, archive, fetched

CLUSTER = STAND_INS


def serve(case):
    repository = Repository(case.folder / "app.git")
    repository.commit({"notes": b"old", "dropped": b"old"})
    repository.git("branch", "old")
    repository.git("rm", "dropped")
    repository.commit({"notes": b"new"})
    web = Web()
    web.otherwise = git_backend(case.folder)
    web.serve("/app.txt", b"new text")
    web.serve("/app.tgz", archive({"bin/app": "new", "notes": "new"}))
    return web.url


def run(case):
    url = serve(case)
    job = case.submit(web=url, fetches=False)
    for alloc in by_group(case, job, "running").values():
        case.wait_for_file(alloc, "alloc/logs/main.stdout.0", "ready")
    case.submit(web=url, fetches=True)
    for name, alloc in by_group(case, job, "running", "failed").items():
        case.observe(name, fetched(case, alloc, owners=True))
