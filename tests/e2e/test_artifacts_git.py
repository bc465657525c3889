"""Artifacts that are git repositories."""

import random
import subprocess

from harness import processes
from harness.artifacts import ArtifactCase, Repository, artifact
from harness.jobs import batch, task
from harness.waiting import wait_until
from harness.web import git_backend, hanging, make_certificate, redirect, reply

FIRST = {"version": b"1", "docs/guide": b"guide"}
LATEST = FIRST | {"version": b"2"}
GREETING = "/app.git/info/refs"


class Git(ArtifactCase):
    def setUp(self):
        super().setUp()
        self.root = self.sandbox.path / "repositories"
        self.web.otherwise = git_backend(self.root)
        self.app, self.url = Repository(self.root / "app.git"), f"{self.web.url}/app.git"
        self.first = self.app.commit(FIRST)
        self.app.commit(LATEST)

    def test_sources_and_refs(self):
        self.start_agent()
        self.app.git("tag", "v1", self.first)
        self.app.git("branch", "release/old", self.first)
        (self.root / "plain").symlink_to("app.git")
        for source, files in (
            (self.url, LATEST),
            (f"git::{self.web.url}/plain", LATEST),
            (artifact(self.url, mode="dir", ref="v1"), FIRST),
            (artifact(self.url, ref="release/old"), FIRST),
            (artifact(self.url, ref=self.first), FIRST),
            (f"{self.url}?ref={self.first[:8]}", FIRST),
            (f"git::{self.url}//docs?ref=v1", {"guide": b"guide"}),
        ):
            with self.subTest(source):
                self.assert_fetches(source, files)

    def test_depth(self):
        self.start_agent()
        self.app.git("tag", "v2")
        self.app.commit({"version": b"3"})
        for options, count in (({}, 3), ({"depth": "2"}, 2), ({"depth": "1", "ref": "v2"}, 1)):
            with self.subTest(options):
                clone = self.fetch(artifact(self.url, "local/app", **options)) / "app"
                commits = subprocess.check_output(["git", "-C", clone, "rev-list", "HEAD"])
                self.assertEqual(len(commits.split()), count)

    def test_submodules(self):
        self.start_agent()
        library = Repository(self.root / "lib.git")
        self.app.add_submodule("../lib.git", library.commit({"code": b"pinned"}))
        library.commit({"code": b"newer"})
        self.assertEqual((self.fetch(self.url) / "lib/code").read_bytes(), b"pinned")

    def test_settings_for_a_download_are_refused_at_submission(self):
        self.start_agent()
        for block, mention in ((artifact(self.url, headers={"X-Token": "t0"}), "headers"),
                               (artifact(self.url, "local/app", "file"), "mode")):
            job = batch(task(Artifacts=[block]))
            self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), mention, 400)

    def test_failures_have_their_cause(self):
        self.start_agent('http_max_size = "1MB"')
        self.assert_fails(f"{self.web.url}/absent.git", "not found")
        self.assert_fails(artifact(self.url, ref="no-such-ref"), "no-such-ref")
        self.assert_fails(f"{self.url}//absent", "absent")
        self.app.commit({"large": random.randbytes(2**21)})
        self.assert_fails(self.url, "http_max_size")
        self.web.serve(GREETING, reply(401, **{"WWW-Authenticate": "Basic"}))
        self.assert_fails(self.url, "username|authentication")

    def start_https(self):
        certificate = make_certificate(self.sandbox.path)
        secure = self.start_web(certificate=certificate)
        secure.otherwise = self.web.otherwise
        return f"{secure.url}/app.git", str(certificate)

    def test_certificate_is_checked_unless_insecure(self):
        url, _ = self.start_https()
        self.start_agent()
        self.assert_fails(url, "certificate")
        self.assert_fetches(artifact(url, insecure=True), LATEST)

    def test_certificate_that_the_agent_trusts(self):
        url, self.sandbox.env["SSL_CERT_FILE"] = self.start_https()
        self.start_agent()
        self.assert_fetches(url, LATEST)

    def moved(self):
        self.web.serve("/old.git/info/refs", redirect(f"{GREETING}?service=git-upload-pack"))
        return f"{self.web.url}/old.git"

    def test_redirects_and_repositories_on_the_node_are_refused(self):
        self.start_agent()
        self.assert_fails(self.moved(), "302|redirect")
        for source in (f"git::file://{self.app.path}", f"git::{self.app.path}"):
            self.assert_fails(source, "allow_local_files")
        library = Repository(self.root / "lib.git")
        self.app.add_submodule(library.path, library.commit({"code": b"private"}))
        self.assert_fails(self.url, "allow_local_files|not allowed")

    def test_redirects_and_repositories_on_the_node_with_consent(self):
        self.start_agent("allow_local_files = true\nallow_link_local = true")
        for source in (self.moved(), f"git::file://{self.app.path}", f"git::{self.app.path}"):
            with self.subTest(source):
                self.assert_fetches(source, LATEST)

    def wait_for_the_end_of_the_clone(self):
        wait_until(lambda: self.web.visits[0].over, "the connection to close")
        wait_until(lambda: processes.descendants() == [self.agent.process], processes.descendants)

    def test_time_limit(self):
        self.start_agent('git_timeout = "1s"')
        self.web.serve(GREETING, hanging)
        self.assert_fails(self.url, "git_timeout")
        self.wait_for_the_end_of_the_clone()

    def test_stop_ends_the_clone(self):
        self.start_agent()
        self.web.serve(GREETING, hanging)
        job_id = self.launch(self.url)
        wait_until(lambda: self.web.visits, "the request")
        self.api.stop(job_id)
        self.assert_nothing_left(self.outcome(job_id, "complete"))
        self.wait_for_the_end_of_the_clone()

    def test_agent_crash_ends_the_clone(self):
        self.start_agent()
        self.web.serve(GREETING, hanging, self.web.otherwise)
        job_id = self.launch(self.url)
        wait_until(lambda: self.web.visits, "the request")
        self.agent.kill()
        wait_until(lambda: not processes.descendants(), processes.descendants)
        self.agent.start()
        folder = self.task_dir(self.outcome(job_id, "complete"))
        self.assertEqual((folder / "local/version").read_bytes(), b"2")
