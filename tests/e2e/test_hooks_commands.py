"""What `drover lifecycle` shows, and what it refuses."""

import time

from harness.aws_wire import REGION
from harness.case import Case, ShowsFacts
from harness.hooks import HookCase
from harness.jobs import SECOND
from harness.lifecycle import HoldsHooks, as_flags

OUTCOMES = [
    f"{outcome}_{what}_total" for outcome in ("successful", "failed")
    for what in ("events", "node_drain", "lb_deregister", "node_delete", "heartbeats")]
METRICS = OUTCOMES + [
    "terminating_instances_count", "draining_instances_count", "deregistering_instances_count",
    "rejected_events_total", "average_duration_seconds", "active_goroutines", "api_unreachable",
    "api_outage_seconds_total", "unreadable_messages_total"]


class Watching(ShowsFacts, HookCase):
    def cli(self, *arguments, **options):
        return self.drover("lifecycle", "status", *arguments, **options)

    def test_status(self):
        self.start_fake_nodes()
        self.pin("i-0")
        self.start_handler()
        by_address = f"--metrics-address={self.handler.address}"
        self.assertEqual(self.cli(by_address, "--json").json(), [])
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_reason("i-0", "budget")
        self.autoscaling.put_hook("brief", heartbeat_timeout=0)
        self.autoscaling.terminate("i-ended", "brief")
        self.handler.wait_for("i-ended", "done")

        self.assert_shows([by_address], "i-0", "node-0", "draining", "on-i-0")
        self.assert_shows(["--data-dir", self.handler.data_dir, "--all"], "i-0", "i-ended")
        (entry,) = self.cli(by_address, "--json").json()
        facts = {
            "InstanceID": "i-0", "Kind": "hook", "Group": "web", "Hook": "lifecycle-manager",
            "Node": "node-0", "Step": "draining", "Attempt": 1, "Heartbeating": True}
        self.assertEqual({key: entry[key] for key in facts}, facts)
        deadline = instance.held_at + instance.hook.global_timeout
        self.assertAlmostEqual(entry["Deadline"] / SECOND, deadline, delta=1)
        self.assertAlmostEqual(entry["TimeLeft"] / SECOND, deadline - time.time(), delta=4)
        self.assertEqual(set(entry["Reason"]), {"Code", "Message", "Since", "Until", "Remedy"})

        self.handler.terminate()
        self.assert_shows([by_address], self.handler.address, code=1)

    def test_metrics(self):
        self.start_fake_nodes(2)
        self.pin("i-0")
        self.start_handler(max_drain_concurrency=1)
        self.assertCountEqual(self.handler.metrics(), METRICS)
        text = self.handler.api.request("GET", "/metrics").text
        for name in METRICS:
            kind = "counter" if name.endswith("_total") else "gauge"
            self.assertIn(f"# TYPE lifecycle_manager_{name} {kind}\n", text)

        first = self.autoscaling.terminate("i-0")
        self.handler.wait_for("i-0", "draining")
        second = self.autoscaling.terminate("i-1")
        self.handler.wait_for_metrics(terminating_instances_count=2, draining_instances_count=1)
        self.unpin("i-0")
        self.assert_drained(first, second)
        self.handler.wait_for_metrics(
            terminating_instances_count=0, draining_instances_count=0, successful_events_total=2,
            successful_node_drain_total=2, api_outage_seconds_total=0,
            **{name: 0 for name in OUTCOMES if name.startswith("failed")})
        mean = sum(each.ended_at - each.held_at for each in (first, second)) / 2
        self.assertAlmostEqual(self.handler.metrics()["average_duration_seconds"], mean, delta=1)

    def test_warning_of_a_hook_that_cannot_give_the_wait(self):
        for group, timeout in (("brief", 300), ("ample", 1800)):
            self.autoscaling.put_hook(group, heartbeat_timeout=timeout)
            self.autoscaling.launch(f"i-{group}", group)
        self.start_handler(api_wait="9h", log_level="warning")
        self.handler.wait_for_log("brief.*8h20m")
        self.handler.terminate()
        self.assertNotIn("ample", self.handler.log())


class Refusals(HoldsHooks, Case):
    def cluster_flags(self):
        return {"address": self.nowhere}

    def test_bad_flags_of_serve(self):
        for flag, value, mention in (
                ("queue_name", None, "queue-name"), ("region", None, "region"),
                ("queue_name", "typo", "typo"), ("target", "mesos", "target"),
                ("api_wait", "soon", "api-wait"), ("drain_timeout", -1, "drain-timeout"),
                ("drain_retries", "many", "drain-retries"),
                ("on_drain_timeout", "panic", "on-drain-timeout"),
                ("max_drain_concurrency", 0, "max-drain-concurrency"),
                ("polling_interval", "often", "polling-interval"),
                ("deregister_target_types", "nlb", "deregister-target-types"),
                ("log_level", "loud", "log level"), ("metrics_address", "127.0.0.1:x", "address"),
                ("no_such_flag", 1, "no-such-flag")):
            with self.subTest(flag=flag, value=value):
                handler = self.new_handler(flag, **{flag: value})
                handler.spawn()
                self.assertEqual(handler.wait_for_exit(), 1)
                self.assertIn(mention, handler.log())

    def test_bad_flags_of_enroll(self):
        good = {
            "region": REGION, "queue_name": "hooks", "notification_role_name": "hooks",
            "target_scaling_groups": "web"}
        for flag, value in (
                *dict.fromkeys(good).items(), ("heartbeat_timeout", 29),
                ("heartbeat_timeout", 7201)):
            flags = as_flags(**good | {flag: value})
            output = self.drover("lifecycle", "enroll", *flags, env=self.keys.env, code=1)
            self.assertIn(flag.replace("_", "-"), output.text)
        self.assertEqual(self.autoscaling.calls, [])

    def test_flags_of_lifecycle_manager_and_the_region_from_the_environment(self):
        self.start_handler(
            env={"AWS_REGION": REGION}, region=None, kubectl_path="/no/such/kubectl",
            log_level="debug", polling_interval=0, max_time_to_process="1h")
        calls = self.queue.wait_for_calls("ReceiveMessage")
        self.assertEqual((calls[0].refusal, calls[0]["WaitTimeSeconds"]), (None, 1))
