"""No template destination or `fs` path leaves the allocation's folder."""

from harness.case import AgentCase
from harness.jobs import batch, hook, task, template
from harness.waiting import wait_until

SECRET = "not-for-the-allocation"
OUTSIDE = "../../../outside"  # As seen from the allocation's folder.


class EscapeCase(AgentCase):
    def setUp(self):
        super().setUp()
        self.outside = self.sandbox.shared_folder("outside")
        self.secret = self.sandbox.write("outside/secret", SECRET)

    def assert_outside_untouched(self):
        self.assertEqual(list(self.outside.iterdir()), [self.secret])
        self.assertEqual(self.secret.read_text(), SECRET)


class Templates(EscapeCase):
    def run_to_the_end(self, *tasks):
        self.api.register(batch(*tasks))
        self.api.wait_for_job("dead")

    def writer(self, destination, **fields):
        return task("true", Templates=[template("written", destination)], **fields)

    def test_dot_dot_is_refused_at_submission(self):
        job = batch(self.writer(f"../{OUTSIDE}/new"))
        self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), "escape")

    def test_dot_dot_from_a_variable(self):
        self.run_to_the_end(self.writer("${FOLDER}/new", Env={"FOLDER": f"../{OUTSIDE}"}))
        self.assert_outside_untouched()

    def test_absolute_path(self):
        job = batch(self.writer(f"{self.outside}/new"))
        if self.api.request("PUT", "/v1/jobs", {"Job": job}).status == 200:
            self.api.wait_for_job("dead")
        self.assert_outside_untouched()

    def test_symlinked_folder(self):
        link = hook(f'ln -s {self.outside} "$NOMAD_ALLOC_DIR/link"', "init", "prestart")
        self.run_to_the_end(link, self.writer("../alloc/link/new"))
        self.assert_outside_untouched()

    def test_symlinked_file(self):
        link = hook(f'ln -s {self.secret} "$NOMAD_ALLOC_DIR/link"', "init", "prestart")
        self.run_to_the_end(link, self.writer("../alloc/link"))
        self.assert_outside_untouched()

    def test_task_name(self):
        job = batch(task("true", name=f"{OUTSIDE}/task"))
        self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}))


class Files(EscapeCase):
    def assert_unreadable(self, alloc, folder, file):
        for operation, path in (("cat", file), ("stream", file), ("stat", file), ("ls", folder)):
            with self.subTest(operation=operation, path=path):
                reply = self.api.fs(operation, alloc, path)
                self.assertNotIn(SECRET, reply.text)
                self.assert_refused(reply)

    def test_dot_dot_and_absolute_paths(self):
        alloc = self.api.run(batch(task("true")), "complete")
        for folder in (OUTSIDE, f"main/../{OUTSIDE}", self.outside):
            self.assert_unreadable(alloc, folder, f"{folder}/secret")

    def test_symlinks(self):
        script = f"ln -s {self.outside} local/folder; ln -s ../../{OUTSIDE}/secret local"
        alloc = self.api.run(batch(task(script)), "complete")
        self.assert_unreadable(alloc, "main/local/folder", "main/local/folder/secret")
        self.assert_refused(self.api.fs("cat", alloc, "main/local/secret"))

    def test_symlinked_log(self):
        script = f'ln -s {self.secret} "$NOMAD_ALLOC_DIR/logs/main.stdout.1"'
        self.assertNotIn(SECRET, self.api.logs(self.api.run(batch(task(script)), "complete")))

    def test_output_is_not_written_through_a_symlink(self):
        script = f'ln -sf {self.secret} "$NOMAD_ALLOC_DIR/logs/main.stdout.0"'
        self.api.register(batch(hook(script, "init", "prestart"), task("echo output")))
        self.api.wait_for_job("dead")
        self.assert_outside_untouched()

    def test_secrets_folder_is_not_served(self):
        alloc = self.api.run(batch(task(f"echo {SECRET} > secrets/key")), "complete")
        self.assert_refused(self.api.fs("cat", alloc, "main/secrets/key"))

    def test_fifo_does_not_block_the_agent(self):
        alloc = self.api.run(batch(task("mkfifo local/pipe")), "complete")
        self.assert_refused(self.api.fs("cat", alloc, "main/local/pipe"))

    def test_gc_does_not_follow_symlinks(self):
        alloc = self.api.run(batch(task(f"ln -s {self.outside} local/folder")), "complete")
        self.api.wait_for_job("dead")
        self.api.put("/v1/system/gc")
        wait_until(lambda: not self.agent.alloc_dir(alloc).exists(), "the folder to go")
        self.assert_outside_untouched()
