"""A server with ACLs and two policies, and what comes of signing in to it."""

import itertools
import time
from contextlib import contextmanager

from ..api.answers import Answers
from ..api.guarded import guarded_server

POLICIES = {"jobs": 'namespace "default" { policy = "read" }', "nodes": 'node { policy = "read" }'}
# Each policy opens the route of its name, and only management opens the last.
PROBES = {"jobs": "/v1/jobs", "nodes": "/v1/nodes", "manage": "/v1/acl/tokens"}
CALLBACK = "http://localhost:4649/oidc/callback"


def method(name, config, **fields):
    kind = "OIDC" if "OIDCClientID" in config else "JWT"
    return {
        "Name": name, "Type": kind, "TokenLocality": "local", "MaxTokenTTL": "10m",
        "Config": config} | fields


def rule(name="jobs", selector="", kind="policy"):
    return {"BindType": kind, "BindName": name, "Selector": selector}


def role(name, *policies):
    return {"Name": name, "Policies": [{"Name": policy} for policy in policies]}


def claims(**changes):
    """Those of a good JWT. Times count from now, and None leaves a claim out."""
    found = {"iss": "https://ci.test", "aud": "cluster", "sub": "ann", "iat": 0, "exp": 300}
    return {
        name: int(time.time()) + value if name in ("iat", "nbf", "exp") else value
        for name, value in (found | changes).items() if value is not None}


class Office:
    """`api` and `see` have a management token.

    Nomad gives 500 for many refusals that are no fault of its own. Those are observed without
    `exact`, so that any status of failure will do.
    """

    def __init__(self, case):
        self._case, self._numbers = case, itertools.count(1)
        self.api = case.api.using(case.api.put("/v1/acl/bootstrap")["SecretID"])
        self.see = Answers(case, self.api)
        for name, rules in POLICIES.items():
            self.api.put(f"/v1/acl/policy/{name}", {"Name": name, "Rules": rules})

    def add_method(self, config, rules=(rule(),), **fields):
        """Returns its name."""
        name = f"method-{next(self._numbers)}"
        fields = {"TokenNameFormat": "someone"} | fields
        self.api.put("/v1/acl/auth-method", method(name, config, **fields))
        for each in rules:
            self.api.put("/v1/acl/binding-rule", each | {"AuthMethod": name})
        return name

    def may(self, token):
        user = self.api.using(token["SecretID"])
        return [name for name, route in PROBES.items() if user.request("GET", route).status == 200]

    def outcome(self, reply, exact=True):
        if reply.status != 200:
            return reply.status if exact or reply.status < 400 else "refused"
        token = reply.json()
        return f"{token['Name']} may: {' '.join(self.may(token))}"

    def refuses(self, name, verb, route, body=None):
        self._case.observe(name, {"refused": self.api.request(verb, route, body).status >= 400})

    def login(self, name, jwt, exact=True):
        body = {"AuthMethodName": name, "LoginToken": jwt}
        return self.outcome(self._case.api.request("POST", "/v1/acl/login", body), exact)

    def begin(self, name, /, **changes):
        """Asks for the provider's address, with a new nonce. Returns the request and the reply."""
        body = {
            "AuthMethodName": name, "RedirectURI": CALLBACK,
            "ClientNonce": f"nonce-{next(self._numbers)}"} | changes
        return body, self._case.api.request("POST", "/v1/acl/oidc/auth-url", body)

    def complete(self, body, exact=False):
        reply = self._case.api.request("POST", "/v1/acl/oidc/complete-auth", body)
        return self.outcome(reply, exact)


@contextmanager
def open_office(case):
    with guarded_server(case):
        yield Office(case)
