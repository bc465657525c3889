"""Templates as a task finds them, and how their mistakes are told."""

import stat

from harness.case import AgentCase
from harness.jobs import batch, hook, restarts, task, template


class TemplateCase(AgentCase):
    client = 'meta {\n rack = "r2"\n }'

    def output(self, job):
        alloc = self.api.run(job, "complete")
        self.folder = self.agent.alloc_dir(alloc)
        return self.api.logs(alloc)

    def failure(self, job):
        """Runs a job that cannot start, and returns what its events say."""
        events = self.api.run(job, "failed")["TaskStates"]["main"]["Events"]
        return " ".join(event["DisplayMessage"] for event in events)


class Files(TemplateCase):
    def test_text_and_env(self):
        text = 'é {{ env "NOMAD_TASK_NAME" }} {{- env "meta.rack" }} {{ env "OWN" }}{{/* no */}}\n'
        templates = [template(text, "local/new/folder/out")]
        job = batch(task("cat local/new/folder/out", Templates=templates, Env={"OWN": "own"}))
        self.assertEqual(self.output(job), "é mainr2 own\n")

    def check_after_restart(self, render_templates, expected):
        script = "cat local/out; grep -q edited local/out || { echo edited > local/out; exit 1; }"
        policy = restarts(1) | {"RenderTemplates": render_templates}
        job = batch(task(script, Templates=[template("fresh\n")]), RestartPolicy=policy)
        self.api.register(job)
        self.api.wait_for_job("dead")
        self.assertEqual(self.api.logs(self.api.allocs()[0]), expected)

    def test_restart_keeps_the_file(self):
        self.check_after_restart(False, "fresh\nedited\n")

    def test_restart_may_render_it_again(self):
        self.check_after_restart(True, "fresh\nfresh\n")

    def test_own_delimiters(self):
        templates = [template('{{ kept }} [[ env "NOMAD_DC" ]]', LeftDelim="[[", RightDelim="]]")]
        job = batch(task("cat local/out", Templates=templates))
        self.assertEqual(self.output(job), "{{ kept }} dc1")

    def test_permissions(self):
        templates = [
            template("#!/bin/sh\necho ran", "local/run", Perms="755"),
            template("text", "local/private", Perms="600"),
            template("text", "local/out"),
        ]
        job = batch(task(Config={"command": "local/run"}, Templates=templates))
        self.assertEqual(self.output(job), "ran\n")
        for name, mode in (("private", 0o600), ("out", 0o644)):
            self.assertEqual(stat.S_IMODE((self.folder / "main/local" / name).stat().st_mode), mode)

    def test_destination_is_interpolated(self):
        templates = [
            template("task ", "${NOMAD_TASK_DIR}/a"), template("shared", "${NOMAD_ALLOC_DIR}/b")]
        job = batch(task('cat local/a "$NOMAD_ALLOC_DIR/b"', Templates=templates))
        self.assertEqual(self.output(job), "task shared")

    def test_as_variables(self):
        text = '# comment\nPLAIN=one\n\nQUOTED="two words"\nDC={{ env "NOMAD_DC" }}\n'
        templates = [template(text, "secrets/env", Envvars=True)]
        job = batch(task('echo "$PLAIN|$QUOTED|$DC"', Templates=templates))
        self.assertEqual(self.output(job), "one|two words|dc1\n")


class Language(TemplateCase):
    def test_loop_over_a_variable(self):
        text = '{{ range $i, $p := env "PEERS" | split "," }}{{ add 1 $i }}={{ $p }} {{ end }}'
        main = task("cat local/out", Templates=[template(text)], Env={"PEERS": "a,b"})
        self.assertEqual(self.output(batch(main)), "1=a 2=b ")

    def test_mistake_is_refused_at_submission(self):
        job = batch(task(Templates=[template("\n{{ toUper `a` }}")]))
        reply = self.api.request("PUT", "/v1/jobs", {"Job": job})
        self.assert_refused(reply, 'line 2: function "toUper" not defined', 400)

    def test_endless_loop_fails_the_task(self):
        endless = template("{{ range 9000000000000000000 }}{{ end }}")
        events = self.failure(batch(task(Templates=[endless])))
        self.assertIn("line 1: it exceeds the limit", events)

    def test_missing_key_may_be_an_error(self):
        strict = template("{{ (parseJSON `{}`).a }}", ErrMissingKey=True)
        self.assertIn('no entry for key "a"', self.failure(batch(task(Templates=[strict]))))


class Source(TemplateCase):
    def job(self, prepare, source):
        main = task("cat local/out", Templates=[template("", SourcePath=source)])
        return batch(hook(prepare, "init", "prestart"), main)

    def test_file_as_an_editor_saved_it(self):
        prepare = r"printf '\357\273\277{{ env `NOMAD_DC` }}\r\n\r\nb\r\n' > ../alloc/in"
        self.assertEqual(self.output(self.job(prepare, "${NOMAD_ALLOC_DIR}/in")), "dc1\n\nb\n")

    def test_restart_does_not_need_it_again(self):
        job = self.job("echo text > ../alloc/in", "../alloc/in")
        (group,) = job["TaskGroups"]
        group["RestartPolicy"] = restarts(1)
        group["Tasks"][1]["Config"]["args"][1] = "cat local/out; ! rm ../alloc/in"
        self.assertEqual(self.output(job), "text\ntext\n")

    def test_missing_file_is_named(self):
        self.assertIn("local/in", self.failure(self.job("true", "local/in")))

    def test_mistake_names_its_line(self):
        job = self.job("printf 'a\\n{{ nope }}' > ../alloc/in", "../alloc/in")
        self.assertIn('line 2: function "nope"', self.failure(job))

    def test_pipe_does_not_hold_up_the_start(self):
        job = self.job("mkfifo ../alloc/in", "../alloc/in")
        self.assertIn("not a regular file", self.failure(job))

    def test_other_tasks_secret_is_refused(self):
        job = self.job("echo hidden > secrets/key", "../init/secrets/key")
        self.assertIn("neither in the task's folder nor in alloc/", self.failure(job))

    def test_link_to_other_tasks_secret_is_refused(self):
        prepare = "echo hidden > secrets/key; ln -s ../init/secrets/key ../alloc/in"
        self.assertIn("escapes", self.failure(self.job(prepare, "../alloc/in")))

    def test_source_and_data_exclude_each_other(self):
        job = batch(task(Templates=[template("text", SourcePath="local/in")]))
        self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), "not both", 400)
