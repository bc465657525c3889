"""Templates that read services and variables, and follow their changes."""

import shlex
import time

from harness.acl import AclCase
from harness.api import events
from harness.case import slow
from harness.cluster import ClusterCase
from harness.jobs import POLITE, SECOND, batch, group, restarts, service, task, template
from harness.sandbox import LOOPBACK
from harness.services import ServiceCase, http_check, offer
from harness.waiting import wait_until
from harness.web import reply

WORD = '{{ with nomadVar "nomad/jobs/app" }}{{ .word }}{{ end }}'
# Notes what it finds in its file when it starts, and at each SIGHUP.
READER = f'trap \'note "HUP-$(< local/out)"\' HUP; note "$(< local/out)"; {POLITE}'


def live(text=WORD, mode="noop", destination="local/out", **fields):
    return template(text, destination, **{"ChangeMode": mode, "Splay": 0} | fields)


class Reads:
    """`self.agent` is the node."""

    def start(self, *templates, script=READER, **group_fields):
        self.alloc = self.api.run(service(task(script, Templates=templates), **group_fields))
        return self.journal.process()

    def text(self, name="out"):
        return (self.agent.alloc_dir(self.alloc) / "main/local" / name).read_text()

    def wait_for_text(self, text, name="out"):
        wait_until(lambda: self.text(name) == text, lambda: f"{text!r}: {self.text(name)!r}")

    def words(self):
        return [note.word for note in self.journal.notes() if note.word not in ("start", "exit")]


class Functions(Reads, ServiceCase):
    def test_only_service_follows_health(self):
        self.start(
            live('{{ range nomadService "web" }}{{ .Address }}:{{ .Port }}{{ end }}'),
            live('{{ range service "blue.web" }}{{ .Port }}{{ end }}', destination="local/blue"),
            live('{{ len (service "red.web") }}', destination="local/red"),
            live("{{ range nomadServices }}{{ .Name }}{{ .Tags }}{{ end }}", "noop", "local/all"),
            script=POLITE)
        self.assertEqual(self.text(), "")
        self.web.serve("/health", b"fine")
        backend = offer(http_check(self.web), PortLabel="81", Tags=["blue"])
        self.api.run(service(task(name="backend"), name="backend", Services=[backend]))
        for name, text in (("out", f"{LOOPBACK}:81"), ("blue", "81"), ("all", "web[blue]")):
            self.wait_for_text(text, name)
        self.assertEqual(self.text("red"), "0")
        self.web.serve("/health", reply(500))
        self.wait_for_text("", "blue")
        self.assertEqual((self.text(), self.text("all")), (f"{LOOPBACK}:81", "web[blue]"))
        self.api.stop("backend")
        for name in ("out", "all"):
            self.wait_for_text("", name)

    def test_list_of_services_does_not_restart_a_task_for_its_own(self):
        names = live("{{ range nomadServices }}{{ .Name }} {{ end }}", "restart")
        other = live('{{ keyOrDefault "word" "" }}', destination="local/other")
        self.start(names, other, script=POLITE, Services=[offer()])
        self.wait_for_text("web ")
        self.api.wait_for_instances(1)
        self.api.put_variable(word="later")
        self.wait_for_text("later", "other")
        self.assertLessEqual(len(self.journal.notes("main start")), 2)
        self.assertEqual(self.text(), "web ")

    def test_error_quotes_nothing_of_a_variable(self):
        self.api.put_variable(word="hidden")
        main = task("true", Templates=[live('{{ key "word" | parseInt }}')])
        told = str(events(self.api.run(batch(main), "failed")))
        self.assertIn("line 1: error calling parseInt", told)
        self.assertNotIn("hidden", told)

    def test_variables_and_keys(self):
        self.api.put_variable(word="job", port="80")
        self.api.put_variable("nomad/jobs/app/group/main", word="task")
        self.api.put_variable("nomad/jobs/other", word="hidden")
        self.start(live(
            '{{ key "word" }} {{ key "nomad/jobs/app/word" }} {{ keyOrDefault "size" "small" }}\n'
            '{{ nomadVarExists "nomad/jobs/app/extra" }}\n'
            '{{ range nomadVarList "nomad/jobs" }}{{ .Path }} {{ end }}\n'
            '{{ range $k, $v := nomadVar "nomad/jobs/app" }}{{ $k }}={{ $v }} {{ end }}'),
            script=POLITE)
        self.assertEqual(self.text().splitlines(), [
            "task job small", "false", "nomad/jobs/app nomad/jobs/app/group/main nomad/jobs/other ",
            "port=80 word=job "])
        self.api.put_variable("nomad/jobs/app/extra", a="b")
        self.api.put_variable(word="new", size="large")
        self.drover("var", "purge", "nomad/jobs/app/group/main")
        self.wait_for_text(
            "new new large\ntrue\nnomad/jobs/app nomad/jobs/app/extra nomad/jobs/other \n"
            "size=large word=new ")


