"""Nodes that go down, are purged and return."""

import time

from harness.case import slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, TTL_SECONDS, ClusterCase
from harness.jobs import (
    GATED, POLITE, SECOND, batch, constraint, on, restarts, service, sized, task)
from harness.waiting import wait_for_exit, wait_until


class Down(ClusterCase):
    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    def test_work_moves_after_the_heartbeat_deadline(self):
        old = self.api.run(service())
        self.journal.process()
        self.start_client("two")
        silent_since = time.time()
        self.one.power_off()
        note = self.journal.wait_for("main start", 2)
        last_beat = silent_since - TTL_SECONDS / 2 - 0.5  # At the earliest.
        self.assert_on_time(note.time - last_beat, DOWN_SECONDS)
        self.assertEqual((note.node, self.api.nodes()["one"]["Status"]), ("two", "down"))

        lost, new = self.api.alloc(old), self.api.wait_for_alloc("running")
        self.assertEqual(
            (lost["DesiredStatus"], lost["ClientStatus"], lost["Outcome"]),
            ("stop", "lost", "lost"))
        self.assertEqual((new["Name"], new["PreviousAllocation"]), (old["Name"], old["ID"]))
        self.assertEqual(self.api.summary(), {"Running": 1, "Lost": 1})

    def test_lost_batch_work_runs_again_and_finished_work_does_not(self):
        script = "note start-$NOMAD_ALLOC_INDEX; [ $NOMAD_ALLOC_INDEX = 0 ] || gate finish"
        self.api.register(batch(task(script), Count=2))
        self.api.wait_for_alloc("complete")
        self.journal.wait_for("main start-1")
        self.start_client("two")
        self.one.power_off()
        self.journal.open_gate("finish")
        self.api.wait_for_allocs("complete", 2)
        self.api.wait_for_job("dead")
        self.assertCountEqual(self.journal.story(), ["main start-0", *["main start-1"] * 2])

    @slow
    def test_stopping_allocation_is_unknown_until_its_deadline(self):
        old = self.api.run(service(task(GATED, KillTimeout=8 * SECOND)))
        self.journal.process()
        self.api.stop()
        self.journal.wait_for("main INT")
        self.one.power_off()
        deadline = self.api.wait_for_status(old, "unknown")["Stop"]["Deadline"]
        self.assertEqual(self.api.summary(), {"Unknown": 1})
        self.assertNotEqual(self.api.get("/v1/job/app")["Status"], "dead")
        self.server.kill()
        self.server.start()
        self.assertEqual(self.api.wait_for_status(old, "lost")["Stop"]["Deadline"], deadline)
        self.assert_on_time(time.time(), deadline / SECOND)
        self.api.wait_for_job("dead")

    def test_unknown_allocation_ends_normally_if_its_node_is_back_in_time(self):
        old = self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        self.one.freeze()
        self.api.stop()
        self.api.wait_for_status(old, "unknown")
        self.one.thaw()
        self.api.wait_for_status(old, "running")
        self.journal.open_gate("exit")
        self.assert_exit_code(self.api.wait_for_status(old, "complete"), 7)

    def test_work_that_never_reached_the_node_is_not_started_at_its_return(self):
        self.one.terminate()
        self.api.register(service())
        unstarted = self.api.wait_for_alloc("pending")
        self.start_client("two")
        self.api.wait_for_status(unstarted, "lost")
        self.journal.process()
        self.one.start()
        self.probe(self.one)
        self.assertEqual([note.node for note in self.journal.notes()], ["two"])

    def test_returning_node_stops_what_was_replaced(self):
        old = self.api.run(service())
        process = self.journal.process()
        self.start_client("two")
        self.one.freeze()
        successor = self.journal.process(nth=2)
        self.api.wait_for_status(old, "lost")
        new = self.api.wait_for_alloc("running")
        self.one.thaw()
        self.assertEqual(self.journal.wait_for("main exit").pid, process.pid)
        self.probe(self.one)
        self.assertEqual(self.api.alloc(old)["ClientStatus"], "lost")
        self.assert_undisturbed(new, successor)

    def test_rebooted_node_revives_nothing(self):
        old = self.api.run(service(RestartPolicy=restarts(5, delay=0)))
        self.journal.process()
        self.start_client("two")
        self.one.power_off()
        self.journal.process(nth=2)
        self.one.start()
        self.probe(self.one)
        self.assertEqual([note.node for note in self.journal.notes()], ["one", "two"])
        self.assertEqual(self.api.alloc(old)["ClientStatus"], "lost")

    def test_only_node_starts_the_replacement_after_the_lost_one_exits(self):
        self.start_bystander()
        old = self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        self.one.kill()
        self.api.wait_for_status(old, "lost")
        self.one.start()
        self.journal.wait_for("main INT")
        self.probe(self.one)
        self.journal.open_gate("exit")
        self.journal.process(nth=2)
        self.assertEqual(
            self.journal.story(), ["main start", "main INT", "main exit", "main start"])

    def test_room_of_a_lost_allocation_is_free_only_at_its_exit(self):
        self.start_bystander()
        holder = sized("holder", GATED, memory=600, KillTimeout=30 * SECOND)
        old = self.api.run(service(holder, name="holder"))
        self.journal.process("holder")
        self.one.freeze()
        self.api.wait_for_status(old, "lost")
        self.api.stop("holder")
        self.api.placement_failure(service(sized(memory=600)))
        self.one.thaw()
        self.journal.wait_for("holder INT")
        self.probe(self.one)
        self.journal.open_gate("exit")
        self.journal.process()
        self.assert_order("holder exit", "main start")

    def test_down_node_is_named_in_a_placement_failure(self):
        self.one.terminate()
        self.api.wait_for_node("one", "down")
        (node,) = self.api.placement_failure(service())["Nodes"]
        self.assertEqual(node["NodeID"], self.one.node_id)
        self.assertIn("down", node["Reason"])
        self.one.start()
        self.api.wait_for_alloc("running")


