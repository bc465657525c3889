"""Artifacts from S3, which moto serves: each form of source, and whose keys sign for it."""

import http.client
import re
from collections import defaultdict
from contextlib import closing
from urllib.parse import quote, urlsplit

from e2e.harness.aws import Moto
from e2e.harness.web import reply
from parity.harness.findings import ENDED, by_group
from parity.harness.web import web_on

from ..common import STAND_INS, S3_PORT, archive, fetched

CLUSTER = STAND_INS

OBJECTS = {
    "app.txt": b"second", "a b+c.txt": b"odd", "app.tgz": archive({"bin/app": "x", "notes": "y"}),
    "site/index.html": b"index", "site/css/main.css": b"style", "site/empty/": b"",
}
VERSIONING = b"<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
SIGNED = {"Authorization": "AWS4-HMAC-SHA256 Credential=TEST/20000101/us-east-1/s3/aws4_request"}


class Store:
    """Stands before moto, and notes who signed for each bucket."""

    def __init__(self, sandbox):
        self.moto = Moto(sandbox)
        self.moto.spawn()
        self.moto.wait_until_ready()
        self.signers = defaultdict(set)
        web_on(S3_PORT).otherwise = self._relay

    def ask(self, verb, target, body=None):
        with closing(http.client.HTTPConnection(urlsplit(self.moto.url).netloc)) as connection:
            connection.request(verb, target, body, SIGNED)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def put(self, target, body=None):
        status, headers, text = self.ask("PUT", target, body)
        assert status == 200, text
        return headers

    def _relay(self, request):
        bucket = urlsplit(request.path).path.split("/")[1]
        scope = re.search(r"Credential=(\w+)/\d+/([\w-]+)/s3/", request.headers["Authorization"])
        self.signers[bucket].add((*scope.groups(), request.headers["X-Amz-Security-Token"]))
        status, _, body = self.ask("GET", request.path)
        reply(status, body)(request)


def fill(store, buckets):
    """Returns the id of an older version of an object."""
    for bucket in buckets:
        store.put(f"/{bucket}")
    store.put("/version?versioning", VERSIONING)
    first = store.put("/version/app.txt", b"first")["x-amz-version-id"]
    for bucket in buckets:
        for key, body in OBJECTS.items():
            store.put(quote(f"/{bucket}/{key}"), body)
    return first


def run(case):
    store = Store(case.sandbox)
    try:
        groups = case.cli("job", "run", "-output", "job.nomad.hcl").json()["Job"]["TaskGroups"]
        job = case.submit(first_version=fill(store, [group["Name"] for group in groups]))
        for name, alloc in by_group(case, job, *ENDED).items():
            signers = sorted(store.signers[name], key=str)
            case.observe(name, {"got": fetched(case, alloc), "signers": signers})
    finally:
        store.moto.kill()
