"""What a docker task's config does to its container."""

import os
import unittest

from harness.docker import IMAGE, DockerCase, running
from harness.waiting import wait_until

MIB = 2**20
CORES = sorted(os.sched_getaffinity(0))


class Process(DockerCase):
    def test_command_args_and_entrypoint(self):
        self.start_agent()
        for name, lines, expected in (
            ("command", 'command = "echo"\nargs = ["a  b", "${NOMAD_JOB_ID}"]', "a  b command\n"),
            ("args", 'args = ["echo", "alone"]', "alone\n"),
            ("entry", 'entrypoint = ["echo", "1"]\ncommand = "2"\nargs = [3]', "1 2 3\n"),
            ("tty", 'command = "tty"\ntty = true\ninteractive = true', "/dev/pts/0\r\n"),
        ):
            with self.subTest(name):
                alloc = self.launch(status="complete", name=name, kind="batch", command=lines)
                self.assertEqual(self.api.logs(alloc), expected)

    def test_defaults(self):
        self.sandbox.env["AGENTS_OWN"] = "1"
        self.start_agent()
        alloc = self.launch(task='env { WORD = "of ${NOMAD_TASK_NAME}" }')
        env = self.engine.shell(alloc, "env").splitlines()
        for entry in (
            "WORD=of main", "PATH=/bin", "NOMAD_ALLOC_DIR=/alloc", "NOMAD_TASK_DIR=/local",
            "NOMAD_SECRETS_DIR=/secrets",
        ):
            self.assertIn(entry, env)
        self.assertNotIn("AGENTS_OWN=1", env)

        container = self.engine.inspect(alloc)
        labels = container["Config"]["Labels"]
        self.assertEqual(labels["drover.node_id"], self.agent.node_id)
        self.assertEqual(container["Name"], f"/drover-main-{alloc['ID']}-1")
        self.assertEqual(
            container["HostConfig"]["LogConfig"],
            {"Type": "json-file", "Config": {"max-file": "2", "max-size": "2m"}})

    def test_options_seen_from_inside(self):
        self.start_agent()
        alloc = self.launch(task='user = "1234:56"', config="""
            work_dir        = "/tmp"
            init            = true
            group_add       = ["78"]
            readonly_rootfs = true
            shm_size        = 8388608
            oom_score_adj   = 300
            security_opt    = ["no-new-privileges"]
            sysctl          = { "net.core.somaxconn" = "321" }
            ulimit {
              nofile = "200"
              nproc  = "4000:4242"
            }
            devices = [{ host_path = "/dev/zero", container_path = "/dev/nothing" }]""")
        for script, expected in {
            "pwd": "/tmp",
            "cat /proc/1/comm": "docker-init",
            "id -u; id -G": "1234\n56 78",
            "touch /tmp/file": "touch: /tmp/file: Read-only file system",
            "df -k /dev/shm | awk 'END { print $2 }'": "8192",
            "cat /proc/1/oom_score_adj": "300",
            "grep NoNewPrivs /proc/1/status": "NoNewPrivs:\t1",
            "cat /proc/sys/net/core/somaxconn": "321",
            # Now and then runc raises the soft limit on files, so it is shown on processes.
            "ulimit -Hn; ulimit -Su; ulimit -Hu": "200\n4000\n4242",
            "head -c 3 /dev/nothing | wc -c": "3",
        }.items():
            self.assertEqual(self.engine.shell(alloc, script), expected, script)

    def test_labels_runtime_and_logging(self):
        self.start_agent('extra_labels = ["job_name"]\nlogging { type = "local" }')
        alloc = self.launch(command=running("echo heard; sleep 600"), config="""
            runtime = "runc"
            labels {
              team = "of ${NOMAD_JOB_ID}"
            }
            healthchecks { disable = true }
            logging { type = "none" }""")
        container = self.engine.inspect(alloc)
        labels = container["Config"]["Labels"]
        self.assertEqual(labels["team"], "of app")
        self.assertEqual([labels[key] for key in labels if key.endswith("job_name")], ["app"])
        self.assertEqual(container["Config"]["Healthcheck"]["Test"], ["NONE"])
        self.assertEqual(container["HostConfig"]["LogConfig"]["Type"], "none")
        wait_until(lambda: self.api.logs(alloc) == "heard\n", "the output")

        tagged = 'logging {\ntype = "json-file"\nconfig { tag = "word" }\n}'
        for config, kind, tag in (("", "local", None), (tagged, "json-file", "word")):
            logging = self.engine.inspect(self.launch(config, name=kind))["HostConfig"]["LogConfig"]
            self.assertEqual((logging["Type"], logging["Config"].get("tag")), (kind, tag))

    def test_image_chooses_the_command_and_the_stop_signal(self):
        script = "trap 'exit 9' USR2; echo ready; sleep 600 & wait"
        self.engine.run("model", start=False)
        settings = {"Cmd": ["sh", "-c", script], "StopSignal": "SIGUSR2"}
        self.engine.request(
            "POST", "/commit", settings, container="model", repo="localhost/own", tag="1")
        self.start_agent()
        alloc = self.launch(image="localhost/own:1", command="")
        wait_until(lambda: self.api.logs(alloc), "the trap")
        self.api.stop()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 9)

    def test_mistakes_are_named(self):
        self.start_agent()
        for number, (config, fact) in enumerate((
            ('imagee = "x"', "imagee"),
            ('shm_size = "large"', "shm_size"),
            ('ulimit { nofile = "many" }', "nofile"),
            ('ports = ["nowhere"]', "nowhere"),
            ('volumes = ["alone:"]', "alone"),
            ('mount {\ntype = "odd"\ntarget = "/a"\n}', "odd"),
            ('network_mode = "missing"', "missing"),
            ('storage_opt = { quota = "1" }', "failed to create"),
            ('entrypoint = ["/no/such/program"]', "/no/such/program"),
            ('devices = [{ host_path = "/dev/absent" }]', "/dev/absent"),
        )):
            with self.subTest(config):
                self.assert_fails(config, fact, name=f"job-{number}")
        self.assert_fails("", "image", image="")
        self.assert_fails("", "lowercase", image=IMAGE.replace("busy", "BUSY"), name="upper")


