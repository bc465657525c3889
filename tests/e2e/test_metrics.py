"""/v1/metrics, its page in the manual, and the example alerts."""

import re
from pathlib import Path

from harness.acl import AclCase
from harness.api import events
from harness.case import AgentCase, Case, needs_root
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import (
    POLITE, SECOND, STUBBORN, batch, constraint, on, restarts, service, sized, task, unplaceable)
from harness.metrics import PREFIX, Scrape, promtool, wait_for_metric
from harness.servers import EtcdCase
from harness.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/monitoring"
MEBIBYTE = 2**20
AWKWARD = 'a"b\\n}{,=é#'


def documented():
    """For each heading of the manual's table, its metrics with their labels."""
    sections = {}
    manual = (ROOT / "docs/monitoring.md").read_text()
    for line in manual.partition("\n## Metrics\n")[2].partition("\n## ")[0].splitlines():
        if heading := re.match(r"\| \*\*(.*)\*\*", line):
            section = sections[heading[1]] = {}
        elif row := re.match(r"\| (`[^|]*) \|([^|]*)\|[^|]*\|$", line):
            labels = set(re.findall(r"(?:^ |, )`(\w+)`", row[2]))
            section |= dict.fromkeys(re.findall(r"`(\w+)`", row[1]), labels)
    return sections


class Documented:
    def assert_serves(self, api, *headings):
        """Exactly the metrics under these headings, with their labels."""
        scrape = Scrape(api)
        served = {family: set() for family in scrape.types}
        for name, labels in scrape.series():
            served[name if name in served else name.rpartition("_")[0]] |= set(labels)
        self.assertEqual(
            served, {k: v for heading in headings for k, v in documented()[heading].items()})


class Format(Documented, Case):
    def setUp(self):
        super().setUp()
        self.start_agent(client='meta { zone = "a\\"b\\\\\\nc" }')
        self.api.run(service(name=AWKWARD))

    def test_promtool_accepts_awkward_names_and_they_come_back_whole(self):
        self.api.placement_failure(unplaceable())
        scrape = wait_for_metric(self.api, "task_instances", {AWKWARD: 1}, by="job_name")
        self.assertEqual(scrape.by("zone_nodes", "zone"), {'dc1/a"b\\\nc': 1})
        self.assertIn("version=0.0.4", scrape.reply.headers["Content-Type"])
        promtool("check", "metrics", stdin=scrape.reply.text)

    def test_json_has_the_same_series(self):
        scrape, sheet = Scrape(self.api), self.api.get("/v1/metrics")
        values = [(each["Name"], each["Labels"], each["Value"]) for each in sheet["Gauges"]]
        values += [(each["Name"], each["Labels"], each["Sum"]) for each in sheet["Counters"]]
        self.assertCountEqual(
            [(name.removeprefix(PREFIX), labels) for name, labels, _ in values], scrape.series())
        self.assertIn((f"{PREFIX}placements_total", {}, 1), values)
        self.assert_refused(self.api.request("GET", "/v1/metrics", format="xml"), '"xml"')

    def test_the_manual_and_the_alerts_name_what_is_served(self):
        self.assert_serves(self.api, *documented())
        series = Scrape(self.api).series()
        manual = (ROOT / "docs/monitoring.md").read_text()
        for name, label, values in re.findall(r"`(\w+)` \| `(\w+)`: ([a-z, -]+) \|", manual):
            served = [labels[label] for each, labels in series if each == name]
            if label != "zone":
                self.assertCountEqual(served, values.split(", "), name)
        rules = (EXAMPLES / "alerts.yml").read_text()
        selectors = re.findall(rf'{PREFIX}(\w+)(?:{{(\w+)=~?"(.*?)"}})?', rules)
        self.assertGreater(len(selectors), 10)
        for name, label, values in selectors:
            served = {labels.get(label, "") for each, labels in series if each == name}
            self.assertLessEqual(set(values.split("|")), served, name)


class Alerts(Case):
    def test_examples(self):
        promtool("check", "config", "--syntax-only", EXAMPLES / "prometheus.yml")
        promtool("check", "rules", "--lint-fatal", EXAMPLES / "alerts.yml")
        promtool("test", "rules", EXAMPLES / "alerts_test.yml")
        names = re.findall(r"- alert: (\w+)", (EXAMPLES / "alerts.yml").read_text())
        tested = re.findall(r"Drover\w+", (EXAMPLES / "alerts_test.yml").read_text())
        self.assertEqual(set(names), set(tested))


