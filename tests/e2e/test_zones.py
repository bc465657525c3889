"""Taints, and the zone brake between a silent node and the loss of its work."""

import time

from harness.case import ShowsFacts, needs_root, slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, ClusterCase
from harness.jobs import SECOND, job_file, on, reschedules, service, task
from harness.waiting import wait_until

PREFIX = "node.kubernetes.io/"
UNREACHABLE = f"{PREFIX}unreachable:NoExecute"


class TaintCase(ShowsFacts, ClusterCase):
    @property
    def cli(self):
        return self.drover

    def taints(self, name):
        """When each was added, by its key and effect."""
        taints = self.api.nodes()[name]["Taints"]
        return {f"{t['Key']}:{t['Effect']}": t["TimeAdded"] / SECOND for t in taints}

    def wait_for_taint(self, name, taint):
        return wait_until(lambda: self.taints(name).get(taint), f"{taint} on {name}")


class Taints(TaintCase):
    def test_configured_taint_repels_all_but_those_that_tolerate_it(self):
        self.start_client("one", 'taint "gpu" {\nvalue = "true"\neffect = "NoSchedule"\n}')
        self.assertIn("gpu=true:NoSchedule", str(self.api.placement_failure(service())))
        self.assert_shows(["why", "app"], "taint:")
        self.api.run(service(name="train", Tolerations=[{"Key": "gpu", "Value": "true"}]))
        self.assert_shows(["node", "status", "one"], "gpu=true:NoSchedule")
        self.cli("node", "taint", "one", "gpu-")
        self.api.wait_for_alloc("running")

    def test_toleration_counts_from_the_taint_across_a_restart(self):
        self.start_client()
        tolerant = {"Key": "bad", "Operator": "Exists", "Effect": "NoExecute"}
        alloc = self.api.run(service(Tolerations=[tolerant | {"Duration": 6 * SECOND}]))
        self.journal.process()
        self.cli("node", "taint", "one", "bad:NoExecute")
        added = self.wait_for_taint("one", "bad:NoExecute")
        self.server.kill()
        self.server.start()
        self.assert_on_time(self.journal.wait_for("main exit").time - added, 6)
        self.assertEqual(self.api.wait_for_status(alloc, "complete")["Stop"]["Cause"], "taint")

    def test_pressure(self):
        self.start_client("one", "pressure {\nmemory_mb = 1000000000\ndisk_mb = 1000000000\n}")
        self.assertCountEqual(
            self.taints("one"), [f"{PREFIX}{k}-pressure:NoSchedule" for k in ("memory", "disk")])

    @needs_root
    def test_node_that_cannot_write_is_not_ready_until_it_can(self):
        self.sandbox.mount_small_disk(self.sandbox.path / "one", 40)
        one = self.start_client()
        filler = one.data_dir / "filler"
        with self.assertRaises(OSError):
            filler.write_bytes(bytes(50 * 2**20))
        self.wait_for_taint("one", f"{PREFIX}not-ready:NoSchedule")
        self.assert_shows(["why", "one"], "not ready", "No space")
        filler.unlink()
        wait_until(lambda: not self.taints("one"), "the taints to go")

    def test_list_shows_a_taint_that_was_sent_in_lower_case(self):
        self.start_fleet(1)
        node = self.api.nodes()["fake-0"]["ID"]
        self.api.put(f"/v1/node/{node}/taints", {"add": [{"key": "a", "effect": "NoSchedule"}]})
        self.assert_shows(["node", "status"], "Taints", "a:NoSchedule")

    def test_mistakes_are_named(self):
        self.start_fleet(1)
        for taint, mention in (("a:Never", "Never"), ("a-", "no taint"), (UNREACHABLE, "by hand")):
            self.assert_shows(["node", "taint", "fake-0", taint], mention, code=1)
        twice = ["a=1:NoSchedule", "a=2:NoSchedule"]
        self.assert_shows(["node", "taint", "fake-0", *twice], "twice", code=1)
        self.assert_shows(["why", "-kind=host", "fake-0"], "must be one of", code=1)
        for group, mention in (
            ('toleration { value = "x" }', "Exists"),
            ('toleration {\nkey = "a"\nduration = "1m"\n}', "NoExecute"),
            ('disruption_budget { min_available = "half" }', 'not "half"'),
            ("disruption_budget {}", "either"),
        ):
            path = self.sandbox.write("app.hcl", job_file(group=group))
            self.assert_shows(["job", "validate", path], mention, "app.hcl:", code=1)


