"""A token with many large policies, and what it costs to check its rights."""

import json

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import EVERYWHERE, NEARLY_A_SMALL_BODY, costly_filter
from routing.stage import SECRET

POLICIES = 20
RULES = 5000  # nearly the 256 KiB that a policy may have
MOST_POLICIES = 1000
MAKE_TOKEN = "a token with all of them"
TOKEN = {"Type": "client", "Policies": [f"policy-{number}" for number in range(MOST_POLICIES)]}


def policy_name(turn: Turn) -> str:
    return f"policy-{turn.number}"


def policy(turn: Turn) -> Json:
    """With no exact name among them, every pattern must be tried."""
    patterns = ["*", *(f"*{turn.number}-{rule}*" for rule in range(RULES))]
    rules = "".join(f'namespace "{each}" {{ policy = "write" }}\n' for each in patterns)
    return {"Name": policy_name(turn), "Rules": rules}


def accessor(turn: Turn) -> str:
    return json.loads(turn.stage.answers[MAKE_TOKEN])["AccessorID"]


def as_holder(turn: Turn) -> dict[str, str]:
    return {"X-Nomad-Token": json.loads(turn.stage.answers[MAKE_TOKEN])["SecretID"]}


SCENES = [Scene("access", [
    Case("a second time", "PUT /v1/acl/bootstrap", body={"BootstrapSecret": SECRET}, status=400),
    Case("a long name", "PUT /v1/acl/identity/client-introduction-token",
         body={"NodeName": "x" * NEARLY_A_SMALL_BODY, "TTL": "1s"}),
    Case("20 of 5,000 rules", "PUT /v1/acl/policy/*", policy_name, body=policy, times=POLICIES,
         prepares=True),
    Case(MAKE_TOKEN, "PUT /v1/acl/token", body=TOKEN, keeps_answer=True, prepares=True),
    Case("change", "PUT /v1/acl/token/*", accessor,
         body=lambda turn: TOKEN | {"AccessorID": accessor(turn), "Name": "changed"}),
    Case("read", "GET /v1/acl/token/*", accessor),
    Case("read", "GET /v1/acl/policy/*", policy_name),
    Case("a costly filter", "GET /v1/acl/tokens", query=costly_filter("Policies")),
    Case("as its holder", "GET /v1/acl/policies", headers=as_holder),
    Case("as its holder", "GET /v1/acl/policy/self", headers=as_holder),
    Case("as its holder", "GET /v1/acl/token/self", headers=as_holder),
    Case("as its holder", "GET /v1/acl/capabilities", headers=as_holder),
    Case("as its holder", "GET /v1/allocations", headers=as_holder,
         query=EVERYWHERE | {"per_page": 1000}),
    Case("delete", "DELETE /v1/acl/token/*", accessor),
    Case("delete", "DELETE /v1/acl/policy/*", policy_name, times=POLICIES, tidies=True),
])]
