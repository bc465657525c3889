"""Job versions, plans, updates and reverts."""

from harness.case import AgentCase
from harness.jobs import LINGERING, service, task, unplaceable
from harness.waiting import wait_until


def release(name, **group_fields):
    return service(task(f"note $RELEASE; {LINGERING}", Env={"RELEASE": name}), **group_fields)


def changes(diff):
    fields = [field for field in diff["Fields"] if field["Type"] != "None"]
    return [(field["Type"], field["Name"], field["Old"], field["New"]) for field in fields]


class Versions(AgentCase):
    def versions(self):
        return [job["Version"] for job in self.api.get("/v1/job/app/versions")["Versions"]]

    def test_same_job_again_changes_nothing(self):
        alloc = self.api.run(release("one"))
        self.api.wait_for_eval(self.api.register(release("one")))
        self.assertEqual(self.versions(), [0])
        self.assertEqual(
            [(a["ID"], a["DesiredStatus"]) for a in self.api.allocs()], [(alloc["ID"], "run")])

    def test_history_is_newest_first_with_diffs(self):
        for name in ("one", "two", "three"):
            self.api.register(unplaceable() | {"Meta": {"release": name}})
        self.assertEqual(self.versions(), [2, 1, 0])
        newest, _ = self.api.get("/v1/job/app/versions", diffs="true")["Diffs"]
        self.assertEqual(changes(newest), [("Edited", "Meta[release]", "two", "three")])

    def test_revert_makes_a_new_version_and_runs_it(self):
        for nth, name in enumerate(("one", "two"), 1):
            self.api.register(release(name))
            self.journal.process(nth=nth)
        self.api.put("/v1/job/app/revert", {"JobID": "app", "JobVersion": 0})
        self.journal.wait_for("main one", 2)
        self.assertEqual(self.versions(), [2, 1, 0])

    def test_revert_to_an_unknown_version_is_refused(self):
        self.api.register(unplaceable())
        body = {"JobID": "app", "JobVersion": 9}
        self.assert_refused(self.api.request("PUT", "/v1/job/app/revert", body))
        self.assertEqual(self.versions(), [0])

    def test_stale_check_index_is_refused(self):
        index = self.api.register(unplaceable())["JobModifyIndex"]
        body = {"EnforceIndex": True, "JobModifyIndex": index}
        self.api.put("/v1/jobs", body | {"Job": unplaceable() | {"Priority": 60}})
        reply = self.api.request("PUT", "/v1/jobs", body | {"Job": unplaceable()})
        self.assert_refused(reply, "Enforcing job modify index")
        self.assertEqual(self.versions(), [1, 0])

    def test_plan_shows_the_change_and_makes_none(self):
        self.api.run(release("one"))
        plan = self.api.put("/v1/job/app/plan", {"Job": release("two", Count=2), "Diff": True})
        updates = plan["Annotations"]["DesiredTGUpdates"]["group"]
        self.assertEqual((updates["Place"], updates["DestructiveUpdate"]), (1, 1))
        (changed,) = plan["Diff"]["TaskGroups"][0]["Tasks"]
        self.assertIn("forces create/destroy update", changed["Annotations"])
        self.assertEqual(changes(changed), [("Edited", "Env[RELEASE]", "one", "two")])
        self.assertEqual(self.versions(), [0])
        self.assertEqual([alloc["DesiredStatus"] for alloc in self.api.allocs()], ["run"])


class Updates(AgentCase):
    def test_successor_starts_after_its_predecessor_exits(self):
        def numbered(version):
            script = LINGERING.replace("note ", f"note {version}-$NOMAD_ALLOC_INDEX-")
            return service(task(script), Count=2)

        self.api.register(numbered("old"))
        for index in range(2):
            self.journal.wait_for(f"main old-{index}-start")
        self.api.register(numbered("new"))
        for index in range(2):
            self.journal.wait_for(f"main new-{index}-start")
            self.assert_order(f"main old-{index}-exit", f"main new-{index}-start")
        self.api.wait_for_allocs("complete", 2)
        successors = self.api.wait_for_allocs("running", 2)
        self.assertEqual([alloc["Job"]["Version"] for alloc in successors], [1, 1])

    def test_count_changes_spare_the_rest(self):
        first = self.api.run(release("one"))
        process = self.journal.process()
        self.api.register(release("one", Count=3))
        self.journal.process(nth=3)
        self.api.register(release("one"))
        self.api.wait_for_allocs("complete", 2)
        self.assertEqual(self.api.wait_for_alloc("running")["ID"], first["ID"])
        self.assertTrue(process.alive())

    def test_new_version_replaces_a_failed_allocation(self):
        self.api.run(service(task("exit 1")), "failed")
        self.api.run(release("fixed"))

    def test_stopped_job_can_be_run_again(self):
        self.api.run(service())
        self.journal.process()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.api.run(service())
        self.assertFalse(self.api.get("/v1/job/app")["Stop"])

    def test_gc_takes_only_dead_jobs(self):
        self.api.run(service(name="living"))
        alloc = self.api.run(service())
        self.journal.process(nth=2)
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.api.put("/v1/system/gc")
        wait_until(lambda: self.api.job_ids() == ["living"], "the dead job to go")
        wait_until(lambda: not self.agent.alloc_dir(alloc).exists(), "its folder to go")
        self.api.wait_for_alloc("running", "living")
