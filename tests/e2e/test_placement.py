"""What fits on the node, what waits for room, and what constraints allow."""

from harness.case import AgentCase
from harness.cluster import ClusterCase
from harness.jobs import LINGERING, batch, group, service, sized, task


class Fit(AgentCase):
    client = "cpu_total_compute = 1000\n  memory_total_mb = 1000"

    def test_groups_and_counts(self):
        groups = [group(task(), name="a", Count=2), group(task(), name="b"), group(Count=0)]
        self.api.register(batch() | {"TaskGroups": groups})
        names = sorted(alloc["Name"] for alloc in self.api.wait_for_allocs("running", 3))
        self.assertEqual(names, ["app.a[0]", "app.a[1]", "app.b[0]"])
        self.assertEqual(self.api.get("/v1/job/app/summary")["Summary"]["a"]["Running"], 2)

    def test_exhausted_resource_is_named(self):
        for name, job in {
            "cpu": service(sized("main", cpu=1001)),
            "memory": service(sized("main", memory=1001)),
            "disk": service(EphemeralDisk={"SizeMB": 2 * 10**9}),
        }.items():
            failure = self.api.placement_failure(job | {"ID": name})
            self.assertEqual(list(failure["DimensionExhausted"]), [name])
            self.assertEqual(self.api.allocs(name), [])

    def test_places_as_many_as_fit(self):
        self.api.placement_failure(service(sized("main", memory=500), Count=3))
        self.api.wait_for_allocs("running", 2)
        self.assertEqual(self.api.get("/v1/job/app/summary")["Summary"]["group"]["Queued"], 1)

    def test_waiting_job_starts_after_the_exit_that_makes_room(self):
        self.api.run(service(sized("holder", LINGERING, memory=600), name="holder"))
        self.journal.process("holder")
        self.api.placement_failure(service(sized("main", memory=600)))
        self.assertIn("blocked", [e["Status"] for e in self.api.get("/v1/job/app/evaluations")])
        self.api.stop("holder")
        self.journal.process()
        self.assert_order("holder exit", "main start")

    def test_batch_work_takes_turns(self):
        script = "note start; sleep 0.2; note exit"
        self.api.register(batch(sized("main", script, cpu=600), Count=3))
        self.api.wait_for_allocs("complete", 3)
        self.assertEqual(self.journal.story(), ["main start", "main exit"] * 3)

    def test_absent_driver_is_a_placement_failure(self):
        self.api.placement_failure(service(task(Driver="docker", Config={"image": "example"})))


class Ports(AgentCase):
    def test_dynamic_ports_are_distinct(self):
        networks = [{"DynamicPorts": [{"Label": "http"}, {"Label": "Admin"}]}]
        script = "echo $NOMAD_PORT_http $NOMAD_PORT_Admin; note start; gate exit"
        self.api.register(batch(task(script), Networks=networks, Count=3))
        self.journal.wait_for("main start", 3)
        self.journal.open_gate("exit")
        ports = set()
        for alloc in self.api.wait_for_allocs("complete", 3):
            given = {port["Value"] for port in alloc["AllocatedResources"]["Shared"]["Ports"]}
            self.assertEqual(set(map(int, self.api.logs(alloc).split())), given)
            ports |= given
        self.assertEqual(len(ports), 6)
        self.assertLessEqual(ports, set(range(20000, 32001)))

    def test_static_port_has_one_holder_until_its_exit(self):
        networks = [{"ReservedPorts": [{"Label": "web", "Value": self.sandbox.reserve_port()}]}]
        self.api.run(service(task(LINGERING, "holder"), name="holder", Networks=networks))
        self.journal.process("holder")
        failure = self.api.placement_failure(service(Networks=networks))
        self.assertIn("port", str(failure["DimensionExhausted"]))
        self.api.stop("holder")
        self.journal.process()
        self.assert_order("holder exit", "main start")


class Constraints(AgentCase):
    client = 'meta {\n rack = "r2"\n disks = "ssd,hdd"\n release = "1.10.3"\n }'

    def test_operators(self):
        for left, operator, accepted, rejected in (
            ("${attr.kernel.name}", "=", "linux", "windows"),
            ("${node.datacenter}", "!=", "other", "dc1"),
            ("${meta.rack}", ">", "r1", "r2"),
            ("${meta.rack}", "<=", "r2", "r1"),
            ("${meta.rack}", "regexp", "^r[0-9]$", "^x"),
            ("${meta.disks}", "set_contains", "hdd,ssd", "ssd,tape"),
            ("${meta.release}", "version", ">= 1.9, < 2", "< 1.9"),
            ("${meta.release}", "semver", ">= 1.9.0", "> 1.10.3"),
        ):
            with self.subTest(operator):
                self.assertTrue(self.fits(LTarget=left, Operand=operator, RTarget=accepted))
                self.assertFalse(self.fits(LTarget=left, Operand=operator, RTarget=rejected))
        self.assertTrue(self.fits(LTarget="${meta.rack}", Operand="is_set"))
        self.assertFalse(self.fits(LTarget="${meta.absent}", Operand="is_set"))

    def fits(self, **constraint):
        job = service() | {"Constraints": [constraint]}
        return not self.api.put("/v1/job/app/plan", {"Job": job})["FailedTGAllocs"]

    def test_distinct_hosts(self):
        constraints = [{"Operand": "distinct_hosts", "RTarget": "true"}]
        self.api.placement_failure(service(Count=2, Constraints=constraints))
        self.assertEqual(len(self.api.allocs()), 1)


class ManyPasses(ClusterCase):
    def test_freed_room_completes_the_older_of_two_large_jobs(self):
        self.start_fleet(3, cpu=1100)
        for name in "old", "first", "second":
            job = service(sized(cpu=10, memory=10), name=name, Count=330)
            self.api.wait_for_eval(self.api.register(job))
        self.api.stop("old")
        self.api.wait_for_allocs("running", 330, "first")
        self.assertEqual(self.api.allocs("second"), [])
