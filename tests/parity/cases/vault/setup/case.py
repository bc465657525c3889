"""What `setup vault` writes to Vault and removes from it, and that a job can then log in."""

import json
import re

from e2e.harness.vault import AUTH_PATH, DEFAULT_IDENTITY, DEFAULT_ROLE
from parity.harness import Cluster
from parity.harness.cluster import JWKS_URL

from ..common import left_by, task, template

CLUSTER = Cluster(vault=True, alone=True, config=f"vault {{{DEFAULT_IDENTITY}}}")
NAME = "vault-setup"
RULE = re.compile(r'path\s+"(.*?)"\s*\{\s*capabilities\s*=\s*(\[.*?\])', re.S)
READS = template(
    '{{ with secret "secret/default/vault-setup" }}{{ .Data.data.a }}{{ end }} '
    '{{ secrets "secret/default" }}')


def settings(data):
    """Less what is empty, which Vault adds to from version to version."""
    return data and {key: value for key, value in data.items() if value}


def in_vault(case):
    vault = case.vault
    if method := vault.read("sys/auth").get(f"{AUTH_PATH}/"):
        case.alias(method["accessor"], "accessor")
    policy = vault.read(f"sys/policies/acl/{DEFAULT_ROLE}")
    return {
        "method": method and method["type"],
        "config": settings(vault.read(f"auth/{AUTH_PATH}/config")),
        "role": settings(vault.read(f"auth/{AUTH_PATH}/role/{DEFAULT_ROLE}")),
        "policy": policy and {
            path: json.loads(rights) for path, rights in RULE.findall(policy["policy"])}}


def run(case):
    def setup(*flags, **env):
        return case.cli("setup", "vault", *flags, env=case.vault.env | env)

    def observe(name, *flags, **env):
        case.observe(name, {"code": setup(*flags, **env).code} | in_vault(case))

    observe("destroyed", "-destroy", "-y")
    observe("destroyed again", "-destroy", "-y")
    observe("with nobody to ask")
    observe("with a bad token", "-y", VAULT_TOKEN="wrong")
    observe("with an argument", "-y", "extra")
    observe("made", "-y")
    case.vault.put_kv2(f"default/{NAME}", a="its own")
    case.observe("a job reads", left_by(case, NAME, [task(Vault={}, Templates=[READS])]))

    before = in_vault(case)
    case.observe("again", {"code": setup("-y").code, "changes nothing": in_vault(case) == before})
    setup("-destroy", "-y")
    setup("-y", f"-jwks-url={JWKS_URL}")
    case.observe("another address", in_vault(case)["config"])

    case.observe("check", {
        "code": setup("-check").code, "json": setup("-check", "-json").json(),
        "json alone": setup("-json").code})
