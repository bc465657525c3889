"""What `secret` and `secrets` give for KV 1 and 2, and that a change is rendered."""

from ..common import IDLE, WITH_VAULT, launch, lines_of, render_sheet, task, template

CLUSTER = WITH_VAULT
NAME = "vault-kv"
ITEMS = {
    "text": 'a "b"\né<', "big": 12345678901, "half": 1.5, "yes": True, "list": [1, "x"],
    "map": {"k": "v"}, "null": None, "with-dash": "d"}
CHANGING = template('{{ with secret "kv/vault-kv-changing" }}{{ .Data.a }}{{ end }}\n')


def run(case):
    vault = case.vault
    vault.put_role(NAME, {
        f"{mount}/{NAME}*": "read list" for mount in ("kv", "secret/data", "secret/metadata")})
    for put in vault.put_kv1, vault.put_kv2:
        put(f"{NAME}/all", text="old")
        put(f"{NAME}/all", **ITEMS)
        for path in "Zebra", "data/inner", "deleted", "all/below":
            put(f"{NAME}/{path}", a=path)
    vault.delete(f"secret/data/{NAME}/deleted")
    vault.put_kv1(f"{NAME}-hourly", ttl="1h")
    case.observe("renders", render_sheet(case, NAME))

    vault.put_kv1(f"{NAME}-changing", a="before", ttl="2s")
    script = f"cat local/out >> local/seen; {IDLE}"
    reader = task(script, Vault={"Role": NAME}, Templates=[CHANGING])
    alloc = launch(case, f"{NAME}-changing", {"group": reader}, "running")["group"]
    lines_of(case, alloc, "main/local/seen", 1)
    vault.put_kv1(f"{NAME}-changing", a="after", ttl="2s")
    case.observe("seen at each start", lines_of(case, alloc, "main/local/seen", 2))
    case.api.stop(f"{NAME}-changing")
