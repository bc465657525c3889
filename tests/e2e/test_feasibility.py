"""Which nodes a job may use, and what is said about the others."""

from collections import Counter

from harness.cluster import ClusterCase
from harness.jobs import constraint, group, on, service, sized, task, unplaceable
from harness.waiting import wait_until

DISTINCT_HOSTS = constraint("", "distinct_hosts", "true")


def reasons(failure):
    return {node["NodeName"]: node["Reason"] for node in failure["Nodes"]}


class Constraints(ClusterCase):
    def setUp(self):
        super().setUp()
        self.start_fleet(2, "a", datacenters="eu-1", meta={
            "rack": "r1", "release": "1.9.0", "disks": "ssd,hdd", "slots": "9"})
        self.start_fleet(2, "b", datacenters="eu-2", meta={
            "rack": "r2", "release": "1.10.0-beta", "disks": "hdd", "slots": "10"})
        self.start_fleet(2, "c", datacenters="us-1")

    def admitted(self, job):
        """The fleets on which the job may run, found by asking for more nodes than there are."""
        job["TaskGroups"][0] |= {"Count": 7}
        job["Constraints"] = [*job.get("Constraints", []), DISTINCT_HOSTS]
        self.api.placement_failure(job)
        nodes = Counter(alloc["NodeName"][0] for alloc in self.api.allocs(job["ID"]))
        self.assertLessEqual(set(nodes.values()), {2}, nodes)
        return "".join(sorted(nodes))

    def test_operators(self):
        for number, (left, operator, right, expected) in enumerate((
            ("${meta.rack}", "=", "r1", "a"),
            ("${meta.rack}", "!=", "r1", "bc"),
            ("${meta.slots}", ">", "9", "b"),
            ("${meta.rack}", "<", "r2", "a"),
            ("${meta.rack}", "regexp", "[2-9]$", "b"),
            ("${meta.rack}", "is_set", "", "ab"),
            ("${meta.rack}", "is_not_set", "", "c"),
            ("${meta.disks}", "set_contains", "hdd,ssd", "a"),
            ("${meta.disks}", "set_contains_any", "hdd,tape", "ab"),
            ("${meta.release}", "version", "~> 1.9.0", "a"),
            ("${meta.release}", "semver", "> 1.9.0", "b"),
            ("${node.datacenter}", "=", "us-1", "c"),
            ("${node.unique.name}", "regexp", "^[ac]-", "ac"),
        )):
            with self.subTest(f"{left} {operator} {right}"):
                job = service(name=f"job-{number}", Constraints=[constraint(left, operator, right)])
                self.assertEqual(self.admitted(job), expected)

    def test_job_group_and_task_all_apply(self):
        main = task(Constraints=[constraint("${meta.rack}", "!=", "r1")])
        job = service(main, Constraints=[constraint("${meta.rack}", "is_set")])
        self.assertEqual(self.admitted(job), "b")

    def test_datacenters(self):
        for number, (patterns, expected) in enumerate((
            (["*"], "abc"), (["eu-*"], "ab"), (["*-1"], "ac"), (["eu-2", "us-1"], "bc"),
            (["eu"], ""),
        )):
            job = service(name=f"job-{number}") | {"Datacenters": patterns}
            self.assertEqual(self.admitted(job), expected, patterns)

    def test_distinct_hosts_of_a_job_spans_its_groups(self):
        def two_groups(name, **fields):
            groups = [group(name=n, Count=4, Update={"MaxParallel": 0}, **fields) for n in "xy"]
            return service(name=name) | {"TaskGroups": groups}

        self.api.register(two_groups("whole") | {"Constraints": [DISTINCT_HOSTS]})
        self.api.register(two_groups("each", Constraints=[DISTINCT_HOSTS]))
        self.api.wait_for_layout(8, "each")
        self.assertEqual(set(self.api.wait_for_layout(6, "whole").values()), {1})

    def test_distinct_property(self):
        for name, limit, each in (("default", "", 1), ("three", "3", 3)):
            rule = constraint("${meta.rack}", "distinct_property", limit)
            failure = self.api.placement_failure(service(name=name, Count=9, Constraints=[rule]))
            racks = Counter(alloc["NodeName"][0] for alloc in self.api.allocs(name))
            self.assertEqual(racks, {"a": each, "b": each})
            self.assertIn("distinct_property", str(failure["ConstraintFiltered"]))

    def test_update_under_distinct_rules_needs_no_spare_node(self):
        rules = [DISTINCT_HOSTS, constraint("${node.datacenter}", "distinct_property", "2")]
        self.api.register(service(Count=6, Constraints=rules))
        self.api.wait_for_layout(6)
        self.api.register(service(task(Env={"RELEASE": "two"}), Count=6, Constraints=rules))
        self.api.wait_for_allocs("complete", 6)
        self.assertEqual(set(self.api.wait_for_layout(6).values()), {1})

    def test_changed_constraint_moves_only_what_breaks_it(self):
        self.api.register(service(Count=2, Constraints=[DISTINCT_HOSTS]))
        moved, kept = self.api.wait_for_allocs("running", 2)
        rule = constraint("${node.unique.name}", "!=", moved["NodeName"])
        self.api.register(service(Count=2, Constraints=[DISTINCT_HOSTS, rule]))
        self.api.wait_for_status(moved, "complete")
        self.assertNotIn(moved["NodeName"], self.api.wait_for_layout(2))
        kept = self.api.alloc(kept)
        self.assertEqual((kept["DesiredStatus"], kept["Job"]["Version"]), ("run", 1))

    def test_ports_are_counted_per_node(self):
        networks = [{"ReservedPorts": [{"Label": "web", "Value": 8080}]}]
        failure = self.api.placement_failure(service(Count=7, Networks=networks))
        self.assertEqual(set(self.api.wait_for_layout(6).values()), {1})
        self.assertTrue(all("8080" in reason for reason in reasons(failure).values()), failure)


