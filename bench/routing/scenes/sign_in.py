"""Roles, auth methods, binding rules and root keys, each as large or as many as may be."""

import base64
import json
import subprocess
from collections.abc import Callable
from functools import cache

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import costly_filter, costly_pattern, lone_node

MOST_IN_ROLE, MOST_ROLES, MOST_KEYS, MOST_RULES, MOST_REDIRECTS = 100, 100, 100, 1000, 1000
ROOT_KEYS = 20
NOBODY_LISTENS = "http://127.0.0.1:1"
CALLBACK = "http://localhost:4649/oidc/callback"
ROLE, TOKEN, RULE, LINK, KEY = "100 of 100 policies", "all roles", "1,000", "a link", "20"
VISIT = {"AuthMethodName": "oidc", "RedirectURI": CALLBACK, "ClientNonce": "n" * 500_000}


@cache
def public_key() -> str:
    private = subprocess.check_output(["openssl", "genpkey", "-quiet", "-algorithm", "RSA"])
    return subprocess.check_output(["openssl", "pkey", "-pubout"], input=private).decode()


def answer(case: str, *keys: str) -> Callable[[Turn], Json]:
    def find(turn: Turn) -> Json:
        value = json.loads(turn.stage.answers[case])
        for key in keys:
            value = value[key]
        return value

    return find


def as_holder(turn: Turn) -> dict[str, str]:
    return {"X-Nomad-Token": answer(TOKEN, "SecretID")(turn)}


def role(turn: Turn) -> Json:
    policies = [{"Name": f"small-{number}"} for number in range(MOST_IN_ROLE)]
    return {"Name": f"role-{turn.number}", "Policies": policies}


def method(name: str, config: Json) -> Json:
    return {
        "Name": name, "Type": name.upper(), "TokenLocality": "local", "MaxTokenTTL": "1h",
        "Config": config}


def with_keys(_: Turn) -> Json:
    return method("jwt", {"JWTValidationPubKeys": [public_key()] * MOST_KEYS})


def rule(turn: Turn) -> Json:
    selector = f"value.name matches `{costly_pattern(turn.number)}`"
    return {"AuthMethod": "jwt", "BindType": "management", "Selector": selector}


def unsigned_jwt() -> str:
    parts = b'{"alg":"RS256"}', json.dumps({"sub": "x" * 45_000}).encode(), b"x" * 256
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def small_policy(turn: Turn) -> str:
    return f"small-{turn.number}"


OIDC = method("oidc", {
    "OIDCDiscoveryURL": NOBODY_LISTENS, "OIDCClientID": "a",
    "AllowedRedirectURIs": [f"{CALLBACK}/{n}" for n in range(MOST_REDIRECTS - 1)] + [CALLBACK]})

SCENES = [
    Scene("roles", [
        Case("100 small ones", "PUT /v1/acl/policy/*", small_policy, times=MOST_IN_ROLE,
             body=lambda turn: {"Name": small_policy(turn), "Rules": 'node { policy = "read" }'},
             prepares=True),
        Case(ROLE, "PUT /v1/acl/role", body=role, times=MOST_ROLES, keeps_answer=True,
             prepares=True),
        Case(TOKEN, "PUT /v1/acl/token", keeps_answer=True, prepares=True, body={
            "Type": "client", "Roles": [{"Name": f"role-{n}"} for n in range(MOST_ROLES)]}),
        Case("a costly filter", "GET /v1/acl/roles", query=costly_filter("Policies"),
             headers=as_holder),
        Case("as its holder", "GET /v1/acl/role/*", answer(ROLE, "ID"), headers=as_holder),
        Case("as its holder", "GET /v1/acl/role/name/*", "role-0", headers=as_holder),
        Case(LINK, "PUT /v1/acl/token/onetime", headers=as_holder, keeps_answer=True,
             prepares=True),
        Case("use it", "PUT /v1/acl/token/onetime/exchange", body=answer(LINK, "OneTimeToken")),
        Case("change", "PUT /v1/acl/role/*", answer(ROLE, "ID"), body=answer(ROLE)),
        Case("delete", "DELETE /v1/acl/role/*", answer(ROLE, "ID"))]),
    Scene("sign-in", [
        Case("100 keys", "PUT /v1/acl/auth-method", body=with_keys, prepares=True),
        Case("1,000 redirects", "PUT /v1/acl/auth-method/*", "oidc", body=OIDC, prepares=True),
        Case(RULE, "PUT /v1/acl/binding-rule", body=rule, times=MOST_RULES, keeps_answer=True,
             prepares=True),
        Case("list", "GET /v1/acl/auth-methods"),
        Case("read", "GET /v1/acl/auth-method/*", "jwt"),
        Case("a costly filter", "GET /v1/acl/binding-rules", query=costly_filter("ID")),
        Case("read", "GET /v1/acl/binding-rule/*", answer(RULE, "ID")),
        Case("change", "PUT /v1/acl/binding-rule/*", answer(RULE, "ID"), body=answer(RULE)),
        Case("a long JWT that no key has signed", "PUT /v1/acl/login", status=401,
             body={"AuthMethodName": "jwt", "LoginToken": unsigned_jwt()}),
        Case("a long nonce", "PUT /v1/acl/oidc/auth-url", body=VISIT, status=503),
        Case("a long state", "PUT /v1/acl/oidc/complete-auth", status=400,
             body=VISIT | {"Code": "a", "State": "ab" * 200_000}),
        Case("delete", "DELETE /v1/acl/binding-rule/*", answer(RULE, "ID")),
        Case("with its rules", "DELETE /v1/acl/auth-method/*", "jwt", tidies=True)]),
    Scene("root keys", [
        Case(KEY, "PUT /v1/operator/keyring/rotate", times=ROOT_KEYS, keeps_answer=True,
             prepares=True),
        Case("a full one", "PUT /v1/operator/keyring/rotate", query={"full": "true"},
             prepares=True),
        Case("list", "GET /v1/operator/keyring/keys"),
        Case("list", "GET /.well-known/jwks.json"),
        Case("with no issuer", "GET /.well-known/openid-configuration", status=404),
        Case("from a user", "PUT /v1/node/*/task-identity", lone_node, status=403),
        Case("one that each allocation may have used", "DELETE /v1/operator/keyring/key/*",
             answer(KEY, "Key", "KeyID"))]),
]
