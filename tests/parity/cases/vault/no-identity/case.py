"""With no default identity, only a task that brings its own can log in."""

from parity.harness import Cluster

from ..common import job, left_by, task

CLUSTER = Cluster(vault=True)
IDENTITY = {"Name": "vault_default", "Audience": ["vault.io"], "TTL": 3600 * 10**9}
SCRIPT = 'printf %s "$VAULT_TOKEN" > local/out'


def run(case):
    (token,) = left_by(case, "vault-own", [task(SCRIPT, Vault={}, Identities=[IDENTITY])])
    case.observe("with its own", "a token" if token.startswith("hvs.") else token)

    # On a node, Nomad would leave this task pending for ever.
    bare = job("vault-none", {"group": task(Vault={})}) | {"Datacenters": ["nowhere"]}
    reply = case.api.request("PUT", "/v1/jobs", {"Job": bare})
    case.observe("registers with none", reply.status == 200)
