"""Where the credentials for S3 and GCS come from, and that nothing repeats them.

The parity cases cover the forms of a source, listings and versions.
"""

import base64
import json
import subprocess
from urllib.parse import parse_qsl, quote

from harness.artifacts import ArtifactCase, artifact, contents
from harness.aws_wire import Keys
from harness.buckets import for_keys, for_token
from harness.lifecycle import isolated
from harness.metadata import Metadata
from harness.web import redirect, reply

HUSH = "hush"  # Every secret here has this word in it.
OBJECT = b"private"
KEYS = Keys("ASIAOWN", f"{HUSH}/se+cret", f"{HUSH}-session")
TOKEN = f"{HUSH}-bearer"


class CredentialsCase(ArtifactCase):
    """Each cloud's endpoints and metadata service are stand-ins."""

    def setUp(self):
        super().setUp()
        self.metadata = Metadata()
        self.addCleanup(self.metadata.close)
        env = isolated(self.sandbox.env, self.sandbox.env["HOME"], self.api.address)
        self.sandbox.env = {
            name: value for name, value in env.items() if not name.startswith("GOOGLE_")
        } | self.metadata.env | {
            "GCE_METADATA_HOST": self.metadata.url.removeprefix("http://"),
            "STORAGE_EMULATOR_HOST": self.web.url}

    def start_with(self, env=None, passed=None):
        """Passes all of `env` on to downloads, unless told what to pass."""
        self.sandbox.env |= env or {}
        names = ",".join(env or {}) if passed is None else passed
        self.start_agent(f'set_environment_variables = "{names}"', extra='log_level = "TRACE"')

    def assert_gets(self, source):
        self.assertEqual(contents(self.fetch(source)), {"file": OBJECT})

    def assert_nothing_is_told(self):
        """The job itself has whatever its author put there, so it is not looked at."""
        told = self.agent.log() + json.dumps(self.api.get("/v1/allocations"))
        for job in self.api.job_ids():
            told += json.dumps(self.api.get(f"/v1/why/{job}"))
        self.assertNotIn(HUSH, told)


class S3(CredentialsCase):
    def setUp(self):
        super().setUp()
        self.url = self.web.serve("/bucket/file", for_keys(KEYS, OBJECT))

    def source(self, query="", **options):
        return artifact(f"s3::{self.url}{query}", "local/file", "file", **options)

    def own_keys(self, secret=KEYS.secret):
        return {
            "aws_access_key_id": KEYS.id, "aws_access_key_secret": secret,
            "aws_access_token": KEYS.token}

    def as_query(self, options):
        return "?" + "&".join(f"{name}={quote(value, '')}" for name, value in options.items())

    def test_jobs_own_keys_win_and_are_not_told(self):
        self.start_with(Keys("AKIAAGENT", HUSH).env)
        wrong = self.own_keys(f"{HUSH}-wrong")
        self.assert_gets(self.source(**self.own_keys()))
        self.assert_gets(self.source(self.as_query(self.own_keys())))
        self.assert_fails(self.source(**wrong), "403")
        self.assert_fails(self.source(self.as_query(wrong)), "403")
        self.assertEqual({visit.target for visit in self.web.visits}, {"/bucket/file"})
        self.assert_nothing_is_told()

    def test_agents_keys_serve_when_they_are_passed_on(self):
        self.start_with(KEYS.env)
        self.assert_gets(self.source())
        self.assert_nothing_is_told()

    def test_agents_keys_are_otherwise_withheld_and_the_instances_role_serves(self):
        self.start_with(Keys("AKIAAGENT", HUSH).env, passed="")
        self.assert_fails(self.source(), "credentials")
        self.assertEqual(self.web.visits, [])
        self.metadata.set("iam/security-credentials/", "node")
        self.metadata.set("iam/security-credentials/node", json.dumps({
            "Code": "Success", "AccessKeyId": KEYS.id, "SecretAccessKey": KEYS.secret,
            "Token": KEYS.token, "Expiration": "2999-01-01T00:00:00Z"}))
        self.assert_gets(self.source())
        self.assert_nothing_is_told()

    def test_profile(self):
        self.sandbox.write("home/.aws/credentials", "\n".join([
            "[builds]", f"aws_access_key_id = {KEYS.id}", f"aws_secret_access_key = {KEYS.secret}",
            f"aws_session_token = {KEYS.token}"]))
        self.start_with()
        self.assert_gets(self.source(aws_profile="builds"))
        self.assert_fails(self.source(aws_profile="absent"), "absent")
        self.assert_nothing_is_told()

    def test_redirect_to_another_host_carries_no_credentials(self):
        other = self.start_web()
        self.web.serve("/bucket/file", redirect(other.serve("/file", OBJECT), 307))
        self.start_with()
        self.assert_gets(self.source(**self.own_keys()))
        (visit,) = other.visits
        self.assertNotRegex(str(visit.headers), f"(?i)authorization|{HUSH}")


