"""The keys of the agent's vault block, as a task and Vault see them."""

from parity.harness import Cluster
from parity.harness.cluster import JWKS_URL

from ..common import lasting_claims, launch, task, template, vault_variables

CLUSTER = Cluster(vault=True, alone=True, config="""
client {
  node_class = "large"
}
vault {
  name                  = "default"
  namespace             = "team"
  create_from_role      = "of-the-agent"
  jwt_auth_backend_path = "other/"
  tls_skip_verify       = false

  # Files from before workload identities have these.
  allow_unauthenticated = true
  task_token_ttl        = "1h"

  default_identity {
    aud      = ["vault.io", "second"]
    ttl      = "10m"
    env      = true
    file     = true
    filepath = "local/identity"
    extra_claims {
      work    = "${job.region}:${job.namespace}:${job.id}:${alloc.id}:${group.name}:${task.name}"
      node    = "${node.id}:${node.datacenter}:${node.pool}:${node.class}"
      vault   = "${vault.cluster}:${vault.namespace}:${vault.role}"
      unknown = "${job.name}:${meta.a}"
    }
  }
}
""")
NAME = "vault-settings"
READS = template('{{ with secret "kv/a" }}{{ .Data.a }}{{ end }}')
SCRIPT = "env -0 > local/env"


def run(case):
    vault = case.vault
    vault.trust(JWKS_URL, "other")
    for role in "of-the-agent", "of-the-job":
        vault.put_role(role, {"kv/a": "read"}, path="other")
    vault.put_kv1("a", a="read")
    vault.start_audit()
    allocs = launch(case, NAME, {
        "plain": task(SCRIPT, Vault={}, Templates=[READS]),
        "role": task(SCRIPT, Vault={"Role": "of-the-job"}, Templates=[READS])}, "complete")

    for name, alloc in allocs.items():
        case.alias_alloc(alloc, f"alloc {name}")
        variables, jwt = vault_variables(case, alloc), case.read(alloc, "main/local/identity")
        case.alias(variables["VAULT_TOKEN"], "token")
        case.alias(jwt, "identity")
        case.observe(name, {
            "variables": variables, "claims": lasting_claims(jwt),
            "template": case.read(alloc, "main/local/out")})

    requests = vault.requests()
    case.observe("logins", sorted(
        [request["path"], request["data"]["role"]] for request in requests
        if request["path"].endswith("/login")))
    case.observe("namespaces", sorted({
        request["headers"].get("x-vault-namespace", [""])[0].strip("/") for request in requests}))
