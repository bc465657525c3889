"""`drover why`: every wait has its reason, and its remedy works when pasted into a shell."""

import shlex
import time

from harness.case import ShowsFacts
from harness.cluster import ClusterCase
from harness.jobs import (
    SECOND, STUBBORN, batch, constraint, hook, job_file, reschedules, restarts, service, sized,
    task, unplaceable)
from harness.waiting import wait_until


class Why(ShowsFacts, ClusterCase):
    @property
    def cli(self):
        return self.drover

    def reasons(self, subject="app", **query):
        return self.api.get(f"/v1/why/{subject}", **query)["Reasons"]

    def wait_for(self, code, mention, subject="app", **query):
        def found():
            reasons = self.reasons(subject, **query)
            return [r for r in reasons if r["Code"] == code and mention in r["Message"]]

        return wait_until(found, lambda: f"{code} in {self.reasons(subject, **query)}")[0]

    def apply(self, reason):
        program, *arguments = shlex.split(reason["Remedy"])
        self.assertEqual(program, "drover")
        self.cli(*arguments)

    def test_what_runs_waits_for_nothing(self):
        self.start_client()
        alloc = self.api.run(service())
        for subject, kind in (("app", "job"), (alloc["ID"][:8], "allocation"), ("one", "node")):
            answer = self.cli("why", "-json", subject).json()
            self.assertEqual((answer["Kind"], answer["Reasons"]), (kind, []))
        self.assert_shows(["why", "app"], "running", "nothing")

    def test_no_capacity(self):
        self.start_client()
        self.api.put("/v1/namespace", {"Name": "team"})
        name = "it's;$(x)"
        self.api.register(service(sized(memory=400), name=name, Count=3) | {"Namespace": "team"})
        reason = self.wait_for("no-capacity", "200 MB short", name, namespace="team")
        self.assertAlmostEqual(reason["Since"] / SECOND, time.time(), delta=60)
        self.apply(reason)
        wait_until(lambda: not self.reasons(name, namespace="team"), "an end to the wait")

    def test_constraint_is_shown_unasked(self):
        self.start_client("one", 'node_class = "small"')
        self.api.register(service() | {"Constraints": [constraint("${node.class}", "=", "big")]})
        self.assertIn("small", self.wait_for("constraint", "${node.class} = big")["Message"])
        self.assert_shows(["job", "status", "app"], "constraint:", "Remedy")
        path = self.sandbox.write("app.hcl", job_file(job="update { max_parallel = 0 }"))
        self.assert_shows(["job", "run", path], "constraint:", "datacenter", code=2)

    def test_stop_names_its_limit_even_after_a_purge(self):
        self.start_client("one", 'max_kill_timeout = "5m"')
        alloc = self.api.run(service(task(STUBBORN, KillTimeout=540 * SECOND)))
        self.journal.process()
        self.api.stop(purge="true")
        reason = self.wait_for("stopping", "max_kill_timeout")
        self.assertAlmostEqual((reason["Until"] - reason["Since"]) / SECOND, 300, delta=1)
        self.assert_shows(["why", alloc["ID"]], "stopping", "from now")
        self.apply(reason)
        self.api.wait_for_status(alloc, "complete")

    def test_poststop_and_prestart_have_no_limit(self):
        self.start_client()
        tasks = task("true"), hook("gate go", "setup", "prestart"), hook("idle", "end", "poststop")
        self.api.register(batch(*tasks))
        self.assertEqual(self.wait_for("dependency", "setup")["Until"], 0)
        self.journal.open_gate("go")
        self.apply(self.wait_for("stopping", "poststop"))
        self.api.wait_for_job("dead")

    def test_back_offs(self):
        self.start_client()
        policies = {
            "RestartPolicy": restarts(1, delay=300),
            "ReschedulePolicy": reschedules(1) | {"Delay": 300 * SECOND}}
        self.api.register(batch(task("note start; exit 1"), **policies))
        self.apply(self.wait_for("back-off", "restart"))
        reason = self.wait_for("back-off", "rescheduled after 5m")
        self.assertEqual(reason["Until"] - reason["Since"], 300 * SECOND)
        self.apply(reason)
        self.journal.wait_for("main start", 3)

    def test_nodes(self):
        one = self.start_client()
        self.api.set_eligible("one", False)
        self.api.register(service())
        self.wait_for("ineligible", "", "one")
        self.apply(self.wait_for("no-capacity", "ineligible"))
        alloc = self.api.wait_for_alloc("running")
        one.power_off()
        self.api.stop()
        reason = self.wait_for("unreachable", "not connected")
        self.assertAlmostEqual(reason["Until"] / SECOND, time.time() + 15, delta=10)
        self.apply(reason)
        self.api.wait_for_status(alloc, "lost")

    def test_unknown_and_ambiguous_ids_get_candidates(self):
        for name in ("web", "web-blue", "web-green"):
            self.api.register(unplaceable(name))
        self.assertEqual(self.api.get("/v1/why/web")["ID"], "web")
        self.assertEqual(self.api.get("/v1/why/web-g")["ID"], "web-green")
        self.assert_shows(["why", "web-"], "web-blue", "web-green", code=1)
        self.assert_shows(["why", "wbe-blue"], 'Did you mean "web-blue"', code=1)
        self.assert_refused(self.api.request("GET", "/v1/why/absent"), "absent", 404)
