"""The same commands, given to `drover` and to the unmodified `nomad`."""

from harness.case import AgentCase, ShowsFacts
from harness.cli import nomad_binary
from harness.jobs import POLITE, job_file, service, task, unplaceable
from harness.waiting import wait_until

JOB_FILE = """
variable "release" {
  default = "one"
}

job "website" {
  group "front" {
    update {
      max_parallel = 0
    }
    task "main" {
      driver = "raw_exec"
      env {
        RELEASE = var.release
      }
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
"""


class CommandTests(ShowsFacts):
    def start(self, script=POLITE):
        """Returns the allocation, and the short form of its ID."""
        alloc = self.api.run(service(task(script)))
        self.journal.process()
        return alloc, alloc["ID"][:8]

    def test_life_of_a_job(self):
        path = self.sandbox.write("website.hcl", JOB_FILE)
        self.assert_shows(["job", "validate", path], "successful")
        self.assert_shows(["job", "plan", path], '+ Job: "website"', "1 create", code=1)
        self.assert_shows(["job", "run", path], "complete")
        first = self.api.wait_for_alloc("running", "website")
        self.cli("job", "plan", path)
        self.assert_shows(["job", "status"], "website", "running")
        self.assert_shows(["job", "status", "web"], "front", "running", first["ID"][:8])
        self.assertEqual(self.cli("job", "inspect", "website").json()["Job"]["ID"], "website")
        self.assert_shows(["job", "inspect", "-hcl", "website"], "RELEASE = var.release")

        change = 'Env[RELEASE]: "one" => "two"'
        update = ["-var", "release=two", path]
        self.assert_shows(["job", "plan", *update], change, "create/destroy update", code=1)
        self.cli("job", "run", "-check-index", "1", *update, code=1)
        self.cli("job", "run", *update)
        self.assert_shows(["job", "history", "-p", "website"], change)
        self.cli("job", "revert", "website", "0")
        job = self.api.get("/v1/job/website")
        self.assertEqual(job["Version"], 2)
        self.assertEqual(job["TaskGroups"][0]["Tasks"][0]["Env"], {"RELEASE": "one"})

        self.cli("job", "stop", "website")
        self.api.wait_for_job("dead", "website")
        self.assert_shows(["job", "status", "website"], "dead (stopped)")
        self.cli("job", "stop", "-purge", "website")
        self.cli("job", "status", "website", code=1)
        self.cli("system", "gc")

    def test_job_that_does_not_fit(self):
        path = self.sandbox.write(
            "big.hcl", JOB_FILE.replace("env {", "resources { memory = 100000000 }\nenv {"))
        self.assert_shows(["job", "plan", path], '"memory" exhausted', code=1)
        self.assert_shows(["job", "run", path], '"memory" exhausted', code=2)
        self.assert_shows(["job", "status", "website"], "Placement Failure")

    def test_invalid_job(self):
        path = self.sandbox.write("bad.hcl", job_file(job="priority = 1000"))
        for command, code in (("validate", 1), ("plan", 255), ("run", 1)):
            self.assert_shows(["job", command, path], "priority", code=code)

    def test_status_commands(self):
        alloc, short = self.start()
        node, evaluation = self.api.node(), alloc["EvalID"][:8]
        self.assert_shows(["alloc", "status", short], "app.group[0]", "running", "Started")
        self.assert_shows(["alloc", "status", "-verbose", short], alloc["ID"])
        self.assert_shows(["eval", "list"], evaluation, "job-register")
        self.assert_shows(["eval", "status", evaluation], "complete", "app")
        self.assert_shows(["node", "status"], node["ID"][:8], "ready")
        self.assert_shows(["node", "status", node["ID"][:8]], node["Name"], "raw_exec", short)
        self.assert_shows(["node", "status", "-self", "-verbose"], "kernel.name")
        self.assert_shows(["server", "members"], "alive", "true")
        self.assert_shows(["status"], "app")
        self.assert_shows(["status", "app"], short)
        self.assert_shows(["status", short], "app.group[0]")
        self.assert_shows(["status", node["ID"][:8]], node["Name"])

    def test_json(self):
        alloc, short = self.start()
        node_id = alloc["NodeID"]

        def read(noun, verb, *arguments):
            return self.cli(noun, verb, "-json", *arguments).json()

        self.assertEqual(read("alloc", "status", short)["ID"], alloc["ID"])
        self.assertEqual(read("eval", "status", alloc["EvalID"])["JobID"], "app")
        self.assertIn(alloc["EvalID"], [evaluation["ID"] for evaluation in read("eval", "list")])
        self.assertEqual([node["ID"] for node in read("node", "status")], [node_id])
        self.assertEqual(read("node", "status", node_id)["ID"], node_id)
        self.assertEqual(read("job", "history", "app")[0]["Version"], 0)
        self.assertEqual(read("job", "inspect", "app")["ID"], "app")
        self.assertIn(alloc["ID"], str(read("job", "status", "app")))
        self.assertEqual(read("server", "members")[0]["Status"], "alive")

    def test_logs_and_files(self):
        alloc, short = self.start(f"seq 3; echo trouble >&2; echo saved > local/file; {POLITE}")
        wait_until(lambda: self.api.logs(alloc) and self.api.logs(alloc, "stderr"), "the logs")
        for arguments, expected in (
            (["logs", short], "1\n2\n3\n"),
            (["logs", "-job", "app"], "1\n2\n3\n"),
            (["logs", "-stderr", short, "main"], "trouble\n"),
            (["logs", "-tail", "-n", "1", short], "3\n"),
            (["fs", short, "main/local/file"], "saved\n"),
        ):
            self.assertEqual(self.cli("alloc", *arguments).stdout, expected, arguments)
        self.assert_shows(["alloc", "fs", short], "alloc/", "main/")
        self.assert_shows(["alloc", "fs", "-stat", short, "main/local/file"], "6 B")
        self.cli("alloc", "fs", short, "main/local/absent", code=1)

    def test_follow_logs(self):
        _, short = self.start(f"echo first; (gate more; echo second) & {POLITE}")
        output = self.sandbox.path / "followed"
        follower = self.cli.spawn("alloc", "logs", "-f", "-stdout", short, output=output)
        self.addCleanup(follower.kill)
        wait_until(lambda: "first" in output.read_text(), "the first line")
        self.journal.open_gate("more")
        wait_until(lambda: output.read_text() == "first\nsecond\n", "the second line")

    def test_signal_restart_and_stop_an_allocation(self):
        alloc, short = self.start(f"trap 'note USR1' USR1; {POLITE}")
        self.cli("alloc", "signal", "-s", "SIGUSR1", short)
        self.journal.wait_for("main USR1")
        self.cli("alloc", "restart", short)
        self.journal.process(nth=2)
        self.cli("alloc", "stop", short)
        self.journal.process(nth=3)
        self.assertEqual(self.api.wait_for_alloc("complete")["ID"], alloc["ID"])

    def test_ambiguous_and_unknown_names(self):
        for name in ("web-1", "web-2"):
            self.api.register(unplaceable(name))
        self.assert_shows(["job", "stop", "web"], "web-1", "web-2", code=1)
        self.assertFalse(any(job["Stop"] for job in self.api.get("/v1/jobs")))
        self.assert_shows(["job", "status", "absent"], "absent", code=1)
        self.assert_shows(["alloc", "status", "00000000"], "00000000", code=1)


class Drover(CommandTests, AgentCase):
    @property
    def cli(self):
        return self.drover

    def test_example_job_is_valid_and_never_overwritten(self):
        self.cli("job", "init")
        (path,) = self.sandbox.path.glob("example.*")
        self.cli("job", "init", code=1)
        self.cli("job", "validate", path)

    def test_address_precedence(self):
        closed = f"http://127.0.0.1:{self.sandbox.reserve_port()}"
        self.cli("job", "status", env={"DROVER_ADDR": self.api.address, "NOMAD_ADDR": closed})
        self.cli("job", "status", f"-address={self.api.address}", env={"DROVER_ADDR": closed})
        self.cli("job", "status", env={"DROVER_ADDR": closed}, code=1)


class Nomad(CommandTests, AgentCase):
    def setUp(self):
        nomad_binary()  # Skips before an agent is started for nothing.
        super().setUp()
        self.cli = self.nomad