class Tasks(AgentCase):
    def stop(self, name, script, **query):
        """Returns whether its last event says that it was killed."""
        alloc = self.api.run(service(task(script, name, KillTimeout=2 * SECOND), name=name))
        self.journal.process(name)
        self.api.stop(name, **query)
        (end,) = events(self.api.wait_for_status(alloc, "complete"), name, "Terminated")
        return end["Details"].get("force_killed") == "true"

    def test_only_a_task_that_outstays_its_grace_is_a_forced_kill(self):
        self.assertFalse(self.stop("polite", POLITE))
        self.assertEqual(Scrape(self.api).value("forced_kills_total"), 0)
        self.assertTrue(self.stop("stubborn", STUBBORN))
        self.api.run(batch(task("kill -KILL $$"), name="suicide"), "failed")
        self.api.put("/v1/system/gc")
        scrape = Scrape(self.api)
        self.assertEqual(scrape.value("forced_kills_total"), 1)
        self.assertEqual(scrape.by("stops_total", "cause"), {"job-stop": 2})
        self.assertEqual(scrape.by("outcomes_total", "outcome"), {"interrupted": 2, "failed": 1})

    def test_restarts_outcomes_and_commits(self):
        self.api.run(batch(task("exit 1"), RestartPolicy=restarts(3)), "failed")
        self.api.run(batch(task("true"), name="good"), "complete")
        scrape = Scrape(self.api)
        self.assertEqual(
            [scrape.value(name) for name in ("task_restarts_total", "placements_total", "failing")],
            [3, 2, 1])
        self.assertEqual(scrape.by("outcomes_total", "outcome"), {"succeeded": 1, "failed": 1})
        self.assertEqual(scrape.by("jobs", "status"), {"dead": 2})
        for name in "commit_seconds", "node_commit_seconds":
            buckets = [value for each, _, value in scrape.samples if each == f"{name}_bucket"]
            self.assertEqual(buckets, sorted(buckets))
            self.assertEqual(buckets[-1], scrape.value(f"{name}_count"))
            self.assertGreater(buckets[-1], 2)
            self.assertGreater(scrape.value(f"{name}_sum"), 0)

    def test_usage_of_children_is_summed_under_their_parent(self):
        hoard = "printf -v hoard %20000000s; sleep 1000 & note start; wait"
        self.api.register(batch(task(hoard)) | {"ParameterizedJob": {"Payload": "optional"}})
        for _ in range(2):
            self.api.put("/v1/job/app/dispatch", {})
        self.journal.process(nth=2)
        scrape = wait_for_metric(self.api, "task_instances", {"app": 2}, by="job_name")
        labels = {"namespace": "default", "job_name": "app", "group": "group", "task": "main"}
        self.assertEqual(scrape.value("task_processes", **labels), 4)
        self.assertGreater(scrape.value("task_memory_bytes", **labels), 40e6)
        wait_for_metric(self.api, "task_cpu_cores", 0)

        self.api.run(service(task("while :; do :; done"), name="busy"))
        wait_until(lambda: "busy" in Scrape(self.api).by("task_cpu_cores", "job_name"), "its CPU")
        self.api.stop("busy")
        wait_for_metric(self.api, "task_instances", {"app": 2}, by="job_name")


