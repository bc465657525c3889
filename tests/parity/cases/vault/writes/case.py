"""`secret` with more arguments writes them, and gives the answer."""

from ..common import WITH_VAULT, render_sheet

CLUSTER = WITH_VAULT
NAME = "vault-writes"


def run(case):
    vault = case.vault
    vault.write(f"sys/mounts/{NAME}", type="transit")
    vault.put_role(NAME, {
        f"{path}/*": "create update" for path in (NAME, f"kv/{NAME}", f"secret/data/{NAME}")
    } | {"auth/token/create": "update"})
    case.observe("renders", render_sheet(case, NAME))
    case.observe("written", {
        "kv 1": vault.read(f"kv/{NAME}/plain"),
        "kv 2": [vault.read(f"secret/data/{NAME}/{key}")["data"] for key in ("short", "long")]})
