"""The identity with which a task logs in, and where it finds the token."""

from parity.harness.findings import ownership

from ..common import IDLE, WITH_VAULT, lasting_claims, launch, said, task, template, vault_variables

CLUSTER = WITH_VAULT
NAME = "vault-token"
SCRIPT = f"env -0 > local/env; echo ready > local/ready; {IDLE}"
SHOWN = template('{{ env "VAULT_TOKEN" }}')
OWN_SECRET = template(
    '{{ with secret "secret/default/vault-token/db" }}{{ .Data.data.password }}{{ end }}')
IDENTITY = {"Name": "vault_default", "Audience": ["vault.io"], "TTL": 600 * 10**9, "File": True}
TASKS = {
    "defaults": task(SCRIPT, Vault={}, Templates=[OWN_SECRET]),
    "role": task(SCRIPT, Vault={"Role": NAME}, Templates=[SHOWN], Identities=[IDENTITY]),
    "no env": task(SCRIPT, Vault={"Env": False}, Templates=[SHOWN]),
    "no file": task(SCRIPT, Vault={"DisableFile": True}, Templates=[SHOWN]),
    "neither": task(SCRIPT, Vault={"Env": False, "DisableFile": True}, Templates=[OWN_SECRET]),
    "no block": task(SCRIPT, Templates=[SHOWN]),
}


def findings(case, name, alloc):
    case.wait_for_file(alloc, "main/local/ready")
    variables = vault_variables(case, alloc)
    text = case.read(alloc, "main/secrets/vault_token")
    found = {"variables": variables, "file": text, "template": case.read(alloc, "main/local/out")}
    if text is not None:
        found["mode"] = ownership(case.alloc_dir(alloc) / "main/secrets/vault_token")
    if token := variables.get("VAULT_TOKEN", text):
        case.alias(token, f"token of {name}")
        known = case.vault.token(token)
        found["in Vault"] = {key: known[key] for key in ("meta", "policies", "path", "type")}
    return found


def run(case):
    case.vault.put_role(NAME)
    case.vault.put_kv2(f"default/{NAME}/db", password="its own")
    allocs = launch(case, NAME, TASKS, "running")
    for name, alloc in allocs.items():
        case.observe(name, findings(case, name, alloc))
    case.alias_alloc(allocs["role"])
    jwt = case.read(allocs["role"], "main/secrets/nomad_vault_default.jwt")
    case.observe("claims", lasting_claims(jwt))
    case.api.stop(NAME)

    stranger = IDENTITY | {"Audience": ["elsewhere"]}
    refused = launch(case, f"{NAME}-refused", {
        "an unknown role": task(Vault={"Role": "no-such-role"}),
        "another audience": task(Vault={}, Identities=[stranger])}, "pending", "failed")

    def told(name, mention):
        alloc = case.api.alloc(refused[name])
        is_settled = alloc["ClientStatus"] == "failed" or "Missing" in str(said([alloc], name))
        return is_settled and mention in str(said([alloc], name)) and alloc["ClientStatus"]

    case.observe("refused logins", {
        name: case.wait_until(lambda: told(name, mention), f"an event with {mention}")
        for name, mention in (("an unknown role", "no-such-role"), ("another audience", "aud"))})
    case.api.stop(f"{NAME}-refused")