class Cluster(Documented, ClusterCase):
    settings = IMPATIENT

    def test_waits_capacity_and_stops_add_no_series(self):
        self.start_fleet(2, cpu=1000, memory=1000)
        before = Scrape(self.api).series()
        self.api.register(service(sized(cpu=100, memory=600), Count=3))
        for name in "one", "two":
            self.api.register(service(name=name) | {"Constraints": [constraint("a", "=", "b")]})
        self.api.wait_for_layout(2)
        scrape = wait_for_metric(self.api, "waiting", {"no-capacity": 1, "constraint": 2}, "reason")
        self.assertEqual(scrape.by("allocations", "status"), {"running": 2})
        self.assertEqual(
            scrape.by("capacity_memory_bytes", "part"),
            {"total": 2000 * MEBIBYTE, "allotted": 1200 * MEBIBYTE})
        self.assertEqual(scrape.by("capacity_cpu_hertz", "part"), {"total": 2e9, "allotted": 2e8})

        self.api.register(service(sized(cpu=100, memory=600), DisruptionBudget={"MinAvailable": 1}))
        (node,) = self.api.wait_for_layout(1)
        self.api.set_eligible(({"fake-0", "fake-1"} - {node}).pop(), False)
        self.drover("node", "drain", "-enable", "-detach", "-no-deadline", node)
        waits = {"draining": 1, "budget": 1, "no-capacity": 3}  # No node takes work now.
        scrape = wait_for_metric(self.api, "waiting", waits, by="reason")
        self.assertEqual(scrape.by("nodes", "state"), {"draining": 1, "ineligible": 1})
        self.drover("node", "drain", "-enable", "-force", node)
        scrape = wait_for_metric(self.api, "stops_total", {"scale-down": 1, "drain": 1}, "cause")
        self.assertEqual(scrape.value("budget_overrides_total"), 1)
        self.assertEqual(scrape.series(), before)

    def test_held_zone_and_lost_work(self):
        doomed = self.start_fleet(3, "doomed", meta={"zone": "a"})
        self.start_fleet(2, "well", meta={"zone": "a"})
        self.api.run(service() | on("doomed-0"))
        self.assertEqual(Scrape(self.api).value("zone_held", zone="dc1/a"), 0)
        doomed.terminate()
        scrape = wait_for_metric(self.api, "nodes", {"ready": 2, "down": 3}, by="state")
        names = "nodes", "unhealthy_nodes", "queued_nodes", "held"
        self.assertEqual([scrape.value(f"zone_{n}", zone="dc1/a") for n in names], [5, 3, 3, 1])
        self.assertEqual(scrape.by("allocations", "status"), {"unknown": 1})
        self.assertIn("zone-held", scrape.by("waiting", "reason"))
        self.drover("node", "taint", "doomed-0", "node.kubernetes.io/out-of-service:NoExecute")
        wait_for_metric(self.api, "outcomes_total", {"lost": 1}, by="outcome")

    def test_of_too_many_zones_the_unhealthy_are_kept(self):
        self.start_fleet(101, meta={"zone": "a{n}"})
        self.start_fleet(1, "doomed", meta={"zone": "z"}).terminate()
        scrape = wait_for_metric(self.api, "zone_unhealthy_nodes", {"dc1/z": 1}, by="zone")
        self.assertEqual(len(scrape.by("zone_nodes", "zone")), 100)

    @needs_root
    def test_node_that_cannot_write_is_not_ready(self):
        self.sandbox.mount_small_disk(self.sandbox.path / "one", 40)
        filler = self.start_client().data_dir / "filler"
        self.assertRaises(OSError, filler.write_bytes, bytes(50 * MEBIBYTE))
        scrape = wait_for_metric(self.api, "nodes", {"not-ready": 1}, by="state")
        self.assertEqual(scrape.value("zone_unhealthy_nodes"), 1)
        filler.unlink()
        wait_for_metric(self.api, "nodes", {"ready": 1}, by="state")

    def test_node_serves_its_own_even_with_no_server(self):
        one = self.start_client()
        self.api.run(service())
        self.assert_serves(one.api, "Every agent", "Every node")
        self.assert_serves(self.api, "Every agent", "Every server", "The leader")
        self.assertEqual(Scrape(one.api).value("node_connected"), 1)
        self.server.terminate()
        scrape = wait_for_metric(one.api, "node_connected", 0)
        self.assertEqual(scrape.by("task_instances", "job_name"), {"app": 1})
        self.server.start()
        wait_for_metric(one.api, "node_connected", 1)
        self.assertEqual(Scrape(self.api).value("placements_total"), 0)


class Follower(Documented, EtcdCase):
    server_count = 2

    def test_only_the_leader_counts_and_speaks_for_the_cluster(self):
        leader, (follower,) = self.leader(), self.followers()
        self.api = leader.api
        fleet = self.start_fleet(1)
        self.api.run(service())
        self.assert_serves(follower.api, "Every agent", "Every server")
        for server, expected in (leader, 1), (follower, 0):
            scrape = Scrape(server.api)
            self.assertEqual([scrape.value(n) for n in ("leader", "placements_total")],
                             [expected, expected])
        self.api.stop()
        self.api.wait_for_alloc("complete")
        fleet.terminate()
        leader.terminate()
        scrape = wait_for_metric(follower.api, "leader", 1)
        self.assertEqual(scrape.by("jobs", "status"), {"dead": 1})
        self.assertEqual(scrape.value("placements_total"), 0)


class Access(AclCase):
    def test_the_manuals_policy_is_needed_and_enough(self):
        one = self.start_client()
        self.drover("acl", "policy", "apply", "scrape", "-", stdin='agent { policy = "read" }')
        token = self.api.put("/v1/acl/token", {"Type": "client", "Policies": ["scrape"]})
        other = self.token('namespace "*" { policy = "write" }\nnode { policy = "write" }')
        for agent in self.server, one:
            def scrape(token):
                headers = {"Authorization": f"Bearer {token['SecretID']}"} if token else {}
                return agent.api.using(None).request("GET", "/v1/metrics", headers=headers)

            self.assert_denied(scrape(None))
            self.assert_denied(scrape(other))
            self.assertIn(f"{PREFIX}build_info", scrape(token).text)
