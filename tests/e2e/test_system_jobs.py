"""system and sysbatch jobs: one allocation on every node that suits them."""

from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import LINGERING, constraint, service, sized, sysbatch, system, task
from harness.waiting import wait_until


class System(ClusterCase):
    def test_runs_on_every_suitable_node_and_on_later_ones(self):
        self.start_fleet(3, "a", meta={"role": "web"})
        self.start_fleet(2, "b", meta={"role": "db"})
        self.api.set_eligible("a-2", False)
        job = system(Constraints=[constraint("${meta.role}", "=", "web")])
        self.assertFalse(self.api.wait_for_eval(self.api.register(job)).get("FailedTGAllocs"))
        self.assertEqual(sorted(self.api.wait_for_layout(2)), ["a-0", "a-1"])
        self.api.set_eligible("a-2", True)
        self.start_fleet(1, "c", meta={"role": "web"})
        self.assertEqual(sorted(self.api.wait_for_layout(4)), ["a-0", "a-1", "a-2", "c-0"])
        self.assertEqual({alloc["Name"] for alloc in self.api.allocs()}, {"app.group[0]"})
        self.assertEqual(self.api.summary(), {"Running": 4})
        self.api.stop()
        self.api.wait_for_allocs("complete", 4)
        self.api.wait_for_job("dead")

    def test_waits_for_a_first_node_and_is_not_collected(self):
        self.api.wait_for_eval(self.api.register(system()))
        self.api.put("/v1/system/gc")
        self.start_fleet(1)
        self.api.wait_for_alloc("running")

    def test_full_node_is_named_and_used_when_it_has_room(self):
        self.start_fleet(2, memory=1000)
        full = self.api.run(service(sized(memory=600), name="holder"))["NodeName"]
        failure = self.api.placement_failure(system(sized(memory=600)))
        self.assertEqual([node["NodeName"] for node in failure["Nodes"]], [full])
        self.assertNotIn(full, self.api.wait_for_layout(1))
        self.api.stop("holder")
        self.assertEqual(len(self.api.wait_for_layout(2)), 2)

    def test_follows_the_nodes_meta(self):
        self.start_client("one", 'meta { role = "web" }')
        self.api.run(system(Constraints=[constraint("${meta.role}", "=", "web")]))
        self.journal.process()
        self.api.set_meta("one", role="db")
        self.api.wait_for_alloc("complete")
        self.api.set_meta("one", role="web")
        self.journal.process(nth=2)
        self.assertEqual(self.journal.story(), ["main start", "main exit", "main start"])

    def test_stays_on_a_node_made_ineligible(self):
        self.start_client("one")
        alloc = self.api.run(system())
        process = self.journal.process()
        self.api.set_eligible("one", False)
        self.api.wait_for_eval(self.api.register(system() | {"Priority": 60}))
        self.assert_undisturbed(alloc, process)

    def test_update_replaces_on_each_node_after_the_exit(self):
        for name in ("one", "two"):
            self.start_client(name)
        self.api.register(system(sized("main", LINGERING, memory=600)))
        self.journal.process(nth=2)
        self.api.register(system(sized("main", LINGERING, memory=700)))
        self.journal.process(nth=4)
        for name in ("one", "two"):
            words = [note.word for note in self.journal.notes() if note.node == name]
            self.assertEqual(words, ["start", "INT", "exit", "start"])

    def test_failed_allocation_is_not_replaced_in_a_loop(self):
        one = self.start_client()
        self.api.run(system(task("note start; exit 1")), "failed")
        self.start_fleet(1)
        self.api.wait_for_layout(1)
        self.probe(one)
        self.assertEqual(self.journal.story(), ["main start"])


class SystemAndLoss(ClusterCase):
    settings = IMPATIENT

    def test_lost_allocation_is_replaced_only_on_its_own_node(self):
        one, two = self.start_client("one"), self.start_client("two")
        self.api.register(system())
        self.journal.process(nth=2)
        one.kill()
        self.api.wait_for_alloc("lost")
        self.probe(two)
        self.assertEqual(self.api.summary(), {"Running": 1, "Lost": 1})
        one.start()
        self.journal.process(nth=3)
        words = [note.word for note in self.journal.notes() if note.node == "one"]
        self.assertEqual(words, ["start", "exit", "start"])


class SysBatch(ClusterCase):
    def test_runs_once_on_each_node_whatever_is_collected_or_restarted(self):
        one, _ = self.start_client("one"), self.start_client("two")
        self.api.register(sysbatch(task("note start; [ $E2E_NODE = one ] || gate finish")))
        done = self.api.wait_for_alloc("complete")
        self.api.put("/v1/system/gc")
        wait_until(lambda: not self.api.exists(f"/v1/allocation/{done['ID']}"), "its collection")
        for agent in (self.server, one):
            agent.kill()
            agent.start()
        self.api.set_meta("one", changed="yes")
        self.probe(one)
        self.start_client("three")
        self.journal.wait_for("main start", 3)
        self.journal.open_gate("finish")
        self.api.wait_for_job("dead")
        self.assertCountEqual([note.node for note in self.journal.notes()], ["one", "two", "three"])

    def test_interrupted_work_runs_again(self):
        self.start_client()
        alloc = self.api.run(sysbatch())
        self.journal.process()
        self.api.put(f"/v1/allocation/{alloc['ID']}/stop")
        self.journal.process(nth=2)
        self.assertEqual(self.api.wait_for_status(alloc, "complete")["Outcome"], "interrupted")
