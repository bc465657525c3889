"""What a task finds when it starts: variables, folders and user."""

import os

from harness import processes
from harness.case import AgentCase, needs_root, nobody
from harness.jobs import batch, service, task, template
from harness.waiting import wait_until


class EnvironmentCase(AgentCase):
    client = 'meta {\n rack = "r2"\n }'

    def output(self, job):
        """Runs a batch job to its end, and returns what it printed."""
        self.alloc = self.api.run(job, "complete")
        self.folder = self.agent.alloc_dir(self.alloc)
        return self.api.logs(self.alloc)

    def variables(self, job):
        return dict(item.split("=", 1) for item in self.output(job).split("\0") if item)

    def assert_has(self, variables, expected):
        self.assertEqual({name: variables.get(name) for name in expected}, expected)


class Variables(EnvironmentCase):
    def test_identity_folders_and_resources(self):
        variables = self.variables(batch(task("env -0")))
        self.assert_has(variables, {
            "NOMAD_ALLOC_ID": self.alloc["ID"],
            "NOMAD_SHORT_ALLOC_ID": self.alloc["ID"][:8],
            "NOMAD_ALLOC_NAME": "app.group[0]",
            "NOMAD_ALLOC_INDEX": "0",
            "NOMAD_TASK_NAME": "main",
            "NOMAD_GROUP_NAME": "group",
            "NOMAD_JOB_ID": "app",
            "NOMAD_JOB_NAME": "app",
            "NOMAD_NAMESPACE": "default",
            "NOMAD_REGION": "global",
            "NOMAD_DC": "dc1",
            "NOMAD_CPU_LIMIT": "10",
            "NOMAD_MEMORY_LIMIT": "128",
            "NOMAD_ALLOC_DIR": f"{self.folder}/alloc",
            "NOMAD_TASK_DIR": f"{self.folder}/main/local",
            "NOMAD_SECRETS_DIR": f"{self.folder}/main/secrets",
            "PWD": f"{self.folder}/main",
        })
        for name in ("alloc/data", "alloc/tmp", "alloc/logs", "main/local", "main/tmp"):
            self.assertTrue((self.folder / name).is_dir(), name)

    def test_ports(self):
        port = str(self.sandbox.reserve_port())
        networks = [{"ReservedPorts": [{"Label": "Web", "Value": int(port)}]}]
        variables = self.variables(batch(task("env -0"), Networks=networks))
        self.assert_has(variables, {
            "NOMAD_PORT_Web": port,
            "NOMAD_HOST_PORT_Web": port,
            "NOMAD_ADDR_Web": f"{variables['NOMAD_IP_Web']}:{port}",
        })

    def test_innermost_meta_wins(self):
        job = batch(task("env -0", Meta={"c": "task"}), Meta={"b": "group", "c": "group"})
        variables = self.variables(job | {"Meta": {"a": "job", "b": "job", "c": "job"}})
        self.assert_has(variables, {
            "NOMAD_META_a": "job",
            "NOMAD_META_b": "group",
            "NOMAD_META_c": "task",
            "NOMAD_META_C": "task",
        })

    def test_env_is_interpolated(self):
        env = {
            "PLAIN": "grüße, 世界 = 'x'\ny",
            "NODE": "${attr.kernel.name} ${node.datacenter} ${meta.rack} ${NOMAD_TASK_NAME}",
        }
        variables = self.variables(batch(task("env -0", Env=env)))
        self.assert_has(variables, {"PLAIN": env["PLAIN"], "NODE": "linux dc1 r2 main"})

    def test_arguments_are_interpolated_and_never_split(self):
        config = {"command": "printf", "args": ["[%s]", "${NOMAD_JOB_ID} ${meta.rack}", "", "*"]}
        self.assertEqual(self.output(batch(task(Config=config))), "[app r2][][*]")


class Process(EnvironmentCase):
    def test_inherits_no_descriptors_or_signal_settings(self):
        def sleepers():
            return [p for p in processes.descendants() if p.name == "sleep"]

        self.api.run(service(task(Config={"command": "/bin/sleep", "args": ["600"]})))
        (process,) = wait_until(sleepers, "the task")
        for mask in ("SigBlk", "SigIgn"):
            standard_signals = int(process.status(mask), 16) & (2**31 - 1)
            self.assertEqual(standard_signals, 0, mask)
        wait_until(  # The loader opens files of its own for a moment.
            lambda: sorted(os.listdir(f"/proc/{process.pid}/fd")) == ["0", "1", "2"],
            "the task to hold only the standard descriptors")

    @needs_root
    def test_user_can_use_its_folders(self):
        script = """
            set -e
            touch "$NOMAD_TASK_DIR/a" "$NOMAD_SECRETS_DIR/a" "$NOMAD_ALLOC_DIR/data/a"
            echo $(id -u) $(id -G) $(cat local/out)
        """
        job = batch(task(script, User="nobody", Templates=[template("readable")]))
        self.assertEqual(self.output(job), f"{nobody().pw_uid} {nobody().pw_gid} readable\n")

    def test_unknown_user_fails_the_task(self):
        self.api.run(batch(task("note start", User="no-such-user")), "failed")
        self.assertEqual(self.journal.story(), [])
