"""Scaling while a deployment runs. The Autoscaler knows Nomad's refusal by its words."""

from .. import jobs
from ..answers import Answers, nothing

ID = "api-scale-in-deployment"


def run(case):
    jobs.register(case, "sleeper", ID, health="manual")
    jobs.wait_for_deployment(case, ID, 0, "running")
    see, route, target = Answers(case), f"/v1/job/{ID}/scale", {"Target": {"Group": "web"}}
    see.put("an event", route, target | {"Message": "note"}, view=nothing)
    reply = case.api.request("PUT", route, target | {"Count": 2})
    see.note("a count", reply.status == 200 or reply.text)
    case.api.stop(ID)
