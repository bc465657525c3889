"""`operator api`, which sends any request."""

import json

from ...api import jobs
from ..shell import Shell

ROUTE = "/v1/var/cli-operator-api"


def run(case):
    shell, address = Shell(case), case.api.address

    def sent(line, stdin=""):
        result = shell.run(f"operator api {line}", stdin, check=True)
        return json.loads(result.stdout or "null")

    shell.text(*(f"operator api -X GET {target}/v1/regions" for target in (
        "", address, address.removeprefix("http://"))), view=str.strip)
    shell.note("a piped body", sent(ROUTE, '{"Items": {"a": "b"}}')["Items"])
    case.api.register(jobs.parse(case.api, jobs.launcher("periodic", "cli-operator-api")))
    lists = "-X GET '/v1/jobs?prefix=cli-operator-api'"
    shell.note("lengths", {flags: len(sent(f"{flags} {lists}")) for flags in (
        "-filter 'ID != \"x\"'", "-filter 'ID == \"x\"'", "-namespace none", "-H 'A: b'")})
    shell.text(f"operator api -dryrun -X DELETE -H 'A: b' -namespace x '{ROUTE}?cas=1'")
    shell.note("after a dry run", case.api.request("GET", ROUTE).status)
    shell.text(f"operator api -X DELETE {ROUTE}")
    shell.note("after a deletion", case.api.request("GET", ROUTE).status)
    shell.code(
        f"operator api -X GET {ROUTE}", "operator api", "operator api -H none /v1/regions",
        "operator api -address http://127.0.0.1:1 /v1/regions")
