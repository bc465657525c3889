"""A task waits for a secret that is missing or denied, says which, and starts once it can."""

from ..common import WITH_VAULT, job, said, task, template

CLUSTER = WITH_VAULT
NAME = "vault-waiting"
READ = '{{ with secret "secret/data/%s" }}{{ .Data.data.a }}{{ else }}nothing{{ end }}'
PATHS = {name: f"{NAME}/{name}" for name in ("missing", "deleted", "denied", "list", "block")}
SECRET = {
    "Name": "s", "Provider": "vault", "Path": f"secret/data/{PATHS['block']}",
    "Config": {"engine": "kv_v2"}}


def reader(text):
    return task(Vault={"Role": NAME}, Templates=[template(text)])


TASKS = {name: reader(READ % PATHS[name]) for name in ("missing", "deleted", "denied")} | {
    "list": reader('{{ secrets "secret/metadata/%s" }}' % PATHS["list"]),
    "block": task(
        'printf %s "$A" > local/out', Vault={"Role": NAME}, Secrets=[SECRET],
        Env={"A": "${secret.s.a}"})}


def run(case):
    vault = case.vault
    rights = {f"secret/data/{PATHS[name]}": "read" for name in ("missing", "deleted", "block")}
    vault.put_role(NAME, rights)
    for path in PATHS["deleted"], PATHS["denied"], f"{PATHS['list']}/entry":
        vault.put_kv2(path, a="there all along")
    vault.delete(f"secret/data/{PATHS['deleted']}")

    def silent():
        allocs = case.api.allocs(NAME)
        return [name for name, path in PATHS.items() if path not in str(said(allocs, name))]

    case.api.register(job(NAME, TASKS))
    case.wait_until(lambda: not silent(), lambda: f"events that name the paths of {silent()}")
    case.observe("meanwhile", {a["TaskGroup"]: a["ClientStatus"] for a in case.api.allocs(NAME)})

    for name in "missing", "deleted", "block":
        vault.put_kv2(PATHS[name], a="put later")
    vault.put_policy(NAME, {f"secret/data/{NAME}/*": "read", f"secret/metadata/{NAME}/*": "list"})
    case.observe("at last", {
        alloc["TaskGroup"]: case.read(alloc, "main/local/out")
        for alloc in case.wait_for_allocs(NAME, "complete", "failed", count=len(TASKS))})
