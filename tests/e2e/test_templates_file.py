"""`file` in a template reads only the task's own folder and `alloc/`."""

import json

from harness.api import describe, events
from harness.case import AgentCase
from harness.jobs import batch, hook, service, task, template
from harness.waiting import wait_until

SECRET = "not-for-main"

# The task `vault` has a secret, and leaves links where `main` may read.
PREPARE = """
cd "$NOMAD_ALLOC_DIR/.."
echo "$PART-main" > vault/secrets/key
echo shared > alloc/plain
ln -s "$OUTSIDE" alloc/to-host
ln -s ../vault/secrets/key alloc/to-key
ln -s ../vault/secrets alloc/to-folder
mkfifo alloc/pipe
"""


class Confinement(AgentCase):
    def setUp(self):
        super().setUp()
        self.outside = self.sandbox.write("outside", SECRET)

    def submit(self, name, path):
        """`path` is an expression of the template's language."""
        env = {"OUTSIDE": str(self.outside), "PART": SECRET.removesuffix("-main")}
        reader = task("cat local/out", Templates=[template(f"{{{{ file {path} }}}}")])
        self.api.register(batch(hook(PREPARE, "vault", "prestart", Env=env), reader, name=name))

    def assert_secret_is_kept(self, alloc):
        out = self.agent.alloc_dir(alloc) / "main/local/out"
        told = json.dumps(self.api.alloc(alloc)) + self.agent.log()
        self.assertNotIn(SECRET, told + (out.read_text() if out.exists() else ""))

    def test_paths_that_lead_elsewhere_fail_the_task(self):
        self.submit("allowed", '"../alloc/plain"')
        allowed = self.api.wait_for_alloc("complete", "allowed")
        self.assertEqual(self.api.logs(allowed), "shared\n")
        paths = [json.dumps(path) for path in (
            str(self.outside), "../../../../outside", "../vault/secrets/key",
            "../alloc/../vault/secrets/key", "../alloc/to-host", "../alloc/to-key",
            "../alloc/to-folder/key", "../alloc/pipe", f"../../{allowed['ID']}/alloc/plain",
            str(self.agent.alloc_dir(allowed) / "alloc/plain"))]
        paths.append('(print (env "NOMAD_ALLOC_DIR") "/../vault/secrets/key")')
        for number, path in enumerate(paths):
            self.submit(f"job-{number}", path)
        for number, path in enumerate(paths):
            with self.subTest(path):
                self.api.wait_for_job("dead", f"job-{number}")
                (alloc,) = self.api.allocs(f"job-{number}")
                self.assertEqual(events(alloc, kind="Started"), [])
                self.assertIn("error calling file", describe(alloc))
                self.assert_secret_is_kept(alloc)

    def test_watched_file_that_becomes_a_link_is_not_followed(self):
        first = hook("echo own > ../alloc/note", "first", "prestart")
        watching = template('{{ file "../alloc/note" }}', ChangeMode="noop", Splay=0)
        alloc = self.api.run(service(first, task(Templates=[watching])))
        self.journal.process()
        key = self.agent.alloc_dir(alloc) / "first/secrets/key"
        key.write_text(SECRET)
        link = self.agent.alloc_dir(alloc) / "alloc/link"
        link.symlink_to("../first/secrets/key")
        link.rename(link.with_name("note"))
        wait_until(
            lambda: "error calling file" in describe(self.api.alloc(alloc)),
            lambda: describe(self.api.alloc(alloc)))
        self.assert_secret_is_kept(alloc)
