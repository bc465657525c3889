"""One-time tokens, which `nomad ui -authenticate` puts in the page's address."""

from datetime import datetime, timezone

from ...api.answers import Answers
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ..office import open_office

CLUSTER = GUARDED
MAKE, EXCHANGE = "/v1/acl/token/onetime", "/v1/acl/token/onetime/exchange"


def run(case):
    def make():
        return user.put(MAKE)["OneTimeToken"]["OneTimeSecretID"]

    def exchange(what, secret, caller=None):
        Answers(case, case.api.using(caller)).put(what, EXCHANGE, {"OneTimeSecretID": secret})

    with open_office(case) as office:
        body = {"Name": "ann", "Type": "client", "Policies": ["jobs"]}
        token = office.api.put("/v1/acl/token", body)
        case.alias(token["AccessorID"], "accessor")
        case.alias(token["SecretID"], "secret")
        user = case.api.using(token["SecretID"])

        made = Answers(case, user).put("make", MAKE)["OneTimeToken"]
        left = datetime.fromisoformat(made["ExpiresAt"]) - datetime.now(timezone.utc)
        case.observe("minutes of life", round(left.total_seconds() / 60))
        case.observe("as a token it may", office.may({"SecretID": made["OneTimeSecretID"]}))
        exchange("exchange", made["OneTimeSecretID"])
        exchange("exchange again", made["OneTimeSecretID"])
        first, second = make(), make()
        exchange("one that was replaced", first)
        exchange("its successor, with a stale token", second, MISSING)
        exchange("an unknown one", MISSING)
        exchange("an accessor id", token["AccessorID"])
        office.refuses("an empty one", "PUT", EXCHANGE, {"OneTimeSecretID": ""})
        last = make()
        office.api.request("DELETE", f"/v1/acl/token/{token['AccessorID']}").json()
        exchange("one of a deleted token", last)
        Answers(case, user).put("make with a deleted token", MAKE)
        case.observe("make with no token is refused", case.api.request("PUT", MAKE).status >= 400)

        for path in "/", "/ui":
            reply = case.api.request("GET", path, namespace="a", ott="b")
            case.observe(f"{path} leads to", [reply.status, reply.headers["Location"]])
