"""From claims to rights: mappings, selectors, and the names that are made of them."""

from e2e.harness.sign_in import Key

from ...api.answers import Answers, only
from ...api.guarded import GUARDED
from ..office import claims, open_office, role, rule

CLUSTER = GUARDED
CLAIMS = {
    "name": "Ann Lee", "number": 42, "big": 12345678901, "flag": True, "blank": "", "team": "Nodes",
    "groups": ["dev", "ops"], "mixed": [1, True], "none": [], "https://ci.test/a.b": "url",
    "org": {"a": {"b": "down"}, "list": ["x", "y"]}, "a/b": "slash"}
MAPPINGS = {
    "ClaimMappings": {
        name: name for name in ("name", "number", "big", "flag", "blank", "team", "absent")} | {
        "sub": "with-dash", "https://ci.test/a.b": "url", "/org/a/b": "deep", "/org/list/1": "item",
        "/a~1b": "escaped"},
    "ListClaimMappings": {name: name for name in ("groups", "mixed", "none", "absent")} | {
        "sub": "single", "/org/list": "nested"}}
MANAGE = rule("", kind="management")
RULES = {
    "no rule": [],
    "no rule that matches": [rule(selector="qa in list.groups")],
    "a role": [rule("ops", kind="role")],
    "a role twice, and a policy": [rule("ops", kind="role"), rule("ops", kind="role"), rule()],
    "only an unknown role": [rule("none", kind="role")],
    "only an unknown policy": [rule("none")],
    "unknown ones beside a policy": [rule("none", kind="role"), rule("none"), rule()],
    "management beside a policy": [rule(), MANAGE],
    "management that does not match": [rule(), MANAGE | {"Selector": "qa in list.groups"}],
    "a policy from a claim, in lower case": [rule("${value.team}")],
    "a role from a claim": [rule("team-${value.team}", kind="role")]}
BROKEN_NAMES = "${value.name}", "${value.absent}", "${value.unmapped}", "${list.groups}"
FORMATS = (
    "${auth_method_type} ${value.name} ${ value.team } ${value.with-dash} $${a} $b",
    "${value.number} ${value.big} ${value.flag} [${value.blank}]",
    "${value.url} ${value.deep} ${value.item} ${value.escaped}")


def selectors(case, office, config, jwt):
    """A rule that can never be judged may be refused when it is written, or just not match."""
    def holds(selector):
        name = office.add_method(config, [rule("nodes")])
        body = rule("jobs", selector) | {"AuthMethod": name}
        office.api.request("PUT", "/v1/acl/binding-rule", body)
        return {"someone may: jobs nodes": True, "someone may: nodes": False}[
            office.login(name, jwt)]

    lines = (case.folder / "selectors.txt").read_text().splitlines()
    case.observe("selectors", {line: holds(line) for line in lines})


def bindings(case, office, config, jwt):
    for name in "ops", "team-nodes":
        office.api.put("/v1/acl/role", role(name, "nodes"))
    nobody, view = Answers(case), only("Type", "Policies", "Roles")
    for what, rules in RULES.items():
        body = {"AuthMethodName": office.add_method(config, rules), "LoginToken": jwt}
        if token := nobody.put(what, "/v1/acl/login", body, view=view):
            case.observe(f"{what} may", office.may(token))
    for text in BROKEN_NAMES:
        name = office.add_method(config)
        body = rule(text) | {"AuthMethod": name}
        is_stored = office.api.request("PUT", "/v1/acl/binding-rule", body).status == 200
        case.observe(f"bound to {text}", office.login(name, jwt, False) if is_stored else "refused")


def run(case):
    key = Key(case.folder, "key")
    config, jwt = MAPPINGS | {"JWTValidationPubKeys": [key.public]}, key.sign(claims(**CLAIMS))
    with open_office(case) as office:
        selectors(case, office, config, jwt)
        bindings(case, office, config, jwt)
        for text in FORMATS:
            case.observe(text, office.login(office.add_method(config, TokenNameFormat=text), jwt))
        for kind in MAPPINGS:
            name = office.add_method(config | {kind: {"org": "org"}})
            case.observe(f"an object in {kind}", office.login(name, jwt, exact=False))
