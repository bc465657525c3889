"""Periodic and parameterized jobs, through the API and both command lines."""

import base64

from harness.case import AgentCase, ShowsFacts
from harness.jobs import batch, job_file, task
from harness.waiting import wait_until

EACH_SECOND = {"Specs": ["* * * * * * *"]}
NEW_YEAR = {"Specs": ["@yearly"]}


class LaunchCase(AgentCase):
    def children(self):
        return self.api.job_ids(prefix="app/")

    def wait_for_children(self, count):
        wait_until(lambda: len(self.children()) >= count, f"{count} children")
        return self.children()

    def output_of(self, child):
        return self.api.logs(self.api.wait_for_alloc("complete", child))

    def submit(self, job):
        return self.api.request("PUT", "/v1/jobs", {"Job": job})


class Periodic(LaunchCase):
    def test_children_run_and_name_their_parent(self):
        self.api.register(batch(task("echo $NOMAD_JOB_PARENT_ID")) | {"Periodic": EACH_SECOND})
        first = self.wait_for_children(2)[0]
        self.assertRegex(first, r"^app/periodic-\d{10}$")
        self.assertEqual(self.output_of(first), "app\n")
        self.assertEqual(self.api.get(f"/v1/job/{first}")["ParentID"], "app")
        self.assertEqual(self.api.get("/v1/job/app")["Status"], "running")
        self.assertEqual(self.api.allocs(), [])

    def test_no_launch_runs_twice_across_a_crash(self):
        self.api.register(batch(task("note $NOMAD_JOB_ID")) | {"Periodic": EACH_SECOND})
        before = self.wait_for_children(2)
        self.agent.kill()
        self.agent.start()
        self.wait_for_children(len(before) + 3)
        self.api.stop()
        for child in self.children():
            self.api.wait_for_job("dead", child)
        self.assertEqual(sorted(self.journal.story()), [f"main {id}" for id in self.children()])

    def test_overlap_is_prohibited_and_explained(self):
        self.api.register(batch(task()) | {"Periodic": EACH_SECOND | {"ProhibitOverlap": True}})
        (first,) = self.wait_for_children(1)

        def next_launch():
            return self.api.get("/v1/why/app", kind="job")["Reasons"][0]["Until"]

        due = next_launch()
        wait_until(lambda: next_launch() > due + 10**9, "two skipped launches")
        self.assertEqual(self.children(), [first])
        self.assertIn(f"drover job stop {first}", self.drover("why", "app").text)
        self.api.stop(first)
        self.wait_for_children(2)

    def test_plan_gives_the_next_launch_in_the_jobs_zone(self):
        periodic = {"Spec": "0 12 1 7 * 2099", "TimeZone": "Asia/Tokyo"}
        plan = self.api.plan(batch(task()) | {"Periodic": periodic})
        self.assertEqual(plan["NextPeriodicLaunch"], "2099-07-01T03:00:00Z")

    def test_bad_schedules_are_refused(self):
        for periodic, mention in (({"Spec": "0 0 30 2 *"}, "never fires"),
                                  ({"Spec": "0 0 1 1 * 2020"}, "never fires again"),
                                  ({"Specs": ["@daily"] * 101}, "limit of 100"),
                                  (NEW_YEAR | {"TimeZone": "Mars/Olympus"}, "Mars/Olympus")):
            with self.subTest(mention):
                self.assert_refused(self.submit(batch(task()) | {"Periodic": periodic}), mention)
        self.assertEqual(self.api.job_ids(), [])


