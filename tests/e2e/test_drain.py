"""Drains, disruption budgets, rebalancing and dry runs."""

import time

from harness.case import ShowsFacts
from harness.cluster import ClusterCase
from harness.jobs import LINGERING, SECOND, STUBBORN, batch, service, system, task
from harness.waiting import wait_until

QUICK = {"Migrate": {"MinHealthyTime": SECOND // 2}}
ONE_NEEDED = QUICK | {"DisruptionBudget": {"MinAvailable": 1}}


class Drain(ShowsFacts, ClusterCase):
    @property
    def cli(self):
        return self.drover

    def test_order_and_completion_with_either_command(self):
        for number, cli in enumerate((self.drover, self.nomad)):
            node = self.start_client(f"node-{number}")
            self.api.register(system(task(name="log"), name="log"))
            self.api.register(service(task(LINGERING), **QUICK))
            running = [self.journal.process(name, number + 1) for name in ("log", "main")]
            self.assertIn("complete", cli("node", "drain", "-enable", "-yes", node.node_id).text)
            self.assertEqual([process.alive() for process in running], [False, False])
            self.assertEqual(self.journal.story()[-2:], ["main exit", "log exit"])
            state = self.api.get(f"/v1/node/{node.node_id}")
            self.assertEqual(
                (state["Drain"], state["SchedulingEligibility"], state["LastDrain"]["Status"]),
                (False, "ineligible", "complete"))

    def test_only_copy_with_a_budget_waits_and_says_why(self):
        self.start_client("one")
        alloc = self.api.run(service(**ONE_NEEDED))
        process = self.journal.process()
        self.assert_shows(["node", "drain", "-dry-run", "-no-deadline", "one"], "not finish")
        self.assert_shows(["node", "drain", "-enable", "-detach", "one"], "will wait for room")
        self.assert_shows(["why", "one"], "budget:", "no-capacity:", "node drain -disable")
        self.assert_undisturbed(alloc, process)
        self.start_client("two")
        self.assert_shows(["node", "drain", "-monitor", "one"], "Drain complete")
        self.assertEqual(self.journal.story(), ["main start", "main start", "main exit"])

    def test_budget_survives_a_stop_and_its_removal_is_warned_of(self):
        self.start_fleet(1)
        self.api.run(service(**ONE_NEEDED))
        self.assert_shows(["job", "start", "app"], "not stopped", code=1)
        self.cli("job", "stop", "app")
        self.cli("job", "start", "app")
        job = self.api.get("/v1/job/app")
        self.assertEqual(
            (job["Stop"], job["TaskGroups"][0]["DisruptionBudget"]["MinAvailable"]), (False, 1))
        reply = self.api.put("/v1/jobs", {"Job": service()})
        self.assertIn("loses its disruption_budget", reply["Warnings"])

    def test_only_copy_without_a_budget_is_warned_of(self):
        self.start_client("one")
        self.api.run(service())
        text = self.cli("node", "drain", "-enable", "one").text
        self.assertRegex(text, "(?s)Warning.*no replacement.*strategy set.*Drain complete")

    def test_node_is_empty_by_the_deadline(self):
        self.start_client("one")
        stubborn = task(STUBBORN, KillTimeout=30 * SECOND)
        alloc = self.api.run(service(stubborn, **ONE_NEEDED))
        self.api.run(batch(task(name="sum"), name="sum"))
        self.journal.process()
        self.cli("node", "drain", "-enable", "-deadline", "4s", "one")
        began = self.api.alloc(alloc)["Stop"]
        self.assertTrue(began["OverrodeBudget"])
        self.assert_on_time(time.time() - began["Since"] / SECOND, 3)
        self.assertIn("main INT", self.journal.story())

    def test_several_nodes_show_each_move(self):
        self.start_fleet(2, "old")
        self.api.register(service(Count=4, **ONE_NEEDED))
        self.api.wait_for_layout(4)
        self.start_fleet(1, "new")
        text = self.cli("node", "drain", "-enable", "old-0", "old-1").text
        self.assertEqual(text.count("to new-0"), 4, text)
        self.assertEqual(self.api.wait_for_layout(4), {"new-0": 4})

    def test_cancel(self):
        self.start_fleet(1)
        alloc = self.api.run(batch())
        self.cli("node", "drain", "-enable", "-detach", "-no-deadline", "fake-0")
        self.assert_shows(["node", "eligibility", "-enable", "fake-0"], "draining", code=1)
        self.cli("node", "drain", "-disable", "fake-0")
        self.assertEqual(self.api.nodes()["fake-0"]["SchedulingEligibility"], "eligible")
        self.assertEqual(self.api.alloc(alloc)["DesiredStatus"], "run")

    def test_force_overrides_a_budget_and_system_jobs_can_be_spared(self):
        self.start_client("one")
        alloc = self.api.run(service(**ONE_NEEDED))
        spared = self.api.run(system(task(name="log"), name="log"))
        main, log = self.journal.process(), self.journal.process("log")
        self.cli("node", "drain", "-enable", "-force", "-ignore-system", "one")
        self.assertFalse(main.alive())
        self.assertTrue(self.api.alloc(alloc)["Stop"]["OverrodeBudget"])
        self.assertTrue(log.alive())
        self.assertEqual(self.api.alloc(spared)["DesiredStatus"], "run")

    def test_own_node_with_a_message_and_kept_ineligible(self):
        one = self.start_client("one")
        self.api.run(batch())
        drain = ("node", "drain", "-self", f"-address={one.api.address}")
        self.cli(*drain, "-enable", "-detach", "-m", "new disk", "-meta", "ticket=7")
        path = f"/v1/node/{one.node_id}"
        self.assertEqual(
            self.api.get(path)["LastDrain"]["Meta"], {"message": "new disk", "ticket": "7"})
        self.cli(*drain, "-disable", "-keep-ineligible")
        state = self.api.get(path)
        self.assertEqual(
            (state["Drain"], state["SchedulingEligibility"], state["LastDrain"]["Status"]),
            (False, "ineligible", "canceled"))

    def test_drain_on_shutdown(self):
        one = self.start_client("one", 'drain_on_shutdown { deadline = "1m" }')
        self.api.run(service(task(LINGERING)))
        process = self.journal.process()
        self.start_client("two")
        one.terminate()
        self.assertFalse(process.alive())
        self.assertEqual(self.journal.wait_for("main start", 2).node, "two")

    def test_dry_runs_change_nothing(self):
        self.start_fleet(2, datacenters="a,b", memory=400)
        self.api.register(service(Count=4, **QUICK))
        self.api.wait_for_layout(4)
        before = self.api.request("GET", "/v1/jobs").index
        forecast = self.api.put("/v1/simulate", {"FailZones": ["a"]})
        self.assertEqual([(m["FromName"], m["ToName"]) for m in forecast["Moves"]],
                         [("fake-0", "fake-1")])
        self.assertEqual([entry["Count"] for entry in forecast["Unplaced"]], [1])
        self.assertEqual(forecast["Duration"], 20 * SECOND)
        self.assert_shows(["node", "drain", "-dry-run", "fake-0"], "fake-1", "Would not fit")
        self.assert_shows(["simulate", "-fail-zone", "a", "-fail-zone", "b"], "zone-held")
        self.assert_shows(["simulate", "-fail-zone", "c"], "not found", code=1)
        self.assertEqual(self.api.request("GET", "/v1/jobs").index, before)
        self.assertEqual([node["Drain"] for node in self.api.nodes().values()], [False, False])

    def test_rebalance(self):
        self.start_fleet(1, "old")
        self.api.register(service(Count=6, **ONE_NEEDED))
        self.api.wait_for_layout(6)
        self.start_fleet(2, "new")
        self.assertEqual(len(self.cli("job", "rebalance", "-dry-run", "-json", "app").json()[
            "Moves"]), 4)
        self.assert_shows(["job", "rebalance", "app"], "from old-0 to new-1", "complete")
        even = {"old-0": 2, "new-0": 2, "new-1": 2}
        wait_until(lambda: self.api.wait_for_layout(6) == even, "an even layout")
        self.assert_shows(["job", "rebalance", "app"], "as even as")
