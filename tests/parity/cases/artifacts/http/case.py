"""Artifacts over HTTP and git: where they land, with which modes and owners, and which fail."""

import gzip
import hashlib

from e2e.harness.artifacts import Repository, entry, symlink, tar, zipped
from e2e.harness.web import Web, git_backend, make_certificate, redirect, reply
from parity.harness.findings import ENDED, by_group

from ..common import STAND_INS, fetched

CLUSTER = STAND_INS

FILES = entry("bin/app", b"program", 0o755), entry("key", b"key", 0o600), entry("open", b"", 0o666)


def serve(case):
    repository = Repository(case.folder / "app.git")
    repository.commit({"notes": b"first"})
    repository.git("tag", "v1")
    repository.commit({"notes": b"second", "docs/page": b"page"})
    web = Web()
    web.otherwise = git_backend(case.folder)
    for path, answer in {
        "/app.txt": b"text", "/guarded": b"text", "/moved": redirect("/app.txt"),
        "/none": reply(404), "/app.txt.gz": gzip.compress(b"text"),
        "/app.tgz": gzip.compress(tar(*FILES)), "/app.zip": zipped(*FILES),
        "/download": zipped(*FILES), "/links.tar": tar(FILES[1], symlink("link", "key")),
        "/SUMS": f"{hashlib.sha256(b'text').hexdigest()}  app.txt\n".encode(),
    }.items():
        web.serve(path, answer)
    return web


def run(case):
    web, untrusted = serve(case), Web(certificate=make_certificate(case.folder))
    untrusted.serve("/app.txt", b"text")
    job = case.submit(web=web.url, untrusted=untrusted.url)
    allocs = by_group(case, job, *ENDED)
    for name, alloc in allocs.items():
        case.observe(name, fetched(case, alloc, owners=True))
    kept = case.alloc_dir(allocs["tar-kept"]) / "main/kept"
    case.observe("kept archive is whole", gzip.decompress(kept.read_bytes()) == tar(*FILES))
    visit = web.visits_to("/guarded")[-1]
    case.observe("request", [visit.target, visit.headers["X-Token"]])
