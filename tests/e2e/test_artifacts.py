"""Downloads by HTTP and HTTPS: where they go, what is checked, and what is tried again."""

import base64
import hashlib
import os
import random
from pathlib import Path

from harness.artifacts import ArtifactCase, artifact, contents, entry, tar
from harness.case import needs_root, nobody
from harness.jobs import task, template, unplaceable
from harness.web import broken, chunked, make_certificate, redirect, reply

DATA = b"payload\n"
FETCHED = {"file": DATA}


def digest(kind, data=DATA):
    return hashlib.new(kind, data).hexdigest()


class Downloads(ArtifactCase):
    def setUp(self):
        super().setUp()
        self.start_agent()
        self.url = self.web.serve("/file", DATA)

    def test_bodies(self):
        large = random.randbytes(5 * 2**20)
        local = self.fetch(
            self.web.serve("/empty", b""), self.web.serve("/large", large),
            self.web.serve("/chunked", chunked(large)))
        expected = {"empty": b"", "large": large, "chunked": large}
        self.assertTrue(contents(local) == expected, "the files differ from what was sent")

    def test_modes_and_names(self):
        for source, path in (
            (artifact(self.url, "local/a/b"), "a/b/file"),
            (artifact(self.url, "local/a/b", "file"), "a/b"),
            (artifact(self.url, filename="other"), "other"),
            (f"{self.url}?filename=other", "other"),
            (self.web.serve("/two%20words", DATA), "two words"),
        ):
            with self.subTest(source):
                self.assert_fetches(source, {path: DATA})
        self.assert_fails(artifact(self.url, mode="dir"), "archive")
        self.assert_fails(self.web.serve("/", DATA), "filename")

    def test_shared_folder_as_the_destination(self):
        for destination in ("../alloc/data", "${NOMAD_ALLOC_DIR}/data"):
            with self.subTest(destination):
                local = self.fetch(artifact(self.url, destination))
                self.assertEqual(contents(local.parents[1] / "alloc/data"), FETCHED)

    def test_secrets_as_the_destination(self):
        local = self.fetch(
            artifact(self.url, "secrets/"), script="cp -r secrets/. local; rm local/api.sock")
        self.assertEqual((contents(local), os.listdir(local)), (FETCHED, ["file"]))

    def test_variables_are_filled_in(self):
        self.web.serve("/linux/main", DATA)
        source = artifact(
            self.web.url + "/${attr.kernel.name}/${NOMAD_TASK_NAME}", "${NOMAD_TASK_DIR}/${WHERE}",
            headers={"Authorization": "Bearer ${NOMAD_META_token}"}, checksum="md5:${SUM}")
        local = self.fetch(
            source, Meta={"token": "t0"}, Env={"WHERE": "here", "SUM": digest("md5")})
        self.assertEqual(contents(local), {"here/main": DATA})
        self.assertEqual(self.web.visits[0].headers["Authorization"], "Bearer t0")

    def test_in_order_and_before_templates(self):
        first = tar(entry("kept", b"1"), entry("file", b"1"), entry("out", b"1"))
        local = self.fetch(self.web.serve("/first.tar", first), self.url, Templates=[template("3")])
        self.assertEqual(contents(local), {"kept": b"1", "file": DATA, "out": b"3"})
        self.assertEqual([visit.target for visit in self.web.visits], ["/first.tar", "/file"])

    def test_options_are_taken_out_of_the_query_and_the_rest_is_kept(self):
        query = f"z=a%2Fb%2B&checksum=md5:{digest('md5')}&a=1&archive=false"
        self.assert_fetches(f"{self.url}?{query}", FETCHED)
        self.assertEqual(self.web.visits[0].target, "/file?z=a%2Fb%2B&a=1")

    def test_password_in_the_source_is_sent_and_never_shown(self):
        address = self.web.url.replace("//", "//ann:hunter2@")
        self.assert_fetches(f"{address}/file", FETCHED)
        self.assertEqual(
            self.web.visits[0].headers["Authorization"],
            "Basic " + base64.b64encode(b"ann:hunter2").decode())
        job_id = self.launch(f"{address}/absent")
        self.assert_failed(job_id, "404")
        self.assertNotIn("hunter2", str(self.api.allocs(job_id)) + self.agent.log())

    def test_checksums(self):
        def listing(name, data):
            text = f"{digest('sha256', b'other')}  other\n{digest('sha256', data)}  file\n"
            return "file:" + self.web.serve(f"/{name}", text.encode())

        for kind in ("md5", "sha1", "sha256", "sha512"):
            with self.subTest(kind):
                self.assert_fetches(artifact(self.url, checksum=f"{kind}:{digest(kind)}"), FETCHED)
                self.assert_fails(f"{self.url}?checksum={kind}:{digest(kind, b'')}", "checksum")
        self.assertEqual(len(self.web.visits), 8)
        self.assert_fetches(artifact(self.url, checksum=listing("right", DATA)), FETCHED)
        self.assert_fails(artifact(self.url, checksum=listing("wrong", b"")), "checksum")
        absent = artifact(self.url, checksum=f"file:{self.web.url}/absent")
        self.assert_fails(absent, "checksum.*404")

    def test_ten_redirects_are_followed(self):
        self.web.serve("/0", DATA)
        for n in range(1, 12):
            location = (f"{self.web.url}/", "/", "")[n % 3] + str(n - 1)
            self.web.serve(f"/{n}", redirect(location, (301, 302, 303, 307, 308)[n % 5]))
        self.assert_fetches(f"{self.web.url}/10", {"10": DATA})
        self.assert_fails(f"{self.web.url}/11", "redirect")
        self.assert_fails(self.web.serve("/nowhere", reply(302)), "302|redirect")

    def test_headers_go_only_to_the_host_of_the_source(self):
        other = self.start_web("127.0.0.2")
        self.web.serve("/second", redirect(other.serve("/third", DATA)))
        url = self.web.serve("/first", redirect("/second")).replace("//", "//ann:hunter2@")
        self.assert_fetches(artifact(url, headers={"X-Token": "t0"}), {"first": DATA})
        visits = self.web.visits + other.visits
        self.assertEqual([visit.headers["X-Token"] for visit in visits], ["t0", "t0", None])
        self.assertNotIn("Authorization", other.visits[0].headers)

    def test_passing_trouble_is_tried_three_times(self):
        cases = {
            "429": reply(429), "500": reply(500), "503": reply(503), "cut": broken,
            "mute": lambda request: setattr(request, "close_connection", True),
        }
        refused = self.launch(f"http://127.0.0.1:{self.sandbox.reserve_port()}/file")
        jobs = {
            name: (self.launch(self.web.serve(f"/{name}/file", answer, answer, DATA)),
                   self.launch(self.web.serve(f"/{name}/never", answer)))
            for name, answer in cases.items()
        }
        for name, (recovers, fails) in jobs.items():
            with self.subTest(name):
                folder = self.task_dir(self.outcome(recovers, "complete"))
                self.assertEqual(contents(folder / "local"), FETCHED)
                self.assert_failed(fails, name if name.isdigit() else "/never")
                self.assertEqual(len(self.web.visits_to(f"/{name}/never")), 3)
        self.assert_failed(refused, "refused")

    def test_lasting_trouble_is_tried_once(self):
        for status in (204, 206, 401, 403, 404):
            self.assert_fails(self.web.serve("/page", reply(status, b"sorry")), str(status))
        self.assertEqual(len(self.web.visits), 5)

    @needs_root
    def test_chown_gives_the_files_to_the_user(self):
        url = self.web.serve("/app.tar", tar(entry("bin/app")))
        local = self.fetch(
            artifact(url, "local/given", chown=True), artifact(url, "local/kept"), User="nobody")
        for folder, owner in (("given", nobody().pw_uid), ("kept", 0)):
            paths = (local / folder / name for name in ("", "bin", "bin/app"))
            self.assertEqual([path.stat().st_uid for path in paths], [owner] * 3, folder)

    def run_downloaded_program(self, driver):
        url = self.web.serve("/greet", Path("/bin/echo").read_bytes())
        job_id = self.launch(url, Driver=driver, Config={"command": "greet", "args": ["hello"]})
        self.assertEqual(self.api.logs(self.outcome(job_id, "complete")), "hello\n")

    def test_downloaded_program_runs(self):
        self.run_downloaded_program("raw_exec")

    @needs_root
    def test_downloaded_program_runs_isolated(self):
        self.run_downloaded_program("exec")

    def test_what_cannot_work_is_refused_at_submission(self):
        for mention, block in (
            ("hg", artifact(f"hg::{self.url}")),
            ("ftp", artifact(self.url.replace("http", "ftp"))),
            ("source", artifact("")),
            ("mode", artifact(self.url, mode="folder")),
            ("destination", artifact(self.url, "../../other")),
            ("checksum", artifact(self.url, checksum="crc32:00000000")),
            ("checksum", artifact(self.url, checksum="sha256:abcd")),
            ("checksum", artifact(f"{self.url}?checksum=md5:{'z' * 32}")),
            ("rar", artifact(self.url, archive="rar")),
            ("depth", artifact(f"git::{self.url}", depth="deep")),
        ):
            with self.subTest(block):
                job = unplaceable()
                job["TaskGroups"][0]["Tasks"] = [task(Artifacts=[block])]
                self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), mention, 400)
        self.assertEqual(self.api.job_ids(), [])


