"""The commands on roles, auth methods and binding rules, and `login` with a JWT."""

import json

from e2e.harness.sign_in import Key

from ...api.answers import each, only
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ...commands.shell import Shell
from ..office import claims, open_office

CLUSTER = GUARDED
NEW = "acl auth-method create -token-locality local -max-token-ttl 5m"


def role_view(role):
    return only("Name", "Description")(role) | {"Policies": each("Name")(role["Policies"])}


def roles(case, shell):
    dev = shell.json("acl role create -json -name dev -description Builds -policy jobs")["ID"]
    case.alias(dev, "dev")
    shell.text("acl role create -t '{{.Name}}' -name ops -policy nodes")
    # Nomad's `acl role info` takes -json and -t, but ignores them.
    shell.text(f"acl role info {dev}", "acl role info -by-name dev", view=lambda t: "Builds" in t)
    shell.shows("acl role list", "", "{{len .}}", each("Name"))
    for flags in "-policy nodes", "-description Tests", "-no-merge -name dev -policy jobs":
        shell.json(f"acl role update -json {flags} {dev}", role_view)
    shell.code(*(f"acl role {rest}" for rest in (
        "list", "info dev", "info -by-name none", "info", "create -name new",
        "create -policy jobs", "create -name dev -policy jobs", f"update {dev}",
        f"update -no-merge -name dev {dev}", f"update -name new {MISSING}", f"delete {MISSING}")))
    return dev


def tokens(case, office, shell, dev):
    def links(token):
        return {"Policies": token["Policies"], "Roles": each("Name")(token["Roles"])}

    token = shell.json(f"acl token create -json -role-name ops -role-id {dev}", links)
    case.alias(token["AccessorID"], "token")
    shell.code("acl token create -role-name none")
    for flags in "-name renamed", "-role-name ops", "-policy jobs", f"-role-id {dev}":
        shell.do(f"acl token update {flags} {token['AccessorID']}")
        found = office.api.get(f"/v1/acl/token/{token['AccessorID']}")
        shell.note(case.normalise(f"after acl token update {flags}"), links(found))
    shell.text(f"acl token info {token['AccessorID']}", view=lambda text: dev in text)


def methods(case, shell, key):
    config = json.dumps({"JWTValidationPubKeys": [key.public], "ClaimMappings": {"sub": "user"}})
    case.alias(key.public, "public key")
    shell.write("config.json", config)
    shell.json(f"{NEW} -json -name ci -type JWT -config @config.json")
    shell.text(f"{NEW} -t '{{{{.Type}}}}' -name piped -type jwt -config -", stdin=config)
    shell.code(*(f"{NEW} {rest}" for rest in (
        """-name inline -type JWT -config '{"JWKSURL": "http://127.0.0.1:1"}'""",
        "-name new -type JWT", "-type JWT -config @config.json", "-name new -config @config.json",
        "-name new -type JWT -config @none", "-name new -type JWT -config text")))
    shell.shows("acl auth-method list", "", "{{range .}}{{.Name}} {{end}}", list)
    shell.code(*(f"acl auth-method {rest}" for rest in (
        "list", "info ci", "info none", "update ci", "update -default=true none", "delete inline",
        "delete none")))


def rules(case, shell):
    made = shell.json(
        "acl binding-rule create -json -auth-method ci -bind-type role -bind-name dev "
        "-description Ann -selector 'value.user == ann'")["ID"]
    case.alias(made, "rule")
    shell.shows("acl binding-rule info", made, "{{.Selector}}", dict)
    shell.shows("acl binding-rule list", "", "{{range .}}{{.AuthMethod}}{{end}}", list)
    for flags in "-bind-name ops", "-no-merge -bind-type policy -bind-name jobs":
        shell.json(f"acl binding-rule update -json {flags} {made}")
    shell.code(*(f"acl binding-rule {rest}" for rest in (
        "list", f"info {made}", f"info {MISSING}", f"update {made}", "create -auth-method ci",
        "create -bind-type management", "create -auth-method ci -bind-type role",
        "create -auth-method piped -bind-type management")))
    return made


def logins(case, office, shell, key):
    good, expired = key.sign(claims()), key.sign(claims(iat=-900, exp=-400))
    case.alias(good, "JWT")
    case.alias(expired, "expired JWT")
    nobody = Shell(case)
    token = nobody.shows("login", f"-method ci -login-token {good}", "{{.Name}}", dict)
    case.observe("the token may", office.may(token))
    nobody.code(
        f"login -login-token {good}", "login -method ci", f"login -method none -login-token {good}",
        f"login -method ci -login-token {expired}", "acl auth-method list",
        "acl auth-method info ci", "acl binding-rule list",
        "acl role create -name new -policy jobs", when="nobody")
    shell.do("acl auth-method update -default=true ci")
    shell.do("acl auth-method update -max-token-ttl 1h -token-name-format '${value.user}' ci")
    shell.shows("acl auth-method info", "ci", "{{.Default}} {{.MaxTokenTTL}}", dict)
    nobody.json(f"login -json -login-token {good}", only("Name", "ExpirationTTL"))
    nobody.text(f"login -login-token {good}", view=lambda text: "Secret ID" in text)


def run(case):
    key = Key(case.folder, "key")
    with open_office(case) as office:
        shell = Shell(case, NOMAD_TOKEN=office.api.token)
        dev = roles(case, shell)
        tokens(case, office, shell, dev)
        methods(case, shell, key)
        made = rules(case, shell)
        logins(case, office, shell, key)
        shell.code(f"acl binding-rule delete {made}", f"acl role delete {dev}")
        shell.code(f"acl binding-rule info {made}", f"acl role info {dev}", when="deleted")
