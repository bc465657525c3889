"""Host volumes, and secrets/ on a tmpfs."""

import subprocess

from harness.case import nobody
from harness.cluster import ClusterCase
from harness.isolation import (
    READ_ONLY, REST, IsolationCase, host_volume, isolated, mount, resting, volume)
from harness.jobs import batch, restarts, service, task, template
from harness.waiting import wait_until

JOB_FILE = """
job "app" {
  update { max_parallel = 0 }
  group "group" {
    volume "db" {
      type   = "host"
      source = "data"
    }
    task "main" {
      driver = "exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "touch /var/lib/db/written; exec sleep 600"]
      }
      volume_mount {
        volume      = "db"
        destination = "/var/lib/db"
      }
    }
  }
}
"""


class Mounts(IsolationCase):
    def setUp(self):
        super().setUp()
        self.data = self.sandbox.shared_folder("volume")
        self.start_agent(
            client=host_volume("data", self.data) + host_volume("frozen", self.data, True))

    def test_job_file_writes_to_the_volume_and_gc_spares_it(self):
        self.drover("job", "run", self.sandbox.write("app.hcl", JOB_FILE))
        resting()
        alloc = self.api.wait_for_alloc("running")
        self.assertIn("data", self.drover("node", "status", "-verbose", alloc["NodeID"]).stdout)
        self.api.stop()
        self.api.wait_for_job("dead")
        self.api.put("/v1/system/gc")
        wait_until(lambda: not self.agent.alloc_dir(alloc).exists(), "the folder to go")
        self.assertEqual([path.name for path in self.data.iterdir()], ["written"])

    def test_node_lists_them(self):
        found = self.api.node()["HostVolumes"]
        self.assertEqual(
            {name: (v["Name"], v["Path"], v["ReadOnly"]) for name, v in found.items()},
            {"data": ("data", str(self.data), False), "frozen": ("frozen", str(self.data), True)})

    def test_read_only_if_anyone_says_so(self):
        for source, in_volume, in_mount, expected in (
            ("data", False, False, "ok"),
            ("data", True, False, READ_ONLY),
            ("data", False, True, READ_ONLY),
            ("frozen", True, False, READ_ONLY),
            ("frozen", False, True, READ_ONLY),
        ):
            with self.subTest(source=source, volume=in_volume, mount=in_mount):
                mounts = [mount("db", "/db", ReadOnly=in_mount)]
                main = isolated("try write /db/file; try read /db/file", VolumeMounts=mounts)
                volumes = {"db": volume(source, ReadOnly=in_volume)}
                self.assertEqual(self.lines(main, Volumes=volumes), [expected, "ok"])

    def test_destinations(self):
        self.sandbox.write("volume/file", "")
        for destinations, path in (
            (["relative/in"], "/relative/in"),
            (["${NOMAD_TASK_DIR}/in"], "/local/in"),
            (["/alloc/data/in"], "/alloc/data/in"),
            (["/etc/drover-e2e/in"], "/etc/drover-e2e/in"),
            (["/usr/share"], "/usr/share"),
            (["/outer/inner", "/outer"], "/outer/inner"),
        ):
            with self.subTest(destinations):
                mounts = [mount("db", destination) for destination in destinations]
                main = isolated(f"try read {path}/file", VolumeMounts=mounts)
                self.assertEqual(self.lines(main, Volumes={"db": volume("data")}), ["ok"])

    def test_only_the_task_that_mounts_it_sees_it(self):
        other = isolated(REST, "other", VolumeMounts=[mount("db", "/alloc/data/in")])
        other["Lifecycle"] = {"Hook": "prestart", "Sidecar": True}
        self.sandbox.write("volume/file", "")
        main = isolated("find /alloc/data -type f")
        self.assertEqual(self.lines(main, other, Volumes={"db": volume("data")}), [])

    def test_failed_mount_shows_its_cause(self):
        self.data.rmdir()
        text = self.drover("job", "run", self.sandbox.write("app.hcl", JOB_FILE), code=1).text
        for shown in (text, self.drover("why", "app").text):
            self.assertIn(str(self.data), shown)
            self.assertIn("No such file", shown)

    def test_refusals(self):
        good = [mount("db", "/db")]
        for mention, declared, main in (
            ("csi", volume("data", Type="csi"), isolated()),
            ("nfs", volume("data", Type="nfs"), isolated()),
            ("per_alloc", volume("data", PerAlloc=True), isolated()),
            ("sticky", volume("data", Sticky=True), isolated()),
            ("source", volume(""), isolated()),
            ("raw_exec", volume("data"), task(VolumeMounts=good)),
            ("absent", volume("data"), isolated(VolumeMounts=[mount("absent", "/db")])),
            ("destination", volume("data"), isolated(VolumeMounts=[mount("db", "")])),
        ):
            with self.subTest(mention):
                job = service(main, Volumes={"db": declared})
                self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), mention, 400)
        self.assertEqual(self.api.job_ids(), [])

    def test_change_of_mount_replaces_the_allocation(self):
        def job(source, destination):
            main = isolated(VolumeMounts=[mount("db", destination, ReadOnly=True)])
            return service(main, Volumes={"db": volume(source)})

        process = None
        for source, destination in (("data", "/one"), ("data", "/two"), ("frozen", "/two")):
            self.api.register(job(source, destination))
            process = resting(other_than=process)
            self.assertIn(f" {destination} ", process.read("mounts"))
        self.assertEqual(len(self.api.allocs()), 3)