class PreemptedOnADeadNode(ClusterCase):
    """way-out: an evicted allocation whose node never answers still comes to an end."""

    settings = IMPATIENT

    def lose_the_victim(self):
        self.api.allow_preemption()
        one = self.start_client("one", 'node_class = "big"')
        wish = {"Constraints": [constraint("${node.class}", "=", "big")]}
        main = sized(memory=600, KillTimeout=2 * SECOND)
        victim = self.api.run(service(main) | wish | {"Priority": 10})
        self.journal.process()
        one.freeze()
        urgent = service(sized("urgent", memory=600), name="urgent") | wish | {"Priority": 90}
        self.api.wait_for_eval(self.api.register(urgent))
        self.assertEqual(self.api.alloc(victim)["DesiredStatus"], "evict")
        one.power_off()

        lost = self.api.wait_for_status(victim, "lost")
        self.assertEqual((lost["DesiredStatus"], lost["Stop"]["Cause"]), ("stop", "preemption"))
        self.api.wait_for_job("pending")
        self.assertEqual(self.api.summary(), {"Queued": 1, "Lost": 1})
        self.assertEqual(self.journal.story(), ["main start"])
        return victim

    def assert_collected(self, victim):
        self.drover("job", "stop", "app")
        self.api.wait_for_job("dead")
        self.drover("system", "gc")
        wait_until(lambda: self.api.job_ids() == ["urgent"], "the job to go")
        self.assertFalse(self.api.exists(f"/v1/allocation/{victim['ID']}"))

    def test_only_node(self):
        victim = self.lose_the_victim()
        self.assertEqual(self.api.summary("urgent"), {"Unknown": 1})  # It is meant to run.
        self.assertRegex(self.drover("job", "status", "app").text, r"Placement Failure(?s:.*)down")
        self.assert_collected(victim)

    def test_other_nodes_are_filtered(self):
        self.start_client("two", 'node_class = "small"')
        victim = self.lose_the_victim()
        shown = self.drover("job", "status", "app").text.partition("Placement Failure")[2]
        for fact in ('Class "small"', "${node.class} = big", "two", "down"):
            self.assertIn(fact, shown)
        self.assert_collected(victim)


class Disconnected(ClusterCase):
    """With the default deadline, no node goes down in these."""

    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    def test_new_work_prefers_a_connected_node(self):
        self.api.run(service(sized("filler", memory=500), name="filler"))
        self.start_client("two")
        self.one.terminate()
        self.api.register(service(Count=3))
        layout = self.api.wait_for_layout(3)
        self.one.start()
        self.assertEqual(layout, {"two": 3})

    def test_orders_given_meanwhile_arrive(self):
        self.api.run(service(task(name="old"), name="old"))
        self.journal.process("old")
        self.one.kill()
        self.api.stop("old")
        self.api.wait_for_eval(self.api.register(service()))
        self.one.start()
        self.journal.wait_for("old exit")
        self.api.wait_for_alloc("running")

    def test_purge_of_a_dead_node_loses_its_work_at_once(self):
        old = self.api.run(service())
        self.journal.process()
        self.start_client("two")
        self.one.power_off()
        asked = time.time()
        self.api.purge_node("one")
        self.assert_on_time(self.journal.wait_for("main start", 2).time - asked, 0)
        self.assertEqual(self.api.alloc(old)["ClientStatus"], "lost")
        self.assertEqual(list(self.api.nodes()), ["two"])
        self.server.kill()
        self.server.start()
        self.assertEqual(list(self.api.nodes()), ["two"])
        self.assertIn("lost", self.drover("alloc", "status", old["ID"]).text)

    def test_purged_live_node_joins_again_and_stops_its_work(self):
        old = self.api.run(service(task(POLITE)) | on("one"))
        process = self.journal.process()
        self.api.purge_node("one")
        wait_for_exit(process)
        self.journal.process(nth=2)
        self.assertEqual(self.journal.story(), ["main start", "main exit", "main start"])
        self.assertEqual(self.api.alloc(old)["ClientStatus"], "lost")
        self.assertEqual(self.api.wait_for_alloc("running")["NodeID"], old["NodeID"])
