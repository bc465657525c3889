"""Sources that need the operator's consent, and those that need a network of the test's own."""

import base64
import os

from harness.artifacts import ArtifactCase, Repository, artifact, entry, tar
from harness.case import needs_root
from harness.network import Network, execute
from harness.web import git_backend, redirect

LINK_LOCAL = "169.254.77.7"
FETCHED = {"file": b"private"}

# Keeps the key that it is given, and runs the command on this side.
SSH = """#!/bin/bash
[[ $1 == -G || $* == *" -G "* ]] && exit
while (($# > 1)); do
  [[ $1 == -i ]] && cat "$2" > "$HOME/key"
  shift
done
exec sh -c "$1"
"""


class LocalFiles(ArtifactCase):
    def setUp(self):
        super().setUp()
        self.file = self.sandbox.write("node/file", b"private")

    def test_refused(self):
        self.start_agent()
        for source in (
            f"file://{self.file}", str(self.file),
            artifact(self.web.serve("/file", b""), checksum=f"file:file://{self.file}"),
        ):
            with self.subTest(source):
                self.assert_fails(source, "allow_local_files")
        indirect = self.launch("${WHAT}", Env={"WHAT": str(self.file)})
        self.assert_failed(indirect, "allow_local_files")

    def test_allowed_but_not_by_a_redirect(self):
        self.start_agent("allow_local_files = true")
        archive = self.sandbox.write("node/a.tar", tar(entry("file", b"private")))
        for source in (f"file://{self.file}", str(self.file), f"file://{archive}"):
            with self.subTest(source):
                self.assert_fetches(source, FETCHED)
        self.fetch(str(self.file), script="echo changed > local/file")
        self.assertEqual(self.file.read_bytes(), b"private")
        self.assert_fails(f"{self.file}-absent", "no such file|open file")
        self.assert_fails(self.web.serve("/file", redirect(f"file://{self.file}")), "not http")


@needs_root
class OwnNetwork(ArtifactCase):
    """In a namespace with no route out, where the test itself holds a link-local address."""

    def setUp(self):
        network = Network()
        self.addCleanup(network.close)
        network.enter()
        execute("ip", "address", "add", f"{LINK_LOCAL}/32", "dev", "lo")
        super().setUp()
        self.near = self.start_web(LINK_LOCAL)
        self.near.otherwise = self.web.otherwise = git_backend(self.sandbox.path)
        self.app = Repository(self.sandbox.path / "app.git")
        self.commit = self.app.commit(FETCHED)

    def sources(self):
        url = self.near.serve("/file", b"private")
        number = int.from_bytes(map(int, LINK_LOCAL.split(".")), "big")
        return (
            url, url.replace(LINK_LOCAL, str(number)),
            url.replace(LINK_LOCAL, f"[::ffff:{LINK_LOCAL}]"),
            self.web.serve("/file", redirect(url)), f"{self.near.url}/app.git")

    def test_link_local_is_refused(self):
        self.start_agent()
        outer = Repository(self.sandbox.path / "outer.git")
        outer.add_submodule(f"{self.near.url}/app.git", self.commit)
        listed = artifact(self.web.serve("/other", b""), checksum=f"file:{self.near.url}/file")
        for source in (*self.sources(), listed, f"{self.web.url}/outer.git"):
            with self.subTest(source):
                self.near.visits.clear()
                self.assert_fails(source, "allow_link_local")
                self.assertEqual(self.near.visits, [])

    def test_link_local_is_refused_through_a_proxy_too(self):
        self.sandbox.env["http_proxy"] = self.web.url
        self.start_agent()
        self.assert_fails(f"{self.near.url}/file", "allow_link_local")
        self.assertEqual(self.web.visits, [])

    def test_link_local_with_consent(self):
        self.start_agent("allow_link_local = true")
        for source in self.sources():
            with self.subTest(source):
                self.assert_fetches(source, FETCHED)

    def test_git_by_ssh_with_a_key(self):
        ssh = self.sandbox.write("programs/ssh", SSH)
        ssh.chmod(0o755)
        self.sandbox.env["PATH"] = f"{ssh.parent}:{os.environ['PATH']}"
        self.start_agent()
        key = base64.b64encode(b"the key\n").decode()
        local = self.fetch(artifact(f"git@127.0.0.1:{self.app.path}", sshkey=key))
        self.assertEqual((local / "file").read_bytes(), b"private")
        self.assertEqual((self.sandbox.path / "home/key").read_bytes(), b"the key\n")
        files = (path for top in (self.sandbox.tmp, local.parents[1]) for path in top.rglob("*"))
        self.assertEqual([p for p in files if p.is_file() and b"the key" in p.read_bytes()], [])
