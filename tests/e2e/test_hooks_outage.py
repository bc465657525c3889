"""Termination hooks while the cluster's API is unreachable."""

import time

from harness.autoscaling import HEARTBEAT_TIMEOUT
from harness.case import slow
from harness.hooks import ONE_NEEDED, HookCase, Proxy
from harness.jobs import GATED, SECOND, service, task
from harness.waiting import wait_until
from harness.web import broken, hanging, redirect, reply

TROUBLES = {str(status): reply(status, b"no") for status in (500, 503, 429, 401, 403, 404)} | {
    "redirect": redirect("/elsewhere"),
    "cut short": broken,
    "no body": reply(200),
    "not JSON": reply(200, b"<html>Sign in</html>"),
    "half of the JSON": reply(200, b'[{"ID": "'),
    "null": reply(200, b"null"),
    "an object": reply(200, b"{}"),
    "a list of something else": reply(200, b'[{"name": "a"}]'),
}


class Refresh(HookCase):
    with_moto = True

    def on_end(self, instance):
        super().on_end(instance)
        self.agents[instance.id].power_off()

    @slow
    def test_no_instance_ends_undrained_though_the_server_stops(self):
        old = [f"i-{number}" for number in range(5)]
        for instance_id in old:
            self.start_node(instance_id)
        script = "trap 'note INT; gate $E2E_NODE; note exit; exit 0' INT; note start; idle"
        spread = {"Spreads": [{"Attribute": "${node.unique.name}", "Weight": 100}]}
        budget = ONE_NEEDED | {"DisruptionBudget": {"MinAvailable": 4}}
        self.api.register(
            service(task(script, KillTimeout=30 * SECOND), Count=5, **budget) | spread)
        self.assertEqual(len(self.api.wait_for_layout(5)), 5)
        self.journal.process(nth=5)
        self.start_node("i-new")
        for name in ("0", "1", "3", "4", "new"):
            self.journal.open_gate(f"node-{name}")

        # The outage outlasts the hook's timeout and the whole of the drain's.
        self.start_handler(drain_timeout=6, drain_retries=1, on_drain_timeout="abandon")
        instances = self.autoscaling.refresh(old)
        wait_until(
            lambda: "node-2" in [note.node for note in self.journal.notes("main INT")],
            "the third drain")
        self.server.kill()
        self.wait_for_reason("i-2", "unreachable")
        instances[2].wait_for_heartbeats(4)
        self.assertEqual([each.ending for each in instances], ["CONTINUE"] * 2 + [None] * 3)
        self.journal.open_gate("node-2")
        self.server.start()

        self.assert_drained(*instances)
        self.assertEqual(self.api.wait_for_layout(5), {"node-new": 5})
        self.handler.wait_for_metrics(successful_events_total=5, failed_events_total=0)
        self.wait_for_empty_queue()


class ServerDown(HookCase):
    def test_before_the_notice(self):
        self.start_node()
        self.api.run(service())
        self.journal.process()
        self.server.terminate()
        self.start_handler(join_wait=0)
        instance = self.autoscaling.terminate("i-0")
        self.assertEqual(self.wait_for_reason("i-0", "unreachable")["Step"], "finding")
        instance.wait_for_heartbeats()
        self.handler.wait_for_metrics(api_unreachable=1)
        self.server.start()
        self.assert_drained(instance)
        self.handler.wait_for_metrics(api_unreachable=0)
        outage = self.handler.metrics()["api_outage_seconds_total"]
        self.assertTrue(1 <= outage <= time.time() - instance.held_at, outage)

    @slow
    def test_during_the_drain_is_charged_to_no_limit(self):
        self.start_node()
        self.pin("i-0", task(GATED, KillTimeout=30 * SECOND))
        self.journal.process()
        self.start_handler(
            drain_timeout=5, drain_retries=1, max_time_to_process=5, on_drain_timeout="abandon")
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.server.kill()
        instance.wait_for_heartbeats(3)
        self.server.start()
        entry = self.wait_for_reason("i-0", "budget")
        self.assertEqual(
            (entry["Step"], entry["Attempt"], entry["Heartbeating"]), ("draining", 1, True))
        self.journal.open_gate("exit")
        self.unpin("i-0")
        self.assert_drained(instance)

    def test_after_the_drain(self):
        self.start_fake_nodes()
        self.balancers.add_target_group("web", "i-0")
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.balancers.wait_for_calls("DeregisterTargets")
        self.server.kill()
        self.balancers.finish_draining()
        self.handler.wait_for("i-0", "confirming")
        instance.wait_for_heartbeats()
        self.assert_nothing_completed()
        self.server.start()
        self.assert_drained(instance)

    @slow
    def test_end_of_the_wait_stops_heartbeats_and_completes_nothing(self):
        self.autoscaling.put_hook(heartbeat_timeout=3)
        self.server.terminate()
        self.start_handler(api_wait="2s", join_wait=0)
        instance = self.autoscaling.terminate("i-0")
        self.handler.wait_for("i-0", "finding", Heartbeating=False)
        self.assert_on_time(time.time() - instance.held_at, 2)
        self.assertEqual(instance.wait_for_end(), HEARTBEAT_TIMEOUT)
        self.assert_nothing_completed()
        self.handler.wait_for_metrics(failed_events_total=1)


class BadAnswers(HookCase):
    """With no --join-wait, the first wrong belief would end a hook."""

    def setUp(self):
        super().setUp()
        self.proxy = self.closing(Proxy(self.api))
        self.start_handler(address=self.proxy.url, token="key", join_wait=0)

    def hold_through(self, troubles):
        """Each trouble meets the first visit for an instance of its own."""
        self.start_fake_nodes(len(troubles))
        ids = [f"i-{number}" for number in range(len(troubles))]
        for instance_id in ids:
            self.pin(instance_id)
        instances = []
        for instance_id, (name, self.proxy.trouble) in zip(ids, troubles.items()):
            instances.append(self.autoscaling.terminate(instance_id))
            wait_until(
                lambda: instances[-1].ending or self.is_unreachable(instance_id),
                lambda: f"an outage from {name}: {self.handler.entry(instance_id)}")
            self.assertIsNone(instances[-1].ending, name)
            self.assertIn(self.handler.entry(instance_id)["Step"], ("finding", "draining"), name)
        self.assert_nothing_completed()
        self.proxy.trouble = None
        self.unpin(*ids)
        self.assert_drained(*instances)

    def is_unreachable(self, instance_id):
        return (self.handler.entry(instance_id).get("Reason") or {}).get("Code") == "unreachable"

    def test_none_means_that_there_is_no_node(self):
        self.hold_through(TROUBLES)
        self.assertEqual({visit.headers["X-Nomad-Token"] for visit in self.proxy.visits}, {"key"})

    def test_none_means_that_a_listed_node_is_gone(self):
        self.proxy.only = "/v1/node/"
        self.hold_through(TROUBLES)

    def test_none_means_that_the_node_is_empty(self):
        self.proxy.only = "/allocations"
        self.hold_through(TROUBLES)

    @slow
    def test_silence_delays_no_heartbeat(self):
        self.hold_through({"silence": hanging})
        self.assertGreaterEqual(len(self.autoscaling.instances["i-0"].heartbeats), 5)
