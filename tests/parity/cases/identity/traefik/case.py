"""Traefik reads the catalog through its task's socket, with no static token and no policy."""

from contextlib import suppress

from e2e.harness.api import NO_ANSWER, Api
from e2e.harness.programs import optional_program

from ...api.guarded import GUARDED
from ..guarded import guarded_node

CLUSTER = GUARDED
PROXY = Api(8080)


def answer(status):
    with suppress(*NO_ANSWER):
        reply = PROXY.request("GET", "/", headers={"Host": "web"})
        return reply.status == status and reply.text


def run(case):
    traefik = optional_program("TRAEFIK_BIN")
    with guarded_node(case):
        case.observe("the catalog with no token", case.api.using(None).request(
            "GET", "/v1/services").status)
        case.submit(traefik=str(traefik))
        web = case.submit("web.nomad.hcl")
        case.observe("routed", case.wait_until(lambda: answer(200), "a route"))
        case.api.stop(web)
        case.observe("after the stop", case.wait_until(lambda: answer(404), "the route's end"))