def decoded(part):
    return base64.urlsafe_b64decode(part + "==")


class Gcs(CredentialsCase):
    PATH = "/storage/v1/b/bucket/o/file"
    SOURCE = artifact(
        "gcs::https://www.googleapis.com/storage/v1/bucket/file", "local/file", "file")

    def setUp(self):
        super().setUp()
        self.web.serve(self.PATH, for_token(TOKEN, OBJECT))
        self.grants = []
        self.token_url = self.web.serve("/token", self.give_token)

    def give_token(self, request):
        form = request.rfile.read(int(request.headers["Content-Length"]))
        self.grants.append(dict(parse_qsl(form.decode())))
        reply(200, json.dumps({"access_token": TOKEN}).encode())(request)

    def write_credentials(self, **fields):
        path = self.sandbox.write_json("google.json", {"token_uri": self.token_url} | fields)
        return {"GOOGLE_APPLICATION_CREDENTIALS": str(path)}

    def openssl(self, *arguments, stdin=b""):
        return subprocess.run(
            ["openssl", *arguments], cwd=self.sandbox.path, input=stdin, capture_output=True,
            check=True).stdout

    def test_token_that_is_passed_on(self):
        self.start_with({"GOOGLE_OAUTH_ACCESS_TOKEN": TOKEN})
        self.assert_gets(self.SOURCE)
        other = self.start_web()
        self.web.serve(self.PATH, redirect(other.serve("/file", OBJECT)))
        self.assert_gets(self.SOURCE)
        self.assertEqual([visit.headers["Authorization"] for visit in other.visits], [None])
        self.web.serve(self.PATH, for_token("another", OBJECT))
        self.assert_fails(self.SOURCE, "403")
        self.assert_nothing_is_told()

    def test_agents_token_is_otherwise_withheld_and_the_machines_account_serves(self):
        def answer(request):
            is_right = request.headers["Metadata-Flavor"] == "Google"
            reply(200 if is_right else 403, json.dumps({"access_token": TOKEN}).encode())(request)

        self.start_with({"GOOGLE_OAUTH_ACCESS_TOKEN": TOKEN}, passed="")
        self.assert_fails(self.SOURCE, "403")
        self.assertEqual([visit.headers["Authorization"] for visit in self.web.visits], [None])
        self.metadata.serve("/computeMetadata/v1/instance/service-accounts/default/token", answer)
        self.assert_gets(self.SOURCE)
        self.assert_nothing_is_told()

    def test_service_account_signs_for_a_token(self):
        key = self.sandbox.write("key.pem", self.openssl("genrsa", "2048")).read_text()
        self.start_with(self.write_credentials(
            type="service_account", client_email="node@shop.test", private_key=key))
        self.assert_gets(self.SOURCE)
        (grant,) = self.grants
        self.assertEqual(grant["grant_type"], "urn:ietf:params:oauth:grant-type:jwt-bearer")
        signed, _, signature = grant["assertion"].rpartition(".")
        self.assertEqual(
            decoded(signature),
            self.openssl("dgst", "-sha256", "-sign", "key.pem", stdin=signed.encode()))
        claims = json.loads(decoded(signed.split(".")[1]))
        self.assertEqual((claims["iss"], claims["aud"]), ("node@shop.test", self.token_url))
        self.assertIn("devstorage.read_only", claims["scope"])
        self.assert_nothing_is_told()

    def test_users_refresh_token(self):
        secrets = {"client_id": "id", "client_secret": HUSH, "refresh_token": f"1//{HUSH}+&"}
        self.start_with(self.write_credentials(type="authorized_user", **secrets))
        self.assert_gets(self.SOURCE)
        self.assertEqual(self.grants, [secrets | {"grant_type": "refresh_token"}])
        self.web.serve("/token", reply(400, b'{"error": "invalid_grant"}'))
        self.assert_fails(self.SOURCE, "invalid_grant")
        self.assert_nothing_is_told()

    def test_broken_credentials_are_named_and_not_quoted(self):
        self.start_with(self.write_credentials(type="service_account", private_key=HUSH))
        self.assert_fails(self.SOURCE, "private_key")
        self.write_credentials(type="external_account", client_secret=HUSH)
        self.assert_fails(self.SOURCE, "external_account")
        self.sandbox.write("google.json", f'{{"private_key": "{HUSH}\n')
        self.assert_fails(self.SOURCE, "GOOGLE_APPLICATION_CREDENTIALS|google.json")
        self.assertEqual(self.web.visits, [])
        self.assert_nothing_is_told()