class WithAcls(AclCase):
    def test_task_reads_only_the_paths_of_its_job(self):
        self.agent = self.start_client()
        self.api.put("/v1/namespace", {"Name": "team"})
        self.api.put("/v1/var/nomad/jobs/app-3", {"Items": {"word": "hidden"}}, namespace="team")
        paths = (
            "nomad/jobs/other", "nomad/jobs/app-1x", "nomad/jobs/app-2/second",
            "nomad/jobs/app-3@team", "shared/db")
        for number, path in enumerate(paths):
            with self.subTest(path):
                if "@" not in path:
                    self.api.put_variable(path, word="hidden")
                main = task("true", Templates=[live(WORD.replace("nomad/jobs/app", path))])
                job = batch(main, name=f"app-{number}")
                job["TaskGroups"].append(group(name="second", Count=0))
                self.api.register(job)
                self.api.wait_for_reason("the right to read", job["ID"])
                (alloc,) = self.api.allocs(job["ID"])
                self.assertFalse((self.agent.alloc_dir(alloc) / "main/local/out").exists())


class Waiting(Reads, ServiceCase):
    def test_says_what_it_waits_for_and_the_remedy_works(self):
        self.api.register(service(task(READER, Templates=[live('{{ key "word" }}')])))
        reason = self.api.wait_for_reason('key "word"')
        self.assertEqual(reason["Code"], "template")
        self.assertIn('key "word"', self.api.wait_for_event("Template")["DisplayMessage"])
        (alloc,) = self.api.allocs()
        self.assertEqual((alloc["ClientStatus"], self.journal.story()), ("pending", []))
        for cli in (self.drover, self.nomad):
            self.assertIn("Missing", cli("alloc", "status", alloc["ID"]).text)
        self.drover(*shlex.split(reason["Remedy"])[1:])
        self.journal.wait_for("main VALUE")

    def test_remedy_works_when_the_variable_has_other_items(self):
        self.api.put_variable(other="kept")
        self.api.register(service(task(READER, Templates=[live('{{ key "word" }}')])))
        self.drover(*shlex.split(self.api.wait_for_reason('key "word"')["Remedy"])[1:])
        self.journal.wait_for("main VALUE")
        self.assertEqual(self.api.get("/v1/var/nomad/jobs/app")["Items"]["other"], "kept")

    def test_wait_outlives_the_agent_and_ends_with_a_stop(self):
        for name in ("app", "other"):
            waits = live(WORD.replace("app", name))
            self.api.register(service(task(READER, Templates=[waits]), name=name))
            self.api.wait_for_reason(f'variable "nomad/jobs/{name}"', name)
        self.agent.kill()
        self.agent.start()
        self.api.stop("other")
        self.api.wait_for_alloc("complete", "other")
        self.api.put_variable("nomad/jobs/other", word="late")
        self.api.put_variable(word="here")
        self.journal.process()
        self.assertEqual(self.words(), ["here"])


