"""What tests/parity leaves out of signing in: secrecy, strictness, restores and the commands."""

import json
import re
import time

from harness.acl import AclCase
from harness.sign_in import Key, VaultProvider
from harness.vault import Vault

METHOD, CALLBACK = "/v1/acl/auth-method", "http://localhost:4649/oidc/callback"


class SignInCase(AclCase):
    def method(self, config, kind="JWT"):
        return {
            "Name": "company", "Type": kind, "TokenLocality": "local", "MaxTokenTTL": "10m",
            "Config": config}

    def trust(self, config, kind="JWT"):
        self.api.put(METHOD, self.method(config, kind))
        self.api.put("/v1/acl/binding-rule", {"AuthMethod": "company", "BindType": "management"})
        self.nobody = self.api.using(None)


class Jwt(SignInCase):
    def setUp(self):
        super().setUp()
        self.key = Key(self.sandbox.path, "key")
        self.config = {"JWTValidationPubKeys": [self.key.public]}
        self.jwt = self.key.sign({"sub": "ann", "exp": int(time.time()) + 100})

    def log_in(self):
        body = {"AuthMethodName": "company", "LoginToken": self.jwt}
        return self.nobody.request("PUT", "/v1/acl/login", body)

    def test_a_bound_that_would_be_ignored_is_refused(self):
        for key, value in (
                ("BoundAudience", ["cluster"]), ("BoundAudiences", "cluster"),
                ("SigningAlgs", ["HS256"]), ("OIDCClientAssertion", {"KeySource": "nomad"})):
            reply = self.api.request("PUT", METHOD, self.method(self.config | {key: value}))
            self.assert_refused(reply, "HS256" if key == "SigningAlgs" else key, 400)

    def test_an_expiry_of_zero_has_passed(self):
        self.trust(self.config)
        self.jwt = self.key.sign({"iat": int(time.time()), "exp": 0})
        self.assert_refused(self.log_in(), "expired", 401)

    def test_a_method_takes_its_rules_with_it(self):
        self.trust(self.config)
        self.api.request("DELETE", f"{METHOD}/company").json()
        self.api.put(METHOD, self.method(self.config))
        self.assert_refused(self.log_in(), "no role or policy", 400)

    def test_a_restore_revives_no_method_unasked(self):
        self.trust(self.config)
        snapshot = str(self.sandbox.path / "snap")
        self.drover("operator", "snapshot", "save", snapshot)
        self.api.request("DELETE", f"{METHOD}/company").json()
        self.assertIn("company", self.drover("operator", "snapshot", "restore", snapshot).text)
        self.assert_refused(self.log_in(), "held", 503)
        self.drover("operator", "snapshot", "confirm")
        self.assertEqual(self.log_in().status, 200)

    def test_a_pipeline_gives_its_jwt_on_standard_input(self):
        self.trust(self.config)
        secret = self.drover(
            "login", "-method=company", "-login-token=-", "-t={{.SecretID}}",
            stdin=f"\ufeff{self.jwt}\r\n", env={"NOMAD_TOKEN": ""}).stdout.strip()
        self.assertEqual(self.api.using(secret).get("/v1/acl/token/self")["Type"], "management")
        written = json.dumps(self.audit())
        self.assertIn("/v1/acl/login", written)
        self.assertFalse(secret in written or self.jwt in written)

    def test_both_command_lines_make_a_link_that_works_once(self):
        for cli in self.drover, self.nomad:
            (secret,) = re.findall(r"ott=([\w-]+)", cli("ui", "-authenticate", "-show-url").text)
            self.assertEqual([
                self.api.using(None).request(
                    "PUT", "/v1/acl/token/onetime/exchange", {"OneTimeSecretID": secret}).status
                for _ in range(2)], [200, 403])


class Oidc(SignInCase):
    def test_a_visit_outlasts_a_restart_and_the_secret_is_never_in_clear(self):
        vault = self.keep(Vault(self.sandbox))
        vault.start()
        provider = VaultProvider(vault, CALLBACK)
        provider.add_user("ann", "ops")
        config = provider.add_client("cluster") | {"OIDCEnablePKCE": True}
        self.trust(config, "OIDC")
        self.drover("acl", "auth-method", "update", "-max-token-ttl=5m", "company")

        body = {"AuthMethodName": "company", "RedirectURI": CALLBACK, "ClientNonce": "once"}
        address = self.nobody.put("/v1/acl/oidc/auth-url", body)["AuthURL"]
        answer = provider.authorize(address, "ann")
        self.server.kill()
        self.server.start()
        body |= {"Code": answer["code"], "State": answer["state"]}
        token = self.nobody.put("/v1/acl/oidc/complete-auth", body)
        self.assertEqual(token["ExpirationTTL"], "5m0s")
        self.assert_refused(self.nobody.request("PUT", "/v1/acl/oidc/complete-auth", body), "", 401)

        stored = b"".join(path.read_bytes() for path in self.server.data_dir.glob("*/state.db*"))
        self.assertNotIn(config["OIDCClientSecret"].encode(), stored)
