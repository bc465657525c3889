"""AWS profiles that name a role or a process, and those that are refused."""

import json

from harness.aws_wire import DENIED, KEYS, FakeService, Keys
from harness.case import Case
from harness.lifecycle import HoldsHooks
from harness.metadata import Metadata
from harness.waiting import wait_until

ARN = "arn:aws:iam::123456789012:role/"
OWN = f"aws_access_key_id = {KEYS.id}\naws_secret_access_key = {KEYS.secret}\n"

CONFIG = f"""
[default]
role_arn = {ARN}outer
source_profile = inner
external_id = c2VjcmV0==
role_session_name = e2e
duration_seconds = 900
s3 =
  role_arn = nested
  addressing_style = path

# The file of credentials has this one's source.
[profile inner]
ec2 =
  addressing_style = path
role_arn = {ARN}inner
source_profile = base

[profile itself]
role_arn = {ARN}inner
source_profile = itself
{OWN}
[profile process]
credential_process = cat "$HOME/process keys"

[profile after-process]
role_arn = {ARN}outer
source_profile = process

[profile instance]
role_arn = {ARN}outer
credential_source = Ec2InstanceMetadata

[profile web]
role_arn = {ARN}web
web_identity_token_file = token

[profile hen]
role_arn = {ARN}outer
source_profile = egg
[profile egg]
role_arn = {ARN}outer
source_profile = hen

[profile orphan]
role_arn = {ARN}outer
source_profile = nobody

[profile mfa]
role_arn = {ARN}inner
source_profile = base
mfa_serial = arn:aws:iam::123456789012:mfa/someone

[profile portal]
sso_session = company
[sso-session company]
sso_region = eu-west-1

[profile garbled]
credential_process = echo {KEYS.secret}

[profile fips]
use_fips_endpoint = true
{OWN}
[profile "two words"]
{OWN}
[profile keyless]
region = eu-west-1
"""


def keys_of(role):
    return Keys(f"ASIA{role.upper()}", f"{role}/secret", f"{role}+token==")


def as_fields(keys, token_name="SessionToken"):
    return {
        "AccessKeyId": keys.id, "SecretAccessKey": keys.secret, token_name: keys.token,
        "Expiration": "2100-01-01T00:00:00+00:00"}


class Sts(FakeService):
    """The role `outer` trusts only the role `inner`, which trusts only the user."""

    signing_name = "sts"
    trusted = {"inner": KEYS, "outer": keys_of("inner")}

    def answer(self, call, request, body):
        if call.action == "AssumeRoleWithWebIdentity" and call["WebIdentityToken"] == "a.b.c":
            return {"Credentials": as_fields(keys_of(call["RoleArn"].removeprefix(ARN)))}
        return super().answer(call, request, body)

    def do_AssumeRole(self, call):
        role = call["RoleArn"].removeprefix(ARN)
        if call.key_id != self.trusted[role].id or not call["RoleSessionName"]:
            raise DENIED
        return {"Credentials": as_fields(keys_of(role))}


class Profiles(HoldsHooks, Case):
    def setUp(self):
        super().setUp()
        inner = keys_of("inner")
        self.sts, self.metadata = self.closing(Sts()), self.closing(Metadata())
        self.sts.keys = self.queue.keys = [KEYS, inner, keys_of("outer"), keys_of("web")]
        self.metadata.set("iam/security-credentials/", "role")
        self.metadata.set("iam/security-credentials/role", json.dumps(as_fields(inner, "Token")))
        self.sandbox.env |= self.metadata.env | {"AWS_ENDPOINT_URL_STS": self.sts.url}
        self.sandbox.write("home/.aws/credentials", f"[base]\n{OWN}")
        self.config = self.sandbox.write("home/.aws/config", CONFIG.replace("\n", "\r\n"))
        self.sandbox.write_json("home/process keys", {"Version": 1} | as_fields(inner))
        self.sandbox.write("token", "a.b.c\n")

    def cluster_flags(self):
        return {"address": self.api.address}

    def outcome(self, profile, **env):
        """The id of the keys with which a handler finds its queue, or else its complaint."""
        self.queue.calls.clear()
        handler = self.new_handler(credentials={"AWS_PROFILE": profile} | env)
        handler.spawn()

        def accepted():
            return [call.key_id for call in self.queue.calls_to("GetQueueUrl") if not call.refusal]

        wait_until(
            lambda: accepted() or not handler.running() or "no AWS credentials" in handler.log(),
            handler.log)
        handler.kill()
        self.assertNotIn(KEYS.secret, handler.log())
        return accepted()[0] if accepted() else handler.log()

    def test_roles_and_processes_give_keys_and_the_rest_is_named(self):
        self.assertEqual(self.outcome(""), "ASIAOUTER")
        (first, second) = self.sts.calls
        self.assertNotIn("ExternalId", first.parameters)
        self.assertEqual(
            [second[name] for name in ("ExternalId", "RoleSessionName", "DurationSeconds")],
            ["c2VjcmV0==", "e2e", "900"])

        moved = self.config.rename(self.sandbox.path / "elsewhere")
        for profile, mention in (
                ("itself", "ASIAINNER"), ("process", "ASIAINNER"), ("after-process", "ASIAOUTER"),
                ("web", "ASIAWEB"), ("hen", "circle"), ("orphan", "nobody"), ("mfa", "mfa_serial"),
                ("portal", "sso_session"), ("garbled", "credential_process")):
            self.assertIn(mention, self.outcome(profile, AWS_CONFIG_FILE=moved), profile)
        self.assertEqual(self.metadata.visits, [])
        self.assertEqual(self.outcome("instance", AWS_CONFIG_FILE=moved), "ASIAOUTER")

    def test_file_means_what_it_does_to_aws_tools(self):
        expected = {"fips": "use_fips_endpoint", "two words": KEYS.id, "keyless": "ASIAINNER"}
        outcomes = {profile: self.outcome(profile) for profile in expected}
        wrong = {name: text for name, text in outcomes.items() if expected[name] not in text}
        self.assertEqual(wrong, {})
