"""Which JWTs get a token, by their signatures, algorithms, issuers, audiences and times."""

import json
from contextlib import closing
from datetime import datetime

from e2e.harness.sign_in import Key, encode, key_set, unsigned, with_secret
from e2e.harness.web import Web, make_certificate, reply

from ...api.answers import Answers
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ..office import claims, method, open_office

CLUSTER = GUARDED
LOGIN = "/v1/acl/login"


def static(*keys, **config):
    return {"JWTValidationPubKeys": [key.public for key in keys]} | config


def answer(case, office, rsa):
    name = office.add_method(static(rsa), TokenNameFormat="", TokenLocality="global")
    body, nobody = {"AuthMethodName": name, "LoginToken": rsa.sign(claims(exp=30))}, Answers(case)
    token = nobody.put("login", LOGIN, body)
    made, ends = (datetime.fromisoformat(token[key]) for key in ("CreateTime", "ExpirationTime"))
    case.observe("seconds of life", round((ends - made).total_seconds()))
    stale = case.api.using(MISSING).request("POST", LOGIN, body)
    case.observe("again, and with a stale token", office.outcome(stale))
    oidc = office.add_method({"OIDCDiscoveryURL": "http://127.0.0.1:1", "OIDCClientID": "a"})
    for what, fields in {
            "no method": {"AuthMethodName": ""}, "an unknown method": {"AuthMethodName": "none"},
            "an OIDC method": {"AuthMethodName": oidc}, "no JWT": {"LoginToken": ""}}.items():
        nobody.put(f"login with {what}", LOGIN, body | fields)
    office.api.request("DELETE", f"/v1/acl/auth-method/{name}").json()
    nobody.put("login with a deleted method", LOGIN, body)
    case.observe("the token of a deleted method may", office.may(token))


def forgeries(rsa, stranger):
    header, _, signature = rsa.sign(claims()).split(".")
    return {
        "none": unsigned(claims()), "None": unsigned(claims(), "None"),
        "no signature": unsigned(claims(), "RS256"),
        "HS256 with the public key": with_secret(rsa.public, claims(), kid=rsa.name),
        "a stranger's key": stranger.sign(claims(), kid=rsa.name),
        "a stranger's key in the header": stranger.sign(claims(), jwk=stranger.jwk()),
        "other claims": f"{header}.{encode(claims(sub='bob'))}.{signature}",
        "an unknown critical header": rsa.sign(claims(), crit=["new"], new=1),
        "two parts": f"{header}.{encode(claims())}", "no JWT at all": "a.b.c"}


def signatures(case, office, rsa, stranger):
    curves = [Key(case.folder, curve, curve) for curve in ("P-256", "P-384", "P-521")]
    jwts = {key.algorithm: key.sign(claims()) for key in curves} | {
        name: rsa.sign(claims(), name) for name in "RS256 RS384 RS512 PS256 PS384 PS512".split()}
    for what, allowed in ("the default", None), ("ES256", ["ES256"]), ("all", list(jwts)):
        name = office.add_method(static(*curves, rsa, SigningAlgs=allowed))
        case.observe(f"allowing {what}", {
            algorithm: office.login(name, jwt) for algorithm, jwt in jwts.items()})
    case.observe("forged for static keys", {
        what: office.login(name, jwt) for what, jwt in forgeries(rsa, stranger).items()})
    case.observe("static keys and any kid", office.login(name, rsa.sign(claims(), kid="any")))


def parties(case, office, rsa):
    bounds = {"BoundIssuer": ["https://ci.test", "second"], "BoundAudiences": ["cluster", "second"]}
    for what, config in ("bound", bounds), ("unbound", {}):
        name = office.add_method(static(rsa, **config))
        case.observe(what, {
            f"{claim} {json.dumps(value)}": office.login(name, rsa.sign(claims(**{claim: value})))
            for claim, values in {
                "iss": ["second", "https://ci.test/", "https://ci.test.other", None],
                "aud": ["second", ["other", "cluster"], "Cluster", "clusters", ["other"], [], None],
                "sub": [None]}.items()
            for value in values})