class Environment(ArtifactCase):
    def start_https(self, address="127.0.0.1", certified="127.0.0.1"):
        certificate = make_certificate(self.sandbox.shared_folder(f"tls-{address}"), certified)
        return self.start_web(address, certificate).serve("/file", DATA), certificate

    def test_certificate_is_checked_unless_insecure(self):
        trusted, first = self.start_https()
        misnamed, second = self.start_https("127.0.0.2", "127.0.0.9")
        unknown, _ = self.start_https("127.0.0.3", "127.0.0.3")
        bundle = self.sandbox.write("trusted.pem", first.read_bytes() + second.read_bytes())
        self.sandbox.env["SSL_CERT_FILE"] = str(bundle)
        self.start_agent()
        self.assert_fetches(trusted, FETCHED)
        self.assert_fetches(self.web.serve("/file", redirect(trusted)), FETCHED)
        for url in (misnamed, unknown):
            with self.subTest(url):
                self.assert_fails(url, "certificate")
                self.assert_fetches(artifact(url, insecure=True), FETCHED)

    def test_proxy(self):
        proxy, exempt = self.start_web(), self.start_web("127.0.0.2")
        secure, _ = self.start_https()
        proxy.serve("/file", b"by proxy")
        self.sandbox.env |= {
            "http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "127.0.0.2"}
        self.start_agent()
        url = self.web.serve("/file", DATA)
        self.assert_fetches(url, {"file": b"by proxy"})
        self.assert_fetches(exempt.serve("/file", DATA), FETCHED)
        self.assertEqual([visit.target for visit in proxy.visits], [url])
        self.assert_fails(artifact(secure, insecure=True), "501")  # It makes no tunnels.
