"""Reads a token as a service that trusts the published keys would."""

import base64
import hashlib
import json

JWKS = "/.well-known/jwks.json"
DISCOVERY = "/.well-known/openid-configuration"
# What PKCS #1 v1.5 puts before a SHA-256 digest.
SHA256_PREFIX = bytes.fromhex("3031300d060960864801650304020105000420")


def _bytes(text):
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


def number(text):
    return int.from_bytes(_bytes(text), "big")


def header(token):
    return json.loads(_bytes(token.split(".")[0]))


def claims(token):
    return json.loads(_bytes(token.split(".")[1]))


def published(api):
    return {key["kid"]: key for key in api.get(JWKS)["keys"]}


def verifies(api, token):
    key = published(api).get(header(token)["kid"])
    if not key:
        return False
    text, _, signature = token.rpartition(".")
    modulus = number(key["n"])
    size = (modulus.bit_length() + 7) // 8
    tail = b"\0" + SHA256_PREFIX + hashlib.sha256(text.encode()).digest()
    padded = b"\0\1" + tail.rjust(size - 2, b"\xff")
    return pow(number(signature), number(key["e"]), modulus).to_bytes(size, "big") == padded


def described(api, token):
    """Times are counted from the token's issue."""
    found = claims(token)
    times = {name: found[name] - found["iat"] for name in ("iat", "nbf", "exp") if name in found}
    return {
        "header": header(token), "claims": found | times, "verifies": verifies(api, token),
        "is bare": token == token.strip()}
