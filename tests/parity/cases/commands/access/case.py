"""The commands on policies and tokens."""

from ...api.answers import each
from ...api.guarded import GUARDED, guarded_server, wait_for_keyring
from ..shell import Shell

CLUSTER = GUARDED


def manage(case, shell):
    shell.write("read.hcl", 'namespace "default" {\n policy = "read"\n}\n')
    shell.write("bad.hcl", 'namespace "default" {\n policy = "none"\n}\n')
    shell.code(*(f"acl policy {rest}" for rest in (
        "apply -description Reads read read.hcl", "apply bad bad.hcl", "apply none none.hcl",
        "info read", "info none", "list")))
    shell.shows("acl policy list", "", "{{range .}}{{.Name}}{{end}}", list)
    token = shell.shows(
        "acl token create -name reader -policy read -ttl 1h", "",
        "{{.SecretID}} {{.Policies}} {{.ExpirationTTL}}", dict)
    case.alias(token["AccessorID"], "reader")
    shell.shows("acl token list", "", "{{len .}}", each("Name"))
    shell.shows("node intro create", "", "{{if .JWT}}made{{end}}", lambda found: bool(found["JWT"]))
    shell.code(*(f"acl token {rest}" for rest in (
        "create", "create -type none", "self", f"info {token['AccessorID']}", "info none",
        f"update -name renamed {token['AccessorID']}")))

    reader = Shell(case, NOMAD_TOKEN=token["SecretID"])
    reader.code("job status", "acl token self", "acl token list", "var put a b=c", when="a reader")
    shell.code(f"acl token delete {token['AccessorID']}", "acl policy delete read")
    reader.code("job status", when="a deleted token")


def run(case):
    with guarded_server(case):
        nobody = Shell(case)
        secret = nobody.json("acl bootstrap -json")["SecretID"]
        nobody.code("acl bootstrap", "job status", "acl token self", when="nobody")
        wait_for_keyring(case, case.api.using(secret))
        manage(case, Shell(case, NOMAD_TOKEN=secret))
