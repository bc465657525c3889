"""During the hold after a restore, readers see what runs, and nothing comes back unasked."""

import time
from contextlib import closing

from harness.acl import AclCase
from harness.case import slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, ClusterCase
from harness.jobs import batch, group, service, task, template
from harness.services import LOCAL, Serves, http_check, offer
from harness.stream import EventStream
from harness.waiting import outlast, wait_until
from harness.web import reply

PORTS = '{{ range service "web" }}{{ .Port }}{{ end }}'
WORD = '{{ with nomadVar "nomad/jobs/reader" }}{{ .word }}{{ end }}'


class Restores:
    settings = IMPATIENT

    def tearDown(self):
        """The clean-up can stop nothing in a cluster that a failure has left held."""
        self.api.request("PUT", "/v1/operator/snapshot/confirm", {})

    def snapshot(self, *words):
        return self.drover("operator", "snapshot", *words).text

    def save(self):
        self.snapshot("save", "backup.snap")

    def restore(self):
        """Returns once every node has reported."""
        self.snapshot("restore", "backup.snap")

    def hold(self):
        return self.api.get("/v1/operator/snapshot/status")

    def assert_hold_lasts(self):
        """Past the time at which a harmless one would have ended."""
        outlast(DOWN_SECONDS + 1)
        self.assertTrue(self.hold()["Held"])

    def assert_listed(self, key, title, name):
        """It is alone in that list of the JSON, and stands under that title of the text."""
        (entry,) = self.hold()[key]
        self.assertIn(name, entry["Name"])
        self.assertIn(name, self.snapshot("status").partition(title)[2])

    def assert_would_start(self, name):
        self.assert_listed("Starts", "Going on would start", name)


class Readers(Restores, Serves, ClusterCase):
    def setUp(self):
        super().setUp()
        self.web = self.start_web()
        self.web.serve("/health", b"fine")
        self.one = self.start_client(client=LOCAL)

    def tearDown(self):
        super().tearDown()
        self.probe(self.one)  # By then it has been told to stop the work that the state lacks.

    def serve_on(self, port):
        """Each port makes a version of the job that replaces the last."""
        listed = offer(http_check(self.web), PortLabel=str(port))
        self.api.register(service(task(Env={"PORT": str(port)}), Services=[listed]))
        self.wait_for_ports(port)
        return self.api.wait_for_alloc("running")

    def ports(self, name="web"):
        return [instance["Port"] for instance in self.api.instances(name)]

    def wait_for_ports(self, *ports, name="web"):
        wait_until(lambda: self.ports(name) == list(ports), lambda: f"{ports}: {self.ports(name)}")

    def hold_with_newer_work(self):
        self.api.run(service(task(name="newer"), name="newer", Services=[offer(name="newer")]))
        self.api.wait_for_instances(1, "newer")
        self.restore()

    def test_catalog_lists_what_the_nodes_report(self):
        self.serve_on(81)
        self.save()
        live = self.serve_on(82)
        self.hold_with_newer_work()
        self.assertEqual(self.ports(), [82])
        (instance,) = self.api.instances()
        self.assertEqual(
            (instance["AllocID"], instance["JobID"], instance["NodeID"]),
            (live["ID"], "app", self.one.node_id))
        self.assertEqual(self.api.instances("newer")[0]["JobID"], "newer")
        (namespace,) = self.api.get("/v1/services")
        self.assertEqual([each["ServiceName"] for each in namespace["Services"]], ["newer", "web"])

        self.server.kill()
        self.server.start()
        self.wait_for_ports(82)
        self.assertTrue(self.hold()["Held"])
        self.snapshot("confirm")
        self.wait_for_ports(81)
        self.wait_for_ports(name="newer")

    def test_watchers_of_the_catalog_hear_of_changes(self):
        self.save()
        self.serve_on(82)
        self.restore()
        self.assertEqual(self.ports(), [82])
        index = self.api.request("GET", "/v1/service/web").index
        stream = self.enterContext(closing(EventStream(self.api, topic="Service")))
        self.web.serve("/health", reply(500))
        self.wait_for_ports()
        self.assertGreater(self.api.request("GET", "/v1/service/web", index=index).index, index)
        stream.read_until("Service", Type="ServiceDeregistration")
        self.assertTrue(self.hold()["Held"])
        self.snapshot("confirm")

    def test_allocations_that_have_ended_or_gone_show_so(self):
        gone = self.api.run(service(task(name="gone"), name="gone", Services=[offer()]))
        done = self.api.run(batch(task("note start; gate done", "done"), name="done"))
        late = self.api.run(batch(task("gate late; exit 3", "late"), name="late"))
        self.api.wait_for_instances(1)
        self.save()
        self.drover("job", "stop", "gone")
        self.drover("system", "gc")
        wait_until(lambda: not self.one.alloc_dir(gone).exists(), "the node to forget it")
        self.journal.open_gate("done")
        self.api.wait_for_status(done, "complete")
        self.hold_with_newer_work()
        self.assertEqual(self.api.alloc(done)["ClientStatus"], "complete")
        self.assertNotIn(self.api.alloc(gone)["ClientStatus"], ("pending", "running"))
        self.assertEqual(self.ports(), [])
        self.journal.open_gate("late")
        self.assert_exit_code(self.api.wait_for_status(late, "failed"), 3, "late")
        self.assert_would_start("gone")

        self.snapshot("confirm")
        self.journal.process("gone", 2)
        self.probe(self.one)
        self.assertEqual(len(self.journal.notes("done start")), 1)

    def test_templates_get_the_live_catalog_and_no_older_variable(self):
        self.api.put_variable("nomad/jobs/reader", word="old")
        self.serve_on(81)
        follows = template(f"{WORD}:{PORTS}", ChangeMode="noop", Splay=0)
        reader = self.api.run(service(task(name="reader", Templates=[follows]), name="reader"))
        file = self.one.alloc_dir(reader) / "reader/local/out"

        def wait_for_text(text):
            wait_until(lambda: file.read_text() == text, lambda: f"{text}: {file.read_text()}")

        self.save()
        self.api.put_variable("nomad/jobs/reader", word="new")
        self.serve_on(82)
        wait_for_text("new:82")
        self.restore()
        for answer, text in (reply(500), "new:"), (b"fine", "new:82"):
            self.web.serve("/health", answer)
            wait_for_text(text)
        self.snapshot("confirm")
        wait_for_text("old:81")