class Limits(DockerCase):
    def limits(self, *keys, **options):
        settings = self.engine.inspect(self.launch(**options))["HostConfig"]
        return [settings[key] for key in keys]

    def test_memory_and_cpu(self):
        self.start_agent(client="cpu_total_compute = 4000")
        self.api.configure_scheduler(MemoryOversubscriptionEnabled=True)
        memory = "Memory", "MemorySwap", "MemoryReservation"
        self.assertEqual(
            self.limits(*memory, "CpuShares", "CpuQuota", resources="cpu = 250\nmemory = 50"),
            [50 * MIB, 50 * MIB, 0, 250, 0])
        self.assertEqual(
            self.limits(*memory, name="max", resources="memory = 50\nmemory_max = 80"),
            [80 * MIB, 80 * MIB, 50 * MIB])
        self.assertEqual(
            self.limits(
                "Memory", "MemoryReservation", "CpuPeriod", "CpuQuota", name="hard",
                resources="cpu = 1000\nmemory = 50",
                config="memory_hard_limit = 90\ncpu_hard_limit = true\ncpu_cfs_period = 40000"),
            [90 * MIB, 50 * MIB, 40000, 10000 * len(CORES)])

    def test_plugins_pids_limit_is_the_default_and_the_ceiling(self):
        self.start_agent("pids_limit = 50")
        self.assertEqual(self.limits("PidsLimit"), [50])
        self.assertEqual(self.limits("PidsLimit", name="less", config="pids_limit = 20"), [20])
        self.assert_fails("pids_limit = 51", "pids_limit", name="more")

    @unittest.skipUnless(len(CORES) >= 2, "needs two cores")
    def test_cores_are_kept_for_their_task(self):
        def cores(alloc):
            return os.sched_getaffinity(self.engine.process(alloc).pid)

        self.start_agent(client=f'reservable_cores = "{CORES[0]},{CORES[1]}"')
        earlier = self.launch(name="earlier")
        (own,) = cores(self.launch(resources="cores = 1\nmemory = 64"))
        wait_until(lambda: own not in cores(earlier), "the other task to move")
        self.assertNotIn(own, cores(self.launch(name="later")))
        self.api.stop()
        wait_until(lambda: own in cores(earlier), "the core to be shared again")
        self.assertEqual(cores(self.launch(f'cpuset_cpus = "{own}"', name="chosen")), {own})
