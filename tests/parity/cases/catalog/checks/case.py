"""What checks send, and what they make of each answer."""

from e2e.harness.web import make_certificate, redirect, reply
from parity.harness.web import web_on

CHECKS = 12
HEADERS = "Content-Type", "Host", "User-Agent", "X-Group", "X-Twice"


def read_body(request):
    if request.headers["Transfer-Encoding"] != "chunked":
        return request.rfile.read(int(request.headers.get("Content-Length", 0)))
    body = b""
    while size := int(request.rfile.readline(), 16):
        body += request.rfile.read(size + 2)[:size]
    return body


def serve(requests):
    def noted(request):
        requests[request.requestline] = {"body": read_body(request).decode()} | {
            name: request.headers.get_all(name) for name in HEADERS}
        reply(200)(request)

    web = web_on(18301)
    web.serve("/request", noted)
    for status in 200, 204, 304, 404, 429, 500:
        web.serve(f"/{status}", reply(status))
    web.serve("/moved", redirect("/204"))
    web.serve("/moved-to-500", redirect("/500"))
    web.serve("/slow", lambda request: request.rfile.read())


def results(case, alloc, enough):
    def decided():
        found = {k: v for k, v in case.api.checks(alloc).items() if v["Status"] != "pending"}
        return enough(found) and found

    return case.wait_until(decided, "the results of the checks")


def run(case):
    requests = {}
    serve(requests)
    found = results(case, case.start(), lambda found: len(found) == CHECKS)
    case.observe("results", {
        name: [result["Mode"], result["Status"], result.get("StatusCode", 0)]
        for name, result in found.items()})
    case.observe("fields of a result", sorted(found["closed"]))
    case.observe("whose", [found["closed"]["Group"], found["closed"]["Service"]])
    case.observe("requests", requests)
    case.observe("instances", len(case.api.instances("catalog-checks")))

    # Once a check has skipped verification, Nomad's other checks do too. So that one comes last.
    web_on(18302, make_certificate(case.folder)).serve("/", b"")
    for skips in "false", "true":
        alloc, name = case.start("tls.nomad.hcl", skip_verify=skips), f"skips: {skips}"
        case.observe(name, results(case, alloc, lambda found: name in found)[name]["Status"])
