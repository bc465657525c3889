"""Scaling policies: many of them, and large ones."""

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import EVERYWHERE, MEGABYTE, MOST_GROUPS, collect, job, many_groups, pairs

JOBS = 20
WAITERS = 20


def name(turn: Turn) -> str:
    return f"scaled-{turn.number}"


def scaled(turn: Turn, policy_size: int = 100) -> Json:
    """With no count, it costs only what its policies cost."""
    policy = {"Min": 0, "Max": 10, "Enabled": True, "Policy": pairs(policy_size)}
    return job(name(turn), many_groups(count=0, Scaling=policy))


def last_policy(turn: Turn) -> str:
    return turn.stage.get("/v1/scaling/policies?job=scaled-0")[-1]["ID"]


SCENES = [Scene("scaling policies", [
    Case("20 jobs of 1,000", "PUT /v1/jobs", body=scaled, times=JOBS, prepares=True),
    Case("all", "GET /v1/scaling/policies", query=EVERYWHERE),
    Case("a prefix that none has", "GET /v1/scaling/policies", query=EVERYWHERE | {"prefix": "z"}),
    Case("another job, while 20 wait for the list", "PUT /v1/jobs",
         body=job(f"scaled-{JOBS}"), waiters=["/v1/scaling/policies?prefix=z"] * WAITERS),
    Case("2 MB in one job's", "PUT /v1/jobs", prepares=True,
         body=lambda turn: scaled(turn, 2 * MEGABYTE // MOST_GROUPS)),
    Case("the last of that job's", "GET /v1/scaling/policy/*", last_policy),
    Case("purge all", "DELETE /v1/job/*", name, query={"purge": "true"}, times=JOBS + 1,
         tidies=True),
    collect(),
])]