class Brake(TaintCase):
    settings = IMPATIENT + "eviction { rate = 0.5 }"

    def test_nodes_are_tainted_at_the_zones_rate(self):
        self.start_fleet(4, "well")
        doomed = self.start_fleet(3, "doomed")
        doomed.terminate()
        times = sorted(self.wait_for_taint(name, UNREACHABLE) for name in doomed.names)
        for earlier, later in zip(times, times[1:]):
            self.assert_on_time(later - earlier + 1e-3, 2)

    @slow
    def test_no_task_restarts_when_every_node_is_frozen(self):
        nodes = [self.start_client(name) for name in ("one", "two", "three")]
        self.api.register(service(Count=3))
        layout = self.api.wait_for_layout(3)
        for node in nodes:
            node.freeze()
        self.api.wait_for_allocs("unknown", 3)
        self.server.wait_for_log("is held")
        time.sleep(2 * DOWN_SECONDS)  # The length of the outage.
        for node in nodes:
            node.thaw()
        self.assertEqual(self.api.wait_for_layout(3), layout)
        self.assertEqual((len(self.api.allocs()), self.journal.story()), (3, ["main start"] * 3))

    def test_held_zone_is_loud_and_an_operator_releases_a_node(self):
        doomed = self.start_fleet(3, "doomed", meta={"zone": "a"})
        self.start_fleet(2, "well", meta={"zone": "a"})
        alloc = self.api.run(service() | on("doomed-0"))
        doomed.terminate()
        for name in doomed.names:
            self.api.wait_for_node(name, "down")
        (zone,) = self.api.get("/v1/zones")
        self.assertLessEqual({
            "Name": "dc1/a", "State": "PartialDisruption", "Nodes": 5, "Unhealthy": 3, "Rate": 0,
            "Waiting": 3}.items(), zone.items())
        release = f"{PREFIX}out-of-service:NoExecute"
        for command in ("zone status", "why dc1/a", "why app", "node status doomed-0"):
            self.assert_shows(command.split(), "zone-held", release)
        self.assert_shows(["node", "status"], "held")
        self.server.wait_for_log('zone "dc1/a" is held.*out-of-service')
        self.assertEqual(self.api.alloc(alloc)["ClientStatus"], "unknown")
        self.cli("node", "taint", "doomed-0", release)
        self.api.wait_for_status(alloc, "lost")

    def test_stand_in_gives_way_to_the_returning_original(self):
        one = self.start_client("one")
        original = self.api.run(service(Disconnect={"LostAfter": 600 * SECOND},
                                        ReschedulePolicy=reschedules(None)))
        process = self.journal.process()
        self.start_client("two")
        one.freeze()
        self.assertEqual(self.journal.wait_for("main start", 2).node, "two")
        one.thaw()
        self.assertEqual(self.journal.wait_for("main exit").node, "two")
        self.assert_undisturbed(original, process)

    def test_older_spellings_of_disconnect(self):
        one = self.start_client("one")
        patient = self.api.run(service(MaxClientDisconnect=600 * SECOND,
                                       ReschedulePolicy=reschedules(None)))
        pinned = self.api.run(service(task(name="db"), name="db", PreventRescheduleOnLost=True))
        self.start_client("two")
        one.freeze()
        self.assertEqual(self.journal.wait_for("main start", 2).node, "two")
        for alloc in (patient, pinned):
            self.assertEqual(self.api.alloc(alloc)["ClientStatus"], "unknown")
        self.assert_shows(["why", "db"], "forbids a replacement")
        one.thaw()

    def test_older_spelling_of_stop_on_client_after(self):
        self.assert_stops_without_its_server(StopAfterClientDisconnect=3 * SECOND)

    def test_stop_on_client_after(self):
        self.assert_stops_without_its_server(Disconnect={"StopOnClientAfter": 3 * SECOND})

    def assert_stops_without_its_server(self, **group):
        self.start_client()
        self.api.run(service(**group))
        self.journal.process()
        self.server.kill()
        self.journal.wait_for("main exit")
        self.server.start()
        self.journal.process(nth=2)