def times(case, office, rsa):
    """Each time is at least 20 s from a limit, so that a slow machine sees the same."""
    moments = [
        {"iat": -900, "exp": -30}, {"iat": -900, "exp": -90}, {"iat": -900, "exp": -400},
        {"nbf": 30}, {"nbf": 90}, {"iat": 30}, {"iat": 90}, {"iat": None, "exp": 100},
        {"iat": -100, "exp": None}, {"iat": -400, "exp": None}, {"iat": None, "exp": None}]
    for config in (
            {}, {"ClockSkewLeeway": "-1s"}, {"ClockSkewLeeway": "2m"},
            {"ExpirationLeeway": "10m", "NotBeforeLeeway": "10m"}):
        name = office.add_method(static(rsa, **config))
        case.observe(f"times with {json.dumps(config)}", {
            json.dumps(each): office.login(name, rsa.sign(claims(**each))) for each in moments})


def key_sets(case, office, web, rsa, stranger):
    ec, ed = Key(case.folder, "ec", "P-256"), Key(case.folder, "ed", "Ed25519")
    url = web.serve("/keys", key_set(ec, ed, rsa))
    name = office.add_method({"JWKSURL": url, "SigningAlgs": ["RS256", "ES256"]})
    jwts = {key.algorithm: key.sign(claims()) for key in (rsa, ec)} | {
        "not allowed": rsa.sign(claims(), "PS256"), "no kid": rsa.sign(claims(), kid=None),
        "an unknown kid": stranger.sign(claims())}
    case.observe("a key set", {what: office.login(name, jwt) for what, jwt in jwts.items()})
    case.observe("forged for a key set", {
        what: office.login(name, jwt) for what, jwt in forgeries(rsa, stranger).items()})
    edwards = method("edwards", {"JWKSURL": url, "SigningAlgs": ["EdDSA"]})
    case.observe("EdDSA", office.api.request("PUT", "/v1/acl/auth-method", edwards).status)
    web.serve("/keys", key_set(stranger))
    for what, key in ("new", stranger), ("old", rsa):
        case.observe(f"the {what} key after a rotation", office.login(name, key.sign(claims())))

    description = {"issuer": web.url, "jwks_uri": web.serve("/found", key_set(rsa))}
    for path in "", "/other":
        web.serve(f"{path}/.well-known/openid-configuration", json.dumps(description).encode())
    for what, config in {
            "discovery": {"OIDCDiscoveryURL": web.url},
            "discovery of another issuer": {"OIDCDiscoveryURL": f"{web.url}/other"},
            "a key set that fails": {"JWKSURL": web.serve("/fails", reply(500))},
            "a key set that is no JSON": {"JWKSURL": web.serve("/text", b"text")}}.items():
        jwt = rsa.sign(claims(iss=web.url))
        case.observe(what, office.login(office.add_method(config), jwt, exact=False))


def authorities(case, office, rsa):
    file = make_certificate(case.folder)
    certificate = "".join(file.read_text().partition("-----BEGIN CERTIFICATE")[1:])
    with closing(Web(certificate=file)) as web:
        url = web.serve("/keys", key_set(rsa))
        description = json.dumps({"issuer": web.url, "jwks_uri": url}).encode()
        web.serve("/.well-known/openid-configuration", description)
        for what, config in {
                "a key set": {"JWKSURL": url, "JWKSCACert": certificate},
                "discovery": {"OIDCDiscoveryURL": web.url, "DiscoveryCaPem": [certificate]},
                "no authority": {"JWKSURL": url}}.items():
            jwt = rsa.sign(claims(iss=web.url))
            case.observe(f"HTTPS with {what}", office.login(office.add_method(config), jwt, False))


def run(case):
    rsa, stranger = Key(case.folder, "rsa"), Key(case.folder, "stranger")
    with open_office(case) as office, closing(Web()) as web:
        answer(case, office, rsa)
        signatures(case, office, rsa, stranger)
        parties(case, office, rsa)
        times(case, office, rsa)
        key_sets(case, office, web, rsa, stranger)
        authorities(case, office, rsa)
