"""A cluster with no Vault refuses a job that needs one."""

from ..common import job, task

IDENTITY = {"Name": "vault_default", "Audience": ["vault.io"], "TTL": 3600 * 10**9}


def run(case):
    needy = job("vault-disabled", {"group": task(Vault={}, Identities=[IDENTITY])})
    reply = case.api.request("PUT", "/v1/jobs", {"Job": needy})
    case.observe("refused", reply.status != 200)
    case.observe("names Vault", "vault" in reply.text.lower())
    case.observe("attributes", [n for n in case.api.node()["Attributes"] if n.startswith("vault.")])
