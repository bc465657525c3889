"""Where the handler gets its AWS keys, and how it gets new ones."""

import json
import time

from harness.aws import example_policy
from harness.aws_wire import KEYS, FakeService, Keys
from harness.hooks import HookCase
from harness.metadata import Metadata
from harness.notices import timestamp
from harness.waiting import wait_until
from harness.web import Web, reply

OLD = Keys("ASIAOLD", "old/secret", "old+token==")
NEW = Keys("ASIANEW", "new/secret", "new+token==")
ROLE = "arn:aws:iam::123456789012:role/handler"
HOUR = 3600
ALMOST_DUE = 12  # Keys are fetched again when a quarter of so short a life has passed.


def profile(keys, name="default"):
    return (
        f"[{name}]\naws_access_key_id = {keys.id}\naws_secret_access_key={keys.secret}\n"
        f"aws_session_token = {keys.token}\n")


def temporary(keys, lifetime, token_name="Token"):
    return {
        "AccessKeyId": keys.id, "SecretAccessKey": keys.secret, token_name: keys.token,
        "Expiration": timestamp(time.time() + lifetime)}


class Sts(FakeService):
    """Gives the `grants` for each web identity token."""

    def __init__(self, **grants):
        self._grants = grants
        super().__init__()
        self.keys = None

    def do_AssumeRoleWithWebIdentity(self, call):
        return {"Credentials": temporary(*self._grants[call["WebIdentityToken"]], "SessionToken")}


class Sources(HookCase):
    def setUp(self):
        super().setUp()
        self.autoscaling.put_hook(heartbeat_timeout=3)
        self.accept(OLD, NEW)

    def accept(self, *keys):
        self.queue.keys = self.autoscaling.keys = keys

    def hold(self, credentials, **flags):
        self.start_handler(credentials=credentials, **flags)
        self.instance = self.autoscaling.terminate("i-0")
        self.wait_for_heartbeat_by(OLD)

    def wait_for_heartbeat_by(self, keys):
        def latest():
            calls = self.autoscaling.calls_to("RecordLifecycleActionHeartbeat")
            return [(call.key_id, call.refusal) for call in calls[-1:]]

        wait_until(
            lambda: latest() == [(keys.id, None)], lambda: f"a heartbeat by {keys.id}: {latest()}")

    def test_environment_comes_first(self):
        self.sandbox.write("home/.aws/credentials", profile(NEW))
        self.hold(OLD.env)
        self.assertEqual({call.key_id for call in self.autoscaling.calls}, {OLD.id})
        self.assertNotIn(OLD.secret, self.handler.log())

    def test_shared_file_is_read_again_when_its_keys_are_refused(self):
        self.sandbox.write("home/.aws/credentials", profile(OLD))
        self.hold(KEYS.env, refresh_expired_credentials=True)
        self.sandbox.write("home/.aws/credentials", profile(NEW))
        self.accept(NEW)
        self.wait_for_heartbeat_by(NEW)

    def test_shared_file_from_windows_with_a_profile(self):
        text = "\ufeff" + profile(OLD, "work") + "\n# A comment\n" + profile(NEW)
        path = self.sandbox.write("keys", text.replace("\n", "\r\n"))
        self.hold({"AWS_SHARED_CREDENTIALS_FILE": path, "AWS_PROFILE": "work"})
        self.assertEqual({call.key_id for call in self.autoscaling.calls}, {OLD.id})

    def test_web_identity_token_is_read_again(self):
        sts = self.closing(Sts(first=(OLD, ALMOST_DUE), second=(NEW, HOUR)))
        self.hold({
            "AWS_WEB_IDENTITY_TOKEN_FILE": self.sandbox.write("token", "first\n"),
            "AWS_ROLE_ARN": ROLE, "AWS_ROLE_SESSION_NAME": "e2e", "AWS_ENDPOINT_URL_STS": sts.url})
        self.sandbox.write("token", "second\n")
        self.wait_for_heartbeat_by(NEW)
        self.assertEqual(
            {(call["RoleArn"], call["RoleSessionName"]) for call in sts.calls}, {(ROLE, "e2e")})

    def test_container_keys_stay_in_use_while_a_refresh_fails(self):
        web = self.closing(Web())
        url = web.serve("/keys", json.dumps(temporary(OLD, ALMOST_DUE)).encode(), reply(500))
        self.hold({
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": url,
            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": self.sandbox.write("token", "first")})
        wait_until(lambda: web.visits[1:], "a refresh")
        self.instance.wait_for_heartbeats()
        self.sandbox.write("token", "second")
        web.serve("/keys", json.dumps(temporary(NEW, HOUR)).encode())
        self.wait_for_heartbeat_by(NEW)
        tokens = [visit.headers["Authorization"] for visit in web.visits]
        self.assertEqual((tokens[0], tokens[-1]), ("first", "second"))

    def test_instance_role_is_asked_again_when_its_keys_are_refused(self):
        metadata = self.closing(Metadata())
        metadata.set("iam/security-credentials/", "role")
        metadata.set("iam/security-credentials/role", json.dumps(temporary(OLD, HOUR)))
        self.hold(metadata.env)
        self.assertEqual(len(metadata.visits_to("/latest/meta-data/iam/security-credentials/")), 1)
        metadata.set("iam/security-credentials/role", json.dumps(temporary(NEW, HOUR)))
        self.accept(NEW)
        self.wait_for_heartbeat_by(NEW)

    def test_source_that_fails_is_named_and_the_next_is_not_tried(self):
        metadata = self.closing(Metadata())
        assumed = self.sandbox.write("assumed", f"[default]\nrole_arn = {ROLE}\n")
        for mention, env in (
                ("role_arn", {"AWS_SHARED_CREDENTIALS_FILE": assumed}),
                ("no-token", {"AWS_WEB_IDENTITY_TOKEN_FILE": "no-token", "AWS_ROLE_ARN": ROLE}),
                ("AWS_SECRET_ACCESS_KEY", {"AWS_ACCESS_KEY_ID": OLD.id}),
                ("credentials", {"AWS_EC2_METADATA_DISABLED": "true"})):
            handler = self.new_handler(credentials=metadata.env | env)
            handler.spawn()
            handler.wait_for_log(mention)
            handler.kill()
        self.assertEqual((metadata.visits, self.queue.calls), ([], []))


class CheckedByMoto(HookCase):
    with_moto = True

    def test_wrong_secret_is_named(self):
        handler = self.new_handler(credentials=Keys(self.keys.id, "wrong").env)
        handler.spawn()
        handler.wait_for_log("GetQueueUrl.*SignatureDoesNotMatch")
        handler.kill()

    def test_web_identity(self):
        trust = {"Version": "2012-10-17", "Statement": [{
            "Effect": "Allow", "Principal": {"Federated": "issuer"},
            "Action": "sts:AssumeRoleWithWebIdentity"}]}
        self.moto.query(
            "iam", "CreateRole", RoleName="handler", AssumeRolePolicyDocument=json.dumps(trust))
        self.moto.query(
            "iam", "PutRolePolicy", RoleName="handler", PolicyName="example",
            PolicyDocument=example_policy())
        self.autoscaling.keys = None  # Only moto knows them.
        self.start_fake_nodes()
        self.moto.check_calls(but_the_next=1)
        self.start_handler(credentials={
            "AWS_WEB_IDENTITY_TOKEN_FILE": self.sandbox.write("token", "a.b.c"),
            "AWS_ROLE_ARN": ROLE})
        self.autoscaling.wait_for_calls("DescribeAutoScalingInstances")
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.wait_for_empty_queue()
