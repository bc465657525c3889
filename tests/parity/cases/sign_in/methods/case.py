"""Auth methods and binding rules as records: their fields, their checks, and who may see them."""

from e2e.harness.sign_in import Key

from ...api.answers import Answers, each, only
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ..office import CALLBACK, method, open_office, rule

CLUSTER = GUARDED
METHOD, RULE = "/v1/acl/auth-method", "/v1/acl/binding-rule"
NOWHERE = "http://127.0.0.1:1"
JWKS = {"JWKSURL": f"{NOWHERE}/keys"}
OIDC = {
    "OIDCDiscoveryURL": NOWHERE, "OIDCClientID": "cluster", "OIDCClientSecret": "hush",
    "OIDCEnablePKCE": True, "OIDCDisableUserInfo": True, "OIDCScopes": ["groups"],
    "BoundAudiences": ["cluster"], "BoundIssuer": [NOWHERE], "AllowedRedirectURIs": [CALLBACK],
    "SigningAlgs": ["ES256"], "ExpirationLeeway": "90s", "NotBeforeLeeway": 5 * 10**9,
    "ClockSkewLeeway": "1s", "ClaimMappings": {"email": "email"},
    "ListClaimMappings": {"/org/groups": "groups"}, "VerboseLogging": True}


def methods(case, office):
    see, public = office.see, Key(case.folder, "key", "P-256").public
    case.alias(public, "public key")
    see.get("no methods", "/v1/acl/auth-methods")
    see.put("make a plain one", METHOD, method("ci", {"JWTValidationPubKeys": [public]}))
    see.put("make a full one", METHOD, method(
        "company", OIDC, Default=True, TokenLocality="global", MaxTokenTTL=3600 * 10**9,
        TokenNameFormat="${value.email}"))
    see.get("read", f"{METHOD}/company")
    see.get("list", "/v1/acl/auth-methods")
    see.get("an unknown one", f"{METHOD}/none")
    for name, fields in {
            "a bad name": {"Name": "a b"}, "a bad type": {"Type": "SAML"},
            "no locality": {"TokenLocality": ""}, "a second default": {"Default": True},
            "no TTL": {"MaxTokenTTL": "0s"}, "a TTL of 59s": {"MaxTokenTTL": "59s"},
            "a TTL of 25h": {"MaxTokenTTL": "25h"}, "a bad TTL": {"MaxTokenTTL": "soon"},
            "no config": {"Config": None}, "no keys": {"Config": {}},
            "no client id": {"Type": "OIDC", "Config": {"OIDCDiscoveryURL": NOWHERE}},
            "no provider": {"Type": "OIDC", "Config": {"OIDCClientID": "cluster"}}}.items():
        see.put(f"make with {name}", METHOD, method("new", JWKS) | fields)
    see.put("update a part", f"{METHOD}/ci", {"Name": "ci", "MaxTokenTTL": "1m"})
    see.put("make it again", METHOD, method("ci", JWKS, MaxTokenTTL="24h"))
    see.put("update under another name", f"{METHOD}/ci", method("new", JWKS))
    office.refuses("delete an unknown one", "DELETE", f"{METHOD}/none")


def rules(office):
    see, body = office.see, rule("dev", "dev in list.groups", "role") | {"AuthMethod": "ci"}
    see.get("no rules", "/v1/acl/binding-rules")
    made = see.put("make a rule", RULE, body | {"Description": "Builders"})
    route = f"{RULE}/{made['ID']}"
    see.get("read the rule", route)
    see.get("list rules", "/v1/acl/binding-rules")
    see.get("an unknown rule", f"{RULE}/{MISSING}")
    for name, fields in {
            "no method": {"AuthMethod": ""}, "an unknown method": {"AuthMethod": "none"},
            "no type": {"BindType": ""}, "a bad type": {"BindType": "group"},
            "no name": {"BindName": ""}, "a name for management": {"BindType": "management"},
            "a long description": {"Description": "x" * 257},
            "an unknown id": {"ID": MISSING}}.items():
        see.put(f"a rule with {name}", RULE, body | fields)
    for selector in (
            "dev", "dev in", "(dev in list.groups", "dev IN list.groups", "value.n > 1",
            "value.a == 'b'", '"b" == value.a', "value.a == b && value.c == d"):
        see.put(f"the selector {selector}", RULE, body | {"Selector": selector})
    see.put("update the rule", route, made | rule("jobs", "value.a == b"))
    see.put("move the rule", route, made | {"AuthMethod": "company"})
    see.put("update under another id", f"{RULE}/{MISSING}", made)
    office.refuses("delete an unknown rule", "DELETE", f"{RULE}/{MISSING}")
    return made


def others(case, office, made):
    client = office.api.put("/v1/acl/token", {"Type": "client", "Policies": ["jobs"]})
    for who, secret in ("a client", client["SecretID"]), ("nobody", None), ("a stranger", MISSING):
        user = case.api.using(secret)
        Answers(case, user).get(
            f"list for {who}", "/v1/acl/auth-methods", view=only("Name", "Type", "Default"))
        case.observe(f"all else for {who}", {
            f"{call[0]} {call[1]}": user.request(*call).status for call in (
                ("GET", f"{METHOD}/ci"), ("PUT", METHOD, method("new", JWKS)),
                ("DELETE", f"{METHOD}/ci"), ("GET", "/v1/acl/binding-rules"),
                ("GET", f"{RULE}/{made['ID']}"), ("PUT", RULE, rule() | {"AuthMethod": "ci"}),
                ("DELETE", f"{RULE}/{made['ID']}"))})


def run(case):
    with open_office(case) as office:
        methods(case, office)
        made = rules(office)
        others(case, office, made)
        office.see.delete("delete the rule", f"{RULE}/{made['ID']}")
        office.see.get("the deleted rule", f"{RULE}/{made['ID']}")
        office.see.delete("delete", f"{METHOD}/ci")
        office.see.get("what is left", "/v1/acl/auth-methods", view=each("Name"))