class Placement(ClusterCase):
    def test_needs_each_source_and_says_which(self):
        folder = self.sandbox.shared_folder("volume")
        self.start_client("bare")
        self.start_client("half", host_volume("data", folder))
        job = service(Count=3, Volumes={"a": volume("data"), "b": volume("photos")})
        self.assertIn("volume", str(self.api.placement_failure(job)["ConstraintFiltered"]))
        self.assertIn("photos", self.drover("why", "app").stdout)
        self.start_client("whole", host_volume("data", folder) + host_volume("photos", folder))
        self.assertEqual(self.api.wait_for_layout(3), {"whole": 3})

    def test_missing_path_stops_the_agent(self):
        agent = self.new_client("one", host_volume("data", self.sandbox.path / "absent"))
        agent.spawn()
        self.assertEqual(agent.wait_for_exit(), 1)
        self.assertIn(str(self.sandbox.path / "absent"), agent.log())


class Writers(IsolationCase):
    def test_are_not_placed_on_a_read_only_volume(self):
        self.start_agent(client=host_volume("data", self.sandbox.shared_folder("volume"), True))
        text = self.drover("job", "run", self.sandbox.write("app.hcl", JOB_FILE), code=2).text
        for shown in (text, self.drover("why", "app").text):
            self.assertRegex(shown, "data.*(read-only|writable)|(read-only|writable).*data")
        self.assertEqual(self.api.allocs(), [])


class Secrets(IsolationCase):
    def start_keeper(self, make=isolated):
        main = make(REST, Templates=[template("hidden", "secrets/key")])
        self.alloc = self.api.run(service(main, RestartPolicy=restarts(1)))
        resting()
        (self.folder,) = self.sandbox.mounts()
        self.assertEqual((self.folder / "key").read_text(), "hidden")

    def assert_gone(self):
        wait_until(lambda: not self.sandbox.mounts(), "the unmount")
        self.assertFalse((self.folder / "key").exists())

    def test_is_a_tmpfs_of_its_size(self):
        self.start_agent()
        script = "stat -fc %T secrets; head -c 5M /dev/zero > secrets/big; stat -c %s secrets/big"
        for make in (task, isolated):
            for more, megabytes in (({}, 1), ({"SecretsMB": 3}, 3)):
                main = make(script, Resources={"CPU": 10, "MemoryMB": 64} | more)
                self.assertEqual(self.lines(main), ["tmpfs", str(megabytes * 2**20)])

    def test_lasts_through_restarts_and_goes_at_the_end(self):
        self.start_agent()
        self.start_keeper()
        (self.folder / "own").touch()
        self.agent.kill()
        self.agent.start()
        first = resting()
        first.kill()
        resting(other_than=first)
        self.assertEqual(self.sandbox.mounts(), [self.folder])
        self.assertTrue((self.folder / "own").exists())
        self.assert_refused(self.api.fs("cat", self.alloc, "main/secrets/key"))
        self.api.stop()
        self.assert_gone()
        self.assertTrue(self.agent.alloc_dir(self.alloc).exists())

    def test_goes_if_the_task_ended_while_the_agent_was_dead(self):
        self.start_agent()
        self.api.run(batch(isolated("sleep 600; true", Templates=[template("a", "secrets/key")])))
        sleeper = resting()
        (self.folder,) = self.sandbox.mounts()
        self.agent.kill()
        sleeper.kill()
        self.agent.start()
        self.assert_gone()

    def test_is_rendered_again_after_a_reboot(self):
        self.start_agent()
        self.start_keeper(task)
        self.agent.power_off()
        subprocess.run(["umount", self.folder], check=True)
        self.agent.start()
        resting()
        self.assertEqual(self.sandbox.mounts(), [self.folder])
        self.assertEqual((self.folder / "key").read_text(), "hidden")

    def test_dev_agent_leaves_no_mount(self):
        self.start_agent(dev=True)
        self.start_keeper()
        self.agent.terminate()
        self.assertEqual(self.sandbox.mounts(), [])
        self.assertEqual(list(self.sandbox.tmp.iterdir()), [])

    def test_agent_without_root_warns_and_uses_the_disk(self):
        self.start_agent(dev=True, user=nobody())
        self.assertRegex(self.agent.log(), "(?i)warn.*secrets")
        self.assertEqual(self.lines(task("echo kept > secrets/key; cat secrets/key")), ["kept"])