class Dispatch(LaunchCase):
    def define(self, script="true", **rules):
        main = task(script, DispatchPayload={"File": "in/data"})
        self.api.register(batch(main) | {"ParameterizedJob": rules, "Meta": {"size": "usual"}})

    def dispatch(self, payload=b"", query=None, **fields):
        body = {"Payload": base64.b64encode(payload).decode()} | fields
        return self.api.request("PUT", "/v1/job/app/dispatch", body, **(query or {}))

    def test_payload_arrives_byte_for_byte(self):
        payload = b"\xef\xbb\xbf\r\n" + bytes(range(256))
        self.define("base64 -w0 local/in/data")
        child = self.dispatch(payload).json()["DispatchedJobID"]
        self.assertEqual(base64.b64decode(self.output_of(child)), payload)

    def test_meta_is_laid_over_the_jobs(self):
        self.define('echo "$NOMAD_META_a|$NOMAD_META_size|${NOMAD_META_b-unset}"',
                    MetaRequired=["a"], MetaOptional=["size", "b"])
        child = self.dispatch(Meta={"a": "$(x) 'y'"}).json()["DispatchedJobID"]
        self.assertEqual(self.output_of(child), "$(x) 'y'|usual|\n")

    def test_token_gives_the_same_child_after_a_crash(self):
        self.define()
        first = self.dispatch(query={"idempotency_token": "a"}).json()["DispatchedJobID"]
        self.agent.kill()
        self.agent.start()
        again = self.dispatch(query={"idempotency_token": "a"}).json()
        self.assertEqual((again["DispatchedJobID"], again["EvalID"]), (first, ""))
        self.dispatch(query={"idempotency_token": "b"})
        self.assertEqual(len(self.children()), 2)

    def test_bad_requests_are_refused(self):
        self.define(Payload="required", MetaRequired=["a"])
        good = {"payload": b"x", "Meta": {"a": "1"}}
        for change, mention in (({"payload": b""}, "required"),
                                ({"payload": bytes(16385)}, "16385 > 16384"),
                                ({"Payload": "?"}, "base64"),
                                ({"Meta": {}}, 'required meta key "a"'),
                                ({"Meta": {"a": "1", "b": "2"}}, 'key "b"'),
                                ({"Meta": {"a": "\0"}}, "null"),
                                ({"Priority": 101}, "priority"),
                                ({"IdPrefixTemplate": "a b"}, "spaces")):
            with self.subTest(mention):
                self.assert_refused(self.dispatch(**good | change), mention, 400)
        self.api.stop()
        self.assert_refused(self.dispatch(**good), "stopped", 400)
        self.assertEqual(self.children(), [])

    def test_periodic_child_launches_with_its_payload(self):
        main = task("cat local/data", DispatchPayload={"File": "data"})
        self.api.register(batch(main) | {"ParameterizedJob": {}, "Periodic": EACH_SECOND})
        child = self.dispatch(b"text").json()["DispatchedJobID"]
        grandchild = self.wait_for_children(2)[1]
        self.assertTrue(grandchild.startswith(f"{child}/periodic-"), grandchild)
        self.assertEqual(self.output_of(grandchild), "text")

    def test_summary_wakes_for_a_child(self):
        self.define()
        before = self.api.request("GET", "/v1/job/app/summary").index
        self.dispatch()
        after = self.api.request("GET", "/v1/job/app/summary", index=before)
        self.assertGreater(after.index, before)
        self.assertEqual(sum(after.json()["Children"].values()), 1)

    def test_payload_stays_in_local(self):
        job = batch(task(DispatchPayload={"File": "../../other/secrets/key"}))
        self.assert_refused(self.submit(job), "escapes local/", 400)

    def test_submitter_cannot_claim_a_parent(self):
        self.api.register(batch(task()) | {"ParentID": "other", "Dispatched": True})
        stored = self.api.get("/v1/job/app")
        self.assertEqual((stored["ParentID"], stored["Dispatched"]), ("", False))


class WalkThrough(ShowsFacts):
    def write(self, block, **parts):
        sleeper = 'command = "/bin/sleep"\nargs = ["600"]'
        text = job_file(job='type = "batch"\n' + block, config=sleeper, **parts)
        self.sandbox.write("job.hcl", text.replace("nowhere", "dc1"))

    def test_periodic(self):
        self.write('periodic {\ncrons = ["@yearly"]\ntime_zone = "Europe/Oslo"\n}')
        self.assert_shows(("job", "plan", "job.hcl"), "launch", code=1)
        self.assert_shows(("job", "run", "job.hcl"), "successful", "next launch")
        self.assert_shows(("job", "periodic", "force", "app"), "app/periodic-")
        (child,) = self.children()
        self.assert_shows(("job", "status", "app"), child)
        self.assert_shows(("job", "status", child), "running")
        self.cli("job", "stop", "app")
        self.assertEqual(self.api.get("/v1/job/app")["Status"], "dead")

    def test_parameterized(self):
        self.write('parameterized { meta_required = ["who"] }',
                   task='dispatch_payload { file = "in" }')
        self.assert_shows(("job", "run", "job.hcl"), "successful")
        self.assert_shows(("job", "dispatch", "app"), "who", code=1)
        for _ in range(2):
            self.cli("job", "dispatch", "-meta", "who=me", "-idempotency-token", "a",
                     "-id-prefix-template", "mine", "-priority", "70", "app", "-", stdin="text")
        (child,) = self.children()
        self.assertRegex(child, r"^app/dispatch-mine-\d{10}-[0-9a-f]{8}$")
        self.assertEqual(self.api.get(f"/v1/job/{child}")["Priority"], 70)
        alloc = self.api.wait_for_alloc("running", child)
        self.assertEqual((self.agent.alloc_dir(alloc) / "main/local/in").read_text(), "text")
        self.assert_shows(("job", "status", "app"), child, "who")
        self.assertEqual(self.api.get("/v1/job/app/summary")["Children"]["Running"], 1)


class WithDrover(WalkThrough, LaunchCase):
    cli = LaunchCase.drover


class WithNomad(WalkThrough, LaunchCase):
    cli = LaunchCase.nomad
