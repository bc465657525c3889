"""The secret block with the provider vault: its engines, its paths and where its items appear."""

from parity.harness import environment

from ..common import FAILS, WITH_VAULT, job, left_by, task

CLUSTER = WITH_VAULT
NAME = "vault-secret-block"


def with_path(case, number, path):
    """It makes no odds whether a path is refused at registration or on the node."""
    secret = {"Name": "s", "Provider": "vault", "Path": path}
    reader = task(
        'printf %s "$A" > local/out', Vault={"Role": NAME}, Secrets=[secret],
        Env={"A": "${secret.s.text}"})
    job_id = f"{NAME}-{number}"
    if case.api.request("PUT", "/v1/jobs", {"Job": job(job_id, {"0": reader})}).status != 200:
        return FAILS
    return left_by(case, job_id, [reader])[0]


def run(case):
    vault = case.vault
    vault.put_role(NAME, {f"kv/{NAME}/*": "read", f"secret/data/{NAME}/*": "read"})
    vault.put_kv1(f"{NAME}/a", text="one", big=12345678901, yes=True, list=[1, "x"], map={"k": "v"})
    vault.put_kv1(f"{NAME}/(a)", text="in brackets")
    vault.put_kv2(f"{NAME}/a", text="two words")

    alloc = case.finish()
    variables = environment(case.read(alloc, "main/local/env"))
    case.observe("env", {name: text for name, text in variables.items() if "SEEN_" in name})
    case.observe("leaks into env", [name for name in variables if name.startswith("secret.")])
    case.observe("argument", case.read(alloc, "main/local/out"))
    (stored,) = case.api.get(f"/v1/job/{NAME}")["TaskGroups"][0]["Tasks"]
    case.observe("stored", {
        secret["Name"]: {key: value for key, value in secret.items() if value}
        for secret in stored["Secrets"]})
    case.observe("inherited", case.read(case.finish("inherited.nomad.hcl"), "main/local/out"))

    paths = f"/kv/{NAME}/a/", f"kv/{NAME}/(a)", "kv/${NOMAD_JOB_ID}/a"
    case.observe("paths", {path: with_path(case, n, path) for n, path in enumerate(paths)})
