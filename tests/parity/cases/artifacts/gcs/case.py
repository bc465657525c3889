"""Artifacts from Google Cloud Storage, for which a small server stands in."""

import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

from e2e.harness.web import reply
from parity.harness.findings import ENDED, by_group
from parity.harness.web import web_on

from ..common import STAND_INS, GCS_PORT, archive, fetched

CLUSTER = STAND_INS

OBJECTS = {
    "app.txt": b"second", "a b+c.txt": b"odd", "app.tgz": archive({"bin/app": "x", "notes": "y"}),
    "site/css/main.css": b"style", "site/empty/": b"", "site/index.html": b"index",
}
OLDER = {("app.txt", "1"): b"first"}
DOWNLOAD = re.compile("(?:/bucket|(?:/download)?/storage/v1/b/bucket/o)/(.+)")  # XML or JSON API


def listing(prefix, start):
    """Two to a page, so that a folder takes more than one."""
    names = [name for name in sorted(OBJECTS) if name.startswith(prefix)]
    page = {"items": [{"bucket": "bucket", "name": name} for name in names[start:start + 2]]}
    return page | ({"nextPageToken": str(start + 2)} if names[start + 2:] else {})


def answer(request):
    target = urlsplit(request.path)
    query = {name: values[0] for name, values in parse_qs(target.query).items()}
    body = None
    if target.path == "/storage/v1/b/bucket/o":
        body = json.dumps(listing(query.get("prefix", ""), int(query.get("pageToken", 0)))).encode()
    elif match := DOWNLOAD.fullmatch(target.path):
        name, generation = unquote(match[1]), query.get("generation")
        body = OLDER.get((name, generation)) if generation else OBJECTS.get(name)
    (reply(404) if body is None else reply(200, body))(request)


def run(case):
    web_on(GCS_PORT).otherwise = answer
    for name, alloc in by_group(case, case.submit(), *ENDED).items():
        case.observe(name, fetched(case, alloc))