class Changes(Reads, ServiceCase):
    def setUp(self):
        super().setUp()
        self.api.put_variable(word="one")

    def test_restart_spends_no_attempt_and_brings_a_new_environment(self):
        self.start(live(f"WORD={WORD}", "restart", Envvars=True), script=f'note "$WORD"; {POLITE}')
        for nth, word in ((2, "two"), (3, "three")):
            self.api.put_variable(word=word)
            self.journal.process(nth=nth)
        self.assertEqual(self.words(), ["one", "two", "three"])
        self.assertIn("re-rendered", self.api.wait_for_event("Restart Signaled")["DisplayMessage"])

    def test_signal_comes_once_and_only_for_a_new_text(self):
        process = self.start(
            live(mode="signal", ChangeSignal="SIGHUP"),
            live(mode="signal", destination="local/twin", ChangeSignal="SIGHUP"),
            live('{{ keyOrDefault "other" "" }}', destination="local/other"))
        self.api.put_variable(word="one", other="changed")
        self.wait_for_text("changed", "other")
        for word in ("two", "three"):
            self.api.put_variable(word=word)
            self.journal.wait_for(f"main HUP-{word}")
        self.assertEqual(self.words(), ["one", "HUP-two", "HUP-three"])
        self.assertTrue(process.alive())

    def test_script_runs_in_the_task_and_may_fail_it(self):
        script = {
            "Command": "/bin/sh", "Timeout": 10 * SECOND, "FailOnError": True,
            "Args": ["-c", "cp local/out local/seen; ! grep bad local/out"]}
        process = self.start(live(mode="script", ChangeScript=script))
        self.api.put_variable(word="two")
        self.api.wait_for_event("Task hook message")
        self.assertEqual((self.text("seen"), process.alive()), ("two", True))
        self.api.put_variable(word="bad")
        alloc = self.api.wait_for_status(self.alloc, "failed")
        self.assertIn("${word}", events(alloc, kind="Task hook failed")[0]["DisplayMessage"])

    def test_scripts_run_one_at_a_time(self):
        body = "echo in >> local/seen; until [ -e local/go ]; do sleep 0.05; done"
        script = {
            "Command": "/bin/sh", "Timeout": 60 * SECOND,
            "Args": ["-c", f"{body}; echo out >> local/seen"]}
        self.start(live(mode="script", ChangeScript=script), template("-\n", "local/seen"))
        self.api.put_variable(word="two")
        self.wait_for_text("-\nin\n", "seen")
        self.api.put_variable(word="three")
        self.wait_for_text("three")
        self.api.run(batch(task("true", "probe"), name="probe"), "complete")
        (self.agent.alloc_dir(self.alloc) / "main/local/go").touch()
        self.wait_for_text("-\n" + "in\nout\n" * 2, "seen")

    def test_splay_spreads_the_replicas(self):
        spread = live(mode="signal", ChangeSignal="SIGHUP", Splay=2 * SECOND)
        self.api.register(service(task(READER, Templates=[spread]), Count=8))
        self.journal.wait_for("main start", 8)
        began = time.time()
        self.api.put_variable(word="two")
        last = self.journal.wait_for("main HUP-two", 8)
        self.assertGreater(last.time - self.journal.wait_for("main HUP-two").time, 0.2)
        self.assert_on_time(last.time - began, 0.2)

    def test_bad_value_or_purge_keeps_the_last_rendering_and_is_told(self):
        self.api.put_variable(word="1")
        process = self.start(live('{{ key "word" | parseInt }}', "restart"))
        self.api.put_variable(word="many")
        self.api.wait_for_reason("parseInt")
        self.drover("var", "purge", "nomad/jobs/app")
        self.api.wait_for_reason('key "word"')
        self.assertEqual((self.text(), process.alive()), ("1", True))
        self.api.put_variable(word="2")
        self.journal.wait_for("main 2")
        wait_until(lambda: not self.api.get("/v1/why/app")["Reasons"], "an end to the wait")


class Outages(Reads, ClusterCase):
    def setUp(self):
        super().setUp()
        self.agent = self.start_client()
        self.api.put_variable(word="one")

    @slow
    def test_last_rendering_serves_while_the_server_is_away(self):
        first = self.start(
            live(mode="restart"), live(f"WORD={WORD}", "restart", "secrets/env", Envvars=True),
            script=f'note "$(< local/out)-$WORD"; {POLITE}', RestartPolicy=restarts(2))
        self.server.kill()
        first.kill()
        second = self.journal.process(nth=2)
        # A new agent remembers no value, and has only the files.
        self.agent.kill()
        self.agent.spawn()
        second.kill()
        self.journal.process(nth=3)
        self.server.start()
        self.probe(self.agent)
        self.assertEqual(self.words(), ["one-one"] * 3)
        self.api.put_variable(word="two")
        self.journal.wait_for("main two-two")

    def test_agent_restart_disturbs_only_for_a_change_that_it_missed(self):
        self.start(live(mode="restart"))
        self.agent.kill()
        self.agent.start()
        self.probe(self.agent)
        self.agent.kill()
        self.api.put_variable(word="two")
        self.agent.start()
        self.journal.process(nth=2)
        self.assertEqual(self.words(), ["one", "two"])
