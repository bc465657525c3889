"""Keys that sign JWTs, with the openssl program, and Vault as an OIDC provider."""

import base64
import hmac
import json
import subprocess
from urllib.parse import parse_qsl, urlsplit

CURVES = {"P-256": ("ES256", 32), "P-384": ("ES384", 48), "P-521": ("ES512", 66)}


def encode(data):
    """Unpadded base64 for URLs, of bytes or of a JSON value."""
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def jwt(header, claims, sign):
    """`sign` makes the signature's bytes from the signed bytes."""
    signed = f"{encode(header)}.{encode(claims)}"
    return f"{signed}.{encode(sign(signed.encode()))}"


def unsigned(claims, algorithm="none"):
    return jwt({"alg": algorithm, "typ": "JWT"}, claims, lambda _: b"")


def with_secret(secret, claims, **header):
    return jwt(
        {"alg": "HS256", "typ": "JWT"} | header, claims,
        lambda data: hmac.digest(secret.encode(), data, "sha256"))


def _openssl(*arguments, data=b""):
    return subprocess.run(
        ["openssl", *arguments], input=data, capture_output=True, check=True).stdout


def _fixed_width(signature, width):
    """OpenSSL gives ECDSA's two numbers in DER, and a JWT has them side by side."""
    rest, numbers = signature[3 if signature[1] & 0x80 else 2:], b""
    while rest:
        end = 2 + rest[1]
        numbers += int.from_bytes(rest[2:end]).to_bytes(width)
        rest = rest[end:]
    return numbers


class Key:
    """A new key, whose `kind` is "RSA", "Ed25519" or one of `CURVES`. Its name is its `kid`."""

    def __init__(self, folder, name, kind="RSA"):
        self.name, self.kind, self.path = name, kind, folder / f"{name}.key"
        if kind in CURVES:
            self.algorithm, self._width = CURVES[kind]
            options = "EC", "-pkeyopt", f"ec_paramgen_curve:{kind}"
        else:
            self.algorithm, options = {"RSA": "RS256", "Ed25519": "EdDSA"}[kind], [kind]
        _openssl("genpkey", "-out", self.path, "-algorithm", *options)
        self.public = _openssl("pkey", "-in", self.path, "-pubout").decode()

    def sign(self, claims, algorithm=None, **header):
        """A header of None is left out."""
        algorithm = algorithm or self.algorithm
        header = {"alg": algorithm, "typ": "JWT", "kid": self.name} | header
        return jwt(
            {name: value for name, value in header.items() if value is not None}, claims,
            lambda data: self._signature(algorithm, data))

    def _signature(self, algorithm, data):
        if self.kind == "Ed25519":  # OpenSSL must know the length beforehand, so it needs a file.
            message = self.path.with_suffix(".message")
            message.write_bytes(data)
            return _openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.path, "-in", message)
        padding = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest".split()
        signature = _openssl(
            "dgst", f"-sha{algorithm[2:]}", "-sign", self.path,
            *(padding if algorithm.startswith("PS") else []), data=data)
        return _fixed_width(signature, self._width) if self.kind in CURVES else signature

    def jwk(self):
        """The public key's numbers are at fixed distances from the end of its DER."""
        der = base64.b64decode("".join(self.public.splitlines()[1:-1]))
        if self.kind in CURVES:
            x, y = der[-2 * self._width:-self._width], der[-self._width:]
            numbers = {"kty": "EC", "crv": self.kind, "x": encode(x), "y": encode(y)}
        elif self.kind == "RSA":
            numbers = {"kty": "RSA", "n": encode(der[-261:-5]), "e": encode(der[-3:])}
        else:
            numbers = {"kty": "OKP", "crv": self.kind, "x": encode(der[-32:])}
        return {"kid": self.name, "use": "sig"} | numbers


def key_set(*keys):
    """The body of a JWKS address."""
    return json.dumps({"keys": [key.jwk() for key in keys]}).encode()


def parameters(url):
    return dict(parse_qsl(urlsplit(url).query))


class VaultProvider:
    """Makes a provider of a `Vault` that runs. Its scope "who" has the claims user and groups."""

    PATH = "identity/oidc/provider/company"
    WHO = '{"user": {{identity.entity.name}}, "groups": {{identity.entity.groups.names}}}'

    def __init__(self, vault, *redirects):
        self._vault, self._redirects, self._tokens = vault, redirects, {}
        vault.write("sys/auth/userpass", type="userpass")
        vault.write("identity/oidc/scope/who", template=self.WHO)
        vault.write(self.PATH, allowed_client_ids=["*"], scopes_supported=["who"])
        self.issuer = vault.read(self.PATH)["issuer"]

    def add_user(self, name, group):
        """The group is new, and has only this member."""
        self._vault.write(f"auth/userpass/users/{name}", password=name)
        login = self._vault.request("PUT", f"auth/userpass/login/{name}", {"password": name})
        auth = login.json()["auth"]
        self._tokens[name] = auth["client_token"]
        self._vault.write(f"identity/entity/id/{auth['entity_id']}", name=name)
        self._vault.write("identity/group", name=group, member_entity_ids=[auth["entity_id"]])

    def add_client(self, name, **fields):
        """Returns the Config of an auth method for it. A "public" `client_type` needs PKCE."""
        path = f"identity/oidc/client/{name}"
        self._vault.write(path, redirect_uris=self._redirects, assignments=["allow_all"], **fields)
        client = self._vault.read(path)
        return {
            "OIDCDiscoveryURL": self.issuer, "OIDCClientID": client["client_id"],
            "OIDCClientSecret": client.get("client_secret", ""), "OIDCScopes": ["who"],
            "AllowedRedirectURIs": self._redirects, "BoundAudiences": [client["client_id"]],
            "ClaimMappings": {"user": "user"}, "ListClaimMappings": {"groups": "groups"}}

    def authorize(self, url, user, **changes):
        """Does what Vault's page would at this address, and returns the code and the state."""
        return self._vault.request(
            "GET", f"{self.PATH}/authorize", token=self._tokens[user],
            **parameters(url) | changes).json()
