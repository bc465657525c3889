"""The commands for clusters, given to `drover` and to the unmodified `nomad`."""

from harness.case import ShowsFacts
from harness.cli import nomad_binary
from harness.cluster import ClusterCase
from harness.jobs import POLITE, SECOND, batch, on, reschedules, service, sized, task
from harness.waiting import wait_until

JOB_FILE = """
job "app" {{
  {job}
  group "group" {{
    {group}
    update {{
      max_parallel = 0
    }}
    task "main" {{
      driver = "raw_exec"
      config {{
        command = "/bin/sleep"
        args    = ["600"]
      }}
    }}
  }}
}}
"""

POOL_FILE = """
node_pool "gpu" {
  description = "Fast machines"
  meta {
    owner = "research"
  }
}
"""


class ClusterCommandTests(ShowsFacts):
    def job_file(self, job="", group=""):
        return self.sandbox.write("app.hcl", JOB_FILE.format(job=job, group=group))

    def test_scale(self):
        self.start_fleet(2)
        self.cli("job", "run", self.job_file(group="scaling {\nmin = 1\nmax = 3\n}"))
        first = self.api.wait_for_alloc("running")
        self.cli("job", "scale", "app", "3")
        self.api.wait_for_layout(3)
        self.assert_shows(["job", "scale", "app", "group", "4"], "maximum", code=1)
        self.assert_shows(["job", "scale", "app", "group", "0"], "minimum", code=1)
        self.assert_shows(["job", "scale", "app", "absent", "2"], "absent", code=1)
        self.cli("job", "scale", "app", "many", code=1)
        status = self.api.get("/v1/job/app/scale")["TaskGroups"]["group"]
        self.assertEqual((status["Desired"], status["Running"]), (3, 3))
        self.cli("job", "scale", "-detach", "app", "group", "1")
        self.api.wait_for_allocs("complete", 2)
        self.assertEqual(self.api.wait_for_alloc("running")["ID"], first["ID"])
        self.assertEqual(self.api.get("/v1/job/app")["Version"], 2)

    def test_namespaces(self):
        self.start_client()
        path = self.job_file('namespace = "team"')
        self.assert_shows(["job", "run", path], "team", code=1)
        self.cli("namespace", "apply", "-description", "A team", "team")
        self.assert_shows(["namespace", "list"], "default", "team", "A team")
        self.assert_shows(["namespace", "status", "team"], "A team")
        self.assertEqual(len(self.cli("namespace", "list", "-json").json()), 2)
        self.cli("job", "run", path)
        (alloc,) = self.api.get("/v1/allocations", namespace="team")
        self.api.wait_for_status(alloc, "running")
        self.cli("job", "status", "app", code=1)
        self.assert_shows(["job", "status", "-namespace", "*"], "app", "team")
        self.assert_shows(["job", "status", "-namespace", "*", "app"], alloc["ID"][:8])
        self.assert_shows(["alloc", "status", "-namespace", "team", alloc["ID"][:8]], "running")
        self.cli("namespace", "delete", "team", code=1)
        self.cli("job", "stop", "app", env={"NOMAD_NAMESPACE": "team"})
        self.api.wait_for_status(alloc, "complete")
        self.cli("namespace", "delete", "team")
        self.cli("namespace", "status", "team", code=1)

    def test_node_pools(self):
        self.cli("node", "pool", "apply", self.sandbox.write("gpu.hcl", POOL_FILE))
        self.assert_shows(["node", "pool", "list"], "all", "default", "gpu", "Fast machines")
        self.cli("node", "pool", "delete", "gpu")
        self.cli("node", "pool", "info", "gpu", code=1)
        self.cli("node", "pool", "apply", "gpu.hcl")
        self.start_client("plain")
        fast = self.start_client("fast", 'node_pool = "gpu"')
        self.assert_shows(["node", "pool", "info", "gpu"], "Fast machines", "owner", "research")
        self.cli("job", "run", self.job_file('node_pool = "gpu"'))
        self.assertEqual(self.api.wait_for_alloc("running")["NodeID"], fast.node_id)
        shown = self.cli("node", "pool", "nodes", "gpu").text
        self.assertEqual(("fast" in shown, "plain" in shown), (True, False))
        self.assert_shows(["node", "pool", "jobs", "gpu"], "app")
        self.cli("node", "pool", "delete", "gpu", code=1)

    def test_eligibility(self):
        one = self.start_client()
        short = one.node_id[:8]
        self.cli("node", "eligibility", short, code=1)
        self.assert_shows(["node", "eligibility", "-disable", short], "ineligible")
        self.assert_shows(["node", "status"], "ineligible")
        self.cli("job", "run", self.job_file(), code=2)
        self.cli("node", "eligibility", f"-address={one.api.address}", "-enable", "-self")
        self.api.wait_for_alloc("running")

    def test_meta(self):
        one = self.start_client("one", 'meta {\nrack = "r1"\nrow = "w1"\n}')
        node = "-node-id", one.node_id[:8]
        self.cli("node", "meta", "apply", *node, "-unset", "rack", "disk=ssd")
        self.cli("node", "meta", "apply", f"-address={one.api.address}", "row=w2")
        self.assert_shows(["node", "meta", "read", *node], "disk", "ssd", "w2")
        read = self.cli("node", "meta", "read", "-json", *node).json()
        self.assertEqual(read["Dynamic"], {"disk": "ssd", "rack": None, "row": "w2"})
        self.assertEqual((read["Static"]["rack"], read["Meta"].get("rack")), ("r1", None))
        wait_until(lambda: self.api.node()["Meta"]["row"] == "w2", "the server to hear of it")

    def test_scheduler_configuration(self):
        get, change = (["operator", "scheduler", f"{verb}-config"] for verb in ("get", "set"))
        self.assert_shows(get, "binpack")
        index = self.cli(*get, "-json").json()["SchedulerConfig"]["ModifyIndex"]
        self.cli(*change, "-scheduler-algorithm=spread", "-preempt-service-scheduler=true")
        self.cli(*change, "-preempt-system-scheduler=false", "-memory-oversubscription=true")
        self.cli(*change, "-scheduler-algorithm=absent", code=1)
        self.cli(*change, f"-check-index={index}", "-scheduler-algorithm=binpack", code=1)
        config = self.cli(*get, "-json").json()["SchedulerConfig"]
        self.assertEqual(config["SchedulerAlgorithm"], "spread")
        self.assertTrue(config["MemoryOversubscriptionEnabled"])
        self.assertEqual(
            [key for key, value in config["PreemptionConfig"].items() if value],
            ["ServiceSchedulerEnabled"])

    def test_remote_node_through_any_agent(self):
        one, two = self.start_client("one"), self.start_client("two")
        alloc = self.api.run(service(task(f"echo out; echo in > local/f; {POLITE}")) | on("one"))
        self.journal.process()
        wait_until(lambda: self.api.logs(alloc), "the output")
        for agent in (self.server, one, two):
            via = f"-address={agent.api.address}"
            self.assertEqual(self.cli("alloc", "logs", via, alloc["ID"]).stdout, "out\n")
            self.assert_shows(["alloc", "fs", via, alloc["ID"], "main/local/f"], "in")
            self.assert_shows(["alloc", "status", via, alloc["ID"]], "one", "running")
            self.assert_shows(["node", "status", via, one.node_id], alloc["ID"][:8])
            self.assert_shows(["server", "members", via], "server", "alive")

    def test_placement_language(self):
        self.start_fleet(4, datacenters="a,b")
        preferences = """
            count = 4
            spread { attribute = "${node.datacenter}" }
            affinity {
              attribute = "${node.unique.name}"
              value     = "fake-0"
            }
            constraint { distinct_hosts = true }
        """
        path = self.job_file(group=preferences)
        self.assert_shows(
            ["job", "plan", "-verbose", path], "4 create", "Spread", "Affinity", code=1)
        self.cli("job", "run", path)
        self.assertEqual(len(self.api.wait_for_layout(4)), 4)
        self.cli("job", "plan", path)
        self.cli("alloc", "status", "-verbose", self.api.allocs()[0]["ID"])

    def test_system_job(self):
        self.start_fleet(3)
        path = self.job_file('type = "system"')
        self.assert_shows(["job", "plan", path], "3 create", code=1)
        self.cli("job", "run", path)
        self.api.wait_for_layout(3)
        self.assert_shows(["job", "status", "app"], "system", "running")
        self.cli("job", "scale", "app", "2", code=1)
        self.cli("job", "stop", "app")

    def test_preemption_and_loss(self):
        self.api.allow_preemption()
        fleet = self.start_fleet(1, memory=400)
        victim = self.api.run(service(sized(memory=300), name="low") | {"Priority": 10})
        path = self.job_file("priority = 90")
        self.assert_shows(["job", "plan", path], "Preemptions", victim["ID"][:8], code=1)
        self.cli("job", "run", path)
        alloc = self.api.wait_for_alloc("running")
        self.assert_shows(["job", "status", "low"], "evict", "Placement Failure")
        fleet.terminate()
        self.api.purge_node("fake-0")
        self.assert_shows(["job", "status", "app"], "lost", "pending")
        self.assert_shows(["alloc", "status", alloc["ID"]], "lost")

    def test_wait_for_a_reschedule_is_shown(self):
        self.start_client()
        policy = reschedules(1) | {"Delay": 60 * SECOND}
        failed = self.api.run(batch(task("exit 1"), ReschedulePolicy=policy), "failed")
        wait_until(lambda: self.api.alloc(failed).get("FollowupEvalID"), "a follow-up")
        for command in (["job", "status", "app"], ["alloc", "status", failed["ID"]]):
            self.assertRegex(self.cli(*command).text, r"(?s)Reschedul.*from now")


class Drover(ClusterCommandTests, ClusterCase):
    @property
    def cli(self):
        return self.drover

    def test_purge(self):
        one = self.start_client()
        alloc = self.api.run(service())
        one.power_off()
        self.cli("node", "purge", "00000000", code=1)
        self.cli("node", "purge", one.node_id[:8])
        self.assertEqual(self.api.nodes(), {})
        self.api.wait_for_status(alloc, "lost")

    def test_set_config_needs_a_setting(self):
        result = self.cli("operator", "scheduler", "set-config", code=1)
        self.assertIn("name a setting", result.stderr)


class Nomad(ClusterCommandTests, ClusterCase):
    def setUp(self):
        nomad_binary()  # Skips before an agent is started for nothing.
        super().setUp()
        self.cli = self.nomad

    def test_version_is_tagged_and_untagged(self):
        def tag():
            return self.api.get("/v1/job/app/versions")["Versions"][0].get("VersionTag")

        self.api.register(service())
        self.cli("job", "tag", "apply", "-name", "golden", "app")
        self.assertEqual(tag()["Name"], "golden")
        self.cli("job", "tag", "unset", "-name", "golden", "app")
        self.assertIsNone(tag())
