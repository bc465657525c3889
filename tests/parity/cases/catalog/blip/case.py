"""A check that fails for a few seconds restarts none of the tasks that read its service."""

from e2e.harness.web import reply
from parity.harness.web import web_on

OUTPUT = "alloc/logs/main.stdout.0"
TRIES = 5


def run(case):
    def hold(status, result):
        """Keeps up this answer for some tries, in which a reader would have been restarted."""
        web.serve("/alive", reply(status))
        case.api.wait_for_checks(db, alive=result)
        enough = len(web.visits) + TRIES
        case.wait_until(lambda: len(web.visits) >= enough, "more tries")

    web = web_on(18303)
    web.serve("/alive", b"")
    db = case.start()
    case.wait_until(lambda: case.api.instances("catalog-blip"), "the instance")
    reader = case.start("reader.nomad.hcl")
    case.wait_for_file(reader, OUTPUT)
    hold(500, "failure")
    case.observe("rendered meanwhile", case.read(reader, "main/local/env"))
    hold(200, "success")
    case.observe("starts", case.read(reader, OUTPUT).splitlines())