class Explanations(ClusterCase):
    def test_each_node_has_its_reason(self):
        self.start_client("wrong", 'node_class = "small"\nmeta { rack = "r1" }')
        self.start_client("full", 'node_class = "big"\nmeta { rack = "r2" }')
        self.start_client("resting", 'meta { rack = "r2" }')
        self.api.set_eligible("resting", False)
        job = service(sized(memory=1234), Constraints=[constraint("${meta.rack}", "=", "r2")])
        failure = self.api.placement_failure(job)
        self.assertEqual(failure["ClassFiltered"], {"small": 1})
        self.assertEqual(failure["ConstraintFiltered"], {"${meta.rack} = r2": 1})
        self.assertEqual(failure["ClassExhausted"], {"big": 1})
        self.assertEqual(failure["DimensionExhausted"], {"memory": 1})
        self.assertEqual(
            [failure[f"Nodes{kind}"] for kind in ("Evaluated", "Filtered", "Exhausted")], [2, 1, 1])
        self.assertEqual(
            {node["NodeName"]: node["NodeClass"] for node in failure["Nodes"]},
            {"wrong": "small", "full": "big", "resting": ""})
        said = reasons(failure)
        self.assertIn("${meta.rack} = r2", said["wrong"])
        self.assertRegex(said["full"], r"memory.*234|234.*memory")
        self.assertIn("ineligible", said["resting"])

        path = self.sandbox.write_json("app.json", {"Job": job | {"Priority": 60}})
        for command, code in ((["plan", path], 1), (["run", path], 2), (["status", "app"], 0)):
            shown = self.drover("job", *command, code=code).text
            for name, reason in said.items():
                self.assertIn(name, shown, command)
                self.assertIn(reason, shown, command)

    def test_list_is_bounded_and_keeps_the_near_miss(self):
        self.start_fleet(100, memory=1000)
        failure = self.api.placement_failure(service(sized(memory=2000), Count=3) | on("fake-77"))
        self.assertEqual((failure["NodesEvaluated"], failure["NodesFiltered"]), (100, 99))
        self.assertEqual(failure["CoalescedFailures"], 2)
        self.assertEqual(len(failure["Nodes"]), 50)
        self.assertIn("memory", reasons(failure).get("fake-77", "not listed"))

    def test_other_datacenter_is_a_reason(self):
        self.start_fleet(1)
        self.assertIn("datacenter", reasons(self.api.placement_failure(unplaceable()))["fake-0"])

    def test_status_follows_the_cluster(self):
        self.api.placement_failure(service(sized(memory=2000)))
        self.start_fleet(1, "tiny", memory=1000)
        wait_until(lambda: "tiny-0" in self.drover("job", "status", "app").text, "the new reason")
        self.start_fleet(1, "large", memory=4000)
        self.api.wait_for_alloc("running")
        self.assertNotIn("Placement Failure", self.drover("job", "status", "app").text)


class NodeChanges(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client("one", 'meta { rack = "r1" }')

    def test_ineligible_node_keeps_its_work_and_gets_no_more(self):
        alloc = self.api.run(service())
        process = self.journal.process()
        self.api.set_eligible("one", False)
        for agent in (self.server, self.one):
            agent.kill()
            agent.start()
        self.api.placement_failure(service(name="later"))
        self.assert_undisturbed(alloc, process)
        self.api.set_eligible("one", True)
        self.api.wait_for_alloc("running", "later")

    def test_new_meta_admits_waiting_work_and_lasts(self):
        job = service(task("echo $DISK; idle", Env={"DISK": "${meta.disk}"}))
        self.api.placement_failure(job | {"Constraints": [constraint("${meta.disk}", "is_set")]})
        self.api.set_meta("one", disk="ssd", rack=None)
        alloc = self.api.wait_for_alloc("running")
        wait_until(lambda: self.api.logs(alloc) == "ssd\n", "the task to see the key")
        self.one.kill()
        self.one.start()
        self.probe(self.one)
        meta = self.api.node()["Meta"]
        self.assertEqual((meta.get("disk"), meta.get("rack")), ("ssd", None))

    def test_service_stays_when_its_node_stops_matching(self):
        alloc = self.api.run(service(Constraints=[constraint("${meta.rack}", "=", "r1")]))
        process = self.journal.process()
        self.api.set_meta("one", rack="r2")
        wait_until(lambda: self.api.node()["Meta"]["rack"] == "r2", "the new value")
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)