class Disks(Restores, ClusterCase):
    def test_replacement_gets_the_disk_of_the_newer_work(self):
        def run(word, name):
            script = f"cat ../alloc/data/kept; echo {word} >> ../alloc/data/kept; echo end; idle"
            self.api.register(service(task(script, name), EphemeralDisk={"Sticky": True}))
            return output_of(name)

        def output_of(name):
            def is_new(alloc):
                return alloc["ID"] not in seen and alloc["ClientStatus"] == "running"

            (alloc,) = wait_until(lambda: list(filter(is_new, self.api.allocs())), "a new one")
            seen.add(alloc["ID"])
            wait_until(lambda: "end" in self.api.logs(alloc, task=name), "its output")
            return self.api.logs(alloc, task=name).split()

        seen = set()
        self.start_client()
        run("first", "main")
        self.save()
        self.assertEqual(run("second", "renamed"), ["first", "end"])
        self.restore()
        self.snapshot("confirm")
        self.assertEqual(output_of("main"), ["first", "second", "end"])
        for alloc in self.api.allocs():
            self.drover("alloc", "status", alloc["ID"])
            self.drover("why", alloc["ID"])

    def test_first_deployment_is_not_said_to_stop_anything(self):
        self.start_client()
        hour = 3600 * 10**9
        slow_to_prove = {"MaxParallel": 1, "MinHealthyTime": hour, "HealthyDeadline": 2 * hour,
                         "ProgressDeadline": 3 * hour}
        self.api.run(service(task()) | {"TaskGroups": [group(task(), Update=slow_to_prove)]})
        self.save()
        self.restore()
        wait_until(lambda: not self.hold()["Held"], "the hold to end by itself")


class Starts(Restores, ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    @slow
    def test_purged_job_runs_again_only_when_confirmed(self):
        self.api.run(service())
        self.journal.process()
        self.save()
        self.drover("job", "stop", "-purge", "app")
        self.restore()
        self.assert_hold_lasts()
        self.assertEqual(self.journal.story(), ["main start", "main exit"])
        self.assertEqual(self.hold()["Stops"], [])
        self.assert_would_start("app")
        self.snapshot("confirm")
        self.journal.process(nth=2)

    @slow
    def test_periodic_job_that_was_stopped_or_purged_launches_only_when_confirmed(self):
        for name in "stopped", "purged", "kept":
            self.api.register(batch(name=name) | {"Periodic": {"Specs": ["0 0 1 1 * 2099"]}})
        self.save()
        self.api.stop("stopped")
        self.api.stop("purged", purge="true")
        self.restore()
        self.assert_hold_lasts()
        self.assertCountEqual(
            [start["Name"] for start in self.hold()["Starts"]], ["stopped", "purged"])
        self.snapshot("confirm")

    @slow
    def test_periodic_job_does_not_launch_for_a_time_before_the_restore(self):
        soon = time.strftime("%S %M %H %d %m * %Y", time.gmtime(time.time() + 4))
        schedule = {"Specs": [soon, "0 0 1 1 * 2099"]}
        self.api.register(batch(task("note start")) | {"Periodic": schedule})
        self.save()
        (child,) = wait_until(lambda: self.api.job_ids(prefix="app/"), "a launch")
        self.api.wait_for_alloc("complete", child)
        self.restore()
        wait_until(lambda: not self.hold()["Held"], self.hold)
        self.probe(self.one)
        for child in self.api.job_ids(prefix="app/"):
            self.api.wait_for_job("dead", child)
        self.assertEqual(self.journal.story(), ["main start"])


class Tokens(Restores, AclCase):
    @slow
    def test_deleted_token_comes_back_only_when_confirmed(self):
        rules = 'namespace "default" { policy = "read" }'
        kept, revoked = (self.token(rules, Name=name) for name in ("kept", "revoked"))

        def read_with(token):
            return self.api.using(token["SecretID"]).request("GET", "/v1/jobs")

        self.save()
        self.api.request("DELETE", f"/v1/acl/token/{revoked['AccessorID']}").json()
        self.restore()
        self.assert_refused(read_with(revoked), status=403)
        self.assertEqual(read_with(kept).status, 200)

        self.restore()  # A second restore and a restart both remember the deletion.
        self.server.kill()
        self.server.start()
        self.assert_hold_lasts()
        self.assert_refused(read_with(revoked), status=403)
        self.assert_listed("Tokens", "Tokens that would come back", "revoked")
        self.assertNotIn(revoked["SecretID"], str(self.hold()))
        self.snapshot("confirm")
        self.assertEqual(read_with(revoked).status, 200)
