"""OIDC with a provider that answers as the case likes, which a real one would not."""

import base64
import json
from contextlib import closing
from urllib.parse import parse_qsl

from e2e.harness.sign_in import Key, key_set, parameters, unsigned, with_secret
from e2e.harness.web import Web, reply

from ...api.guarded import GUARDED
from ..office import CALLBACK, claims, open_office

CLUSTER = GUARDED
SECRET = "a secret:+"
CHANGES = [
    {}, {"iss": "https://other.test"}, {"iss": None}, {"aud": "other"}, {"aud": None},
    {"aud": ["cluster"]}, {"aud": ["cluster", "other"], "azp": "cluster"},
    {"aud": ["cluster", "other"], "azp": "other"}, {"azp": "other"}, {"nonce": "other"},
    {"nonce": None}, {"iat": -900, "exp": -400}, {"exp": None}, {"iat": 900, "exp": 1000},
    {"sub": None}, {"sub": "bob"}]


def as_json(value, status=200):
    return reply(status, json.dumps(value).encode(), **{"Content-Type": "application/json"})


class Provider:
    """It takes the client's secret only in the one `way` that it names: "basic" or "post"."""

    def __init__(self, office, web, key, ec):
        self._office, self._web, self._key = office, web, key
        self._description = {
            "issuer": web.url, "jwks_uri": web.serve("/keys", key_set(key, ec)),
            "authorization_endpoint": f"{web.url}/authorize?tenant=a",
            "token_endpoint": web.serve("/token", self._redeem),
            "userinfo_endpoint": web.serve("/userinfo", self._userinfo),
            "id_token_signing_alg_values_supported": ["RS256", "ES256"]}

    def _redeem(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        self.form = dict(parse_qsl(body.decode()))
        is_known = self.form.get("client_secret") == SECRET
        if self._way == "basic":
            pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
            is_known = parse_qsl(pair.decode().replace(":", "=", 1)) == [("cluster", SECRET)]
        tokens = {"token_type": "Bearer", "access_token": "access", "id_token": self._id_token}
        (as_json(tokens) if is_known else as_json({"error": "invalid_client"}, 401))(request)

    def _userinfo(self, request):
        is_known = request.headers["Authorization"] == "Bearer access"
        (self._about if is_known else reply(401))(request)

    def sign_in(
            self, changes={}, *, sign=None, config={}, way="basic", says={}, iss="",
            about=as_json({"sub": "ann", "b": "userinfo", "c": "userinfo"})):
        self._way, self._about = way, about
        self._web.serve("/.well-known/openid-configuration", as_json(self._description | says | {
            "token_endpoint_auth_methods_supported": [f"client_secret_{way}"]}))
        name = self._office.add_method({
            "OIDCDiscoveryURL": self._web.url, "OIDCClientID": "cluster",
            "OIDCClientSecret": SECRET, "AllowedRedirectURIs": [CALLBACK],
            "ClaimMappings": {name: name for name in "abc"}} | config,
            TokenNameFormat="${value.a}, ${value.b}, ${value.c}")
        body, answer = self._office.begin(name)
        if answer.status != 200:
            return "no address"
        self.query = parameters(answer.json()["AuthURL"])
        usual = {"iss": self._web.url, "nonce": self.query["nonce"], "a": "id", "b": "id"}
        self._id_token = (sign or self._key.sign)(claims(**usual | changes))
        return self._office.complete(
            body | {"State": self.query["state"], "Code": "code", "Iss": iss})


def run(case):
    key, ec = Key(case.folder, "key"), Key(case.folder, "ec", "P-256")
    stranger = Key(case.folder, "stranger")
    with open_office(case) as office, closing(Web()) as web:
        provider = Provider(office, web, key, ec)
        sign_in = provider.sign_in
        case.observe("claims", {json.dumps(changes): sign_in(changes) for changes in CHANGES})
        case.observe("the endpoint's own query", provider.query.get("tenant"))
        case.observe("the form", {
            name: provider.form.get(name) for name in ("grant_type", "code", "redirect_uri")})
        case.observe("signatures", {
            "none": sign_in(sign=unsigned),
            "HS256 with the public key": sign_in(sign=lambda c: with_secret(key.public, c)),
            "HS256 with the client's secret": sign_in(sign=lambda c: with_secret(SECRET, c)),
            "a stranger's key": sign_in(sign=lambda c: stranger.sign(c, kid=key.name)),
            "ES256": sign_in(sign=ec.sign),
            "ES256, allowed": sign_in(sign=ec.sign, config={"SigningAlgs": ["ES256"]})})
        case.observe("the secret in the form", sign_in(way="post"))
        case.observe("userinfo fails", sign_in({"c": "id"}, about=reply(500)))
        case.observe("userinfo is off", sign_in({"c": "id"}, config={"OIDCDisableUserInfo": True}))
        case.observe("another issuer's description", sign_in(says={"issuer": "https://other.test"}))
        says = {"authorization_response_iss_parameter_supported": True}
        case.observe("the callback's issuer", {
            what: sign_in(says=says, iss=iss)
            for what, iss in {"right": web.url, "wrong": "https://other.test", "none": ""}.items()})
