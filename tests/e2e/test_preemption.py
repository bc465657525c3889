"""Urgent work takes the room of less urgent work, once that has left it."""

from harness.cluster import ClusterCase
from harness.jobs import (
    GATED, LINGERING, POLITE, SECOND, batch, on, service, sized, sysbatch, system, task)


def job(name, priority, memory=600, kind=service, script=POLITE, **group_fields):
    main = sized(name, script, memory=memory, KillTimeout=30 * SECOND)
    return kind(main, name=name, **group_fields) | {"Priority": priority}


class Handover(ClusterCase):
    def setUp(self):
        super().setUp()
        self.api.allow_preemption()
        self.one = self.start_client()

    def test_newcomer_starts_after_its_victims_exit(self):
        victim = self.api.run(job("low", 10, script=GATED))
        self.journal.process("low")
        self.api.register(job("high", 90))
        self.journal.wait_for("low INT")
        self.probe(self.one)
        newcomer, victim = self.api.wait_for_alloc("pending", "high"), self.api.alloc(victim)
        self.assertEqual(
            (victim["DesiredStatus"], victim["ClientStatus"], victim["Stop"]["Cause"]),
            ("evict", "running", "preemption"))
        self.assertEqual(victim["PreemptedByAllocation"], newcomer["ID"])
        self.assertEqual(newcomer["PreemptedAllocations"], [victim["ID"]])
        self.assertIn(newcomer["ID"][:8], self.drover("alloc", "status", victim["ID"]).text)

        for agent in (self.server, self.one):
            agent.kill()
            agent.start()
        self.probe(self.one)
        self.journal.open_gate("exit")
        self.journal.process("high")
        self.assertEqual(self.journal.story(), ["low start", "low INT", "low exit", "high start"])
        self.assertEqual(self.api.wait_for_status(victim, "complete")["Outcome"], "interrupted")
        self.api.wait_for_job("pending", "low")
        self.api.stop("high")
        self.journal.process("low", nth=2)

    def test_static_port_passes_after_the_exit(self):
        networks = [{"ReservedPorts": [{"Label": "web", "Value": self.sandbox.reserve_port()}]}]
        bystander = self.api.run(job("lowest", 5, memory=100))
        self.api.run(job("low", 10, memory=100, script=LINGERING, Networks=networks))
        self.journal.process("low")
        self.api.register(job("high", 90, memory=100, Networks=networks))
        self.journal.process("high")
        self.assert_order("low exit", "high start")
        self.assert_undisturbed(bystander, self.journal.process("lowest"))

    def test_preempted_batch_work_runs_again_though_it_exited_with_zero(self):
        self.api.run(job("low", 10, kind=batch))
        self.journal.process("low")
        self.api.run(job("high", 90, kind=batch, script="true"), "complete")
        self.journal.process("low", nth=2)
        first, _ = self.api.allocs("low")
        self.assert_exit_code(first, 0, "low")

    def test_victim_moves_to_another_node_after_its_exit(self):
        self.api.run(job("low", 10, script=LINGERING))
        self.journal.process("low")
        self.start_client("two")
        self.api.register(job("high", 90) | on("one"))
        self.assertEqual(self.journal.wait_for("low start", 2).node, "two")
        words = [note.word for note in self.journal.notes() if note.task == "low"]
        self.assertEqual(words, ["start", "INT", "exit", "start"])

    def test_room_being_vacated_is_not_given_twice(self):
        self.api.run(job("low", 10, script=GATED))
        self.journal.process("low")
        self.api.register(job("high", 90))
        self.journal.wait_for("low INT")
        self.api.placement_failure(job("rival", 85))
        self.journal.open_gate("exit")
        self.journal.process("high")
        self.probe(self.one)
        self.assertEqual(self.api.allocs("rival"), [])

    def test_work_already_stopping_spares_a_victim(self):
        self.api.run(job("leaving", 50, memory=500, script=GATED))
        spared = self.api.run(job("low", 10, memory=400))
        self.journal.process("leaving")
        self.api.stop("leaving")
        self.api.wait_for_eval(self.api.register(job("high", 90, memory=500)))
        self.journal.open_gate("exit")
        self.journal.process("high")
        self.assert_undisturbed(spared, self.journal.process("low"))
        self.assert_order("leaving exit", "high start")


class Victims(ClusterCase):
    def fill(self, *jobs, nodes=1):
        self.start_fleet(nodes, memory=1000)
        for each in jobs:
            self.api.run(each)

    def evicted(self):
        allocs = self.api.get("/v1/allocations")
        return sorted(alloc["JobID"] for alloc in allocs if alloc["DesiredStatus"] == "evict")

    def test_only_system_jobs_preempt_by_default(self):
        self.fill(job("low", 10))
        for kind in (service, batch, sysbatch):
            self.api.placement_failure(job(kind.__name__, 80, kind=kind))
        self.assertEqual(self.evicted(), [])
        self.api.run(job("system", 90, kind=system))
        self.assertEqual(self.evicted(), ["low"])

    def test_each_type_has_its_switch_which_frees_waiting_work(self):
        self.fill(job("low", 10))
        for kind, key in ((service, "Service"), (batch, "Batch"), (sysbatch, "SysBatch")):
            self.api.placement_failure(job(key, 90, kind=kind))
            self.api.configure_scheduler(PreemptionConfig={f"{key}SchedulerEnabled": True})
            self.api.wait_for_alloc("running", key)
            self.api.stop(key)
            self.api.wait_for_alloc("running", "low")
        self.api.placement_failure(job("system", 90, kind=system))

    def test_ten_points_are_needed(self):
        self.api.allow_preemption()
        self.fill(job("low", 50))
        self.api.placement_failure(job("close", 59))
        self.api.run(job("enough", 60))

    def test_lowest_go_first_and_no_more_than_needed(self):
        self.api.allow_preemption()
        self.fill(*(job(f"p{priority}", priority, 250) for priority in (30, 10, 40, 20)))
        self.api.run(job("high", 90, 500))
        self.assertEqual(self.evicted(), ["p10", "p20"])

    def test_victim_that_proves_unnecessary_is_spared(self):
        self.api.allow_preemption()
        self.fill(job("small", 10, 100), job("large", 20, 900))
        self.api.run(job("high", 90, 800))
        self.assertEqual(self.evicted(), ["large"])

    def test_nobody_is_evicted_in_vain(self):
        self.api.allow_preemption()
        self.fill(job("low", 10, 400), job("peer", 90, 600))
        self.api.placement_failure(job("high", 90, 500))
        self.assertEqual(self.evicted(), [])

    def test_free_room_comes_before_eviction_and_a_low_victim_before_a_high_one(self):
        self.api.allow_preemption()
        self.fill(job("middle", 50), job("low", 10), nodes=3)
        self.api.run(job("first", 90))
        self.assertEqual(self.evicted(), [])
        self.api.run(job("second", 90))
        self.assertEqual(self.evicted(), ["low"])

    def test_plan_names_the_victims_and_evicts_none(self):
        self.api.allow_preemption()
        self.fill(service(task(Resources={"MemoryMB": 600})) | {"Priority": 10})
        notes = self.api.plan(job("high", 90))["Annotations"]
        self.assertEqual([a["ID"] for a in notes["PreemptedAllocs"]], [self.api.allocs()[0]["ID"]])
        self.assertEqual(notes["DesiredTGUpdates"]["group"]["Preemptions"], 1)
        self.assertEqual(self.evicted(), [])
