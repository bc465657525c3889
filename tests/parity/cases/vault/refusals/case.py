"""Which uses of Vault are refused at registration, or draw a warning."""

from ..common import WITH_VAULT, job, task

CLUSTER = WITH_VAULT
SECRET = {"Name": "s", "Provider": "vault", "Path": "kv/a"}
IDENTITY = {"Name": "vault_default", "Audience": ["vault.io"], "TTL": 3600 * 10**9}
TASKS = {
    "an empty block": task(Vault={}),
    "an empty change mode and cluster": task(Vault={"ChangeMode": "", "Cluster": ""}),
    "an unknown change mode": task(Vault={"ChangeMode": "sometimes"}),
    "the change mode script": task(Vault={"ChangeMode": "script"}),
    "the change mode signal": task(Vault={"ChangeMode": "signal"}),
    "that with an empty signal": task(Vault={"ChangeMode": "signal", "ChangeSignal": ""}),
    "an unknown cluster": task(Vault={"Cluster": "other"}),
    "its identity with no block": task(Identities=[IDENTITY]),
    "a secret": task(Vault={}, Secrets=[SECRET]),
    "a secret with no block": task(Secrets=[SECRET]),
    "a secret with env": task(Vault={}, Secrets=[SECRET | {"Env": {"a": "b"}}]),
}
SOURCE = 'job "a" {{\n group "a" {{\n task "a" {{\n driver = "raw_exec"\n {}\n}}\n}}\n}}'
BLOCKS = "vault {}", "vault {}\nvault {}", "vault { unknown = 1 }", 'vault "label" {}'


def verdict(case, each):
    body = {"Job": job("vault-refusals", {"group": each}) | {"Datacenters": ["nowhere"]}}
    reply = case.api.request("PUT", "/v1/jobs", body)
    if reply.status != 200:
        return "refused"
    return "warned of" if reply.json()["Warnings"] else "accepted"


def run(case):
    case.observe("registration", {name: verdict(case, each) for name, each in TASKS.items()})
    case.observe("parses", {
        text: case.api.parse(SOURCE.format(text)).status == 200 for text in BLOCKS})
