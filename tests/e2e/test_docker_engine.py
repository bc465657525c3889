"""Finding the engine, hearing its warnings, and sweeping it."""

import json
import uuid
from pathlib import Path

from harness.api import events
from harness.docker import DockerCase, docker_file
from harness.jobs import batch, task
from harness.waiting import wait_until


class Endpoint(DockerCase):
    engine_flags = "--host", "tcp://127.0.0.1:2375", "--tls=false"

    def test_docker_host_is_the_default(self):
        self.sandbox.env["DOCKER_HOST"] = self.engine.endpoint
        self.start_agent(endpoint="")
        self.assertEqual(self.output("echo hello"), "hello")
        self.assertEqual(
            self.api.node()["Attributes"]["driver.docker.version"],
            self.engine.get("/version")["Version"])

    def test_setting_wins_and_may_be_tcp(self):
        self.sandbox.env["DOCKER_HOST"] = f"unix://{self.sandbox.path}/absent.sock"
        self.start_agent(endpoint="tcp://127.0.0.1:2375")
        alloc = self.launch()
        self.assertEqual(self.drover("alloc", "exec", alloc["ID"], "cat", stdin="hi").stdout, "hi")

    def test_node_takes_containers_only_once_the_engine_is_there(self):
        self.engine.end()
        self.start_agent()
        self.assertIn("docker.sock", self.drover("node", "status", self.agent.node_id).text)
        self.assertIn("docker", self.drover("job", "run", "-", stdin=docker_file(), code=2).text)
        self.api.run(batch(task("true"), name="other"), "complete")
        self.engine.start()
        self.api.wait_for_alloc("running")


class Warnings(DockerCase):
    def test_each_is_an_event(self):
        # This engine then has two things to warn of. The setting is of the test's own namespace.
        self.engine.end()
        Path("/proc/sys/net/ipv4/ip_forward").write_text("0")
        self.engine.start()
        image = self.engine.load_foreign_image()
        body = {"Image": image, "Cmd": ["true"], "HostConfig": {}}
        said = json.loads(self.engine.request("POST", "/containers/create", body))["Warnings"]
        self.assertGreaterEqual(len(said), 2, said)

        self.start_agent()
        alloc = self.launch(image=image)
        self.assertEqual(
            [event["DisplayMessage"] for event in events(alloc, kind="Driver Warning")], said)
        self.assertIn(said[0], self.drover("alloc", "status", alloc["ID"]).stdout)


class Sweep(DockerCase):
    def plant(self, name, node_id=None, **options):
        alloc_id = str(uuid.uuid4())
        self.engine.run(name, **options, labels={
            "drover.node_id": node_id or self.agent.node_id, "drover.alloc_id": alloc_id,
            "drover.run": f"{alloc_id}.1"})

    def wait_for_removal(self, *names):
        wait_until(lambda: not set(names) & set(self.engine.containers()), f"the end of {names}")

    def test_takes_only_this_nodes_strays(self):
        self.start_agent('gc {\ndangling_containers { period = "500ms" }\n}')
        alloc = self.launch()
        self.engine.run("unlabelled")
        self.plant("other-nodes", str(uuid.uuid4()))
        kept = self.engine.containers()
        self.plant("never-started", start=False)
        self.plant("stray", start=False)
        self.wait_for_removal("stray", "never-started")
        self.assertEqual(self.engine.containers(), kept)
        self.assertEqual(events(self.api.alloc(alloc), kind="Terminated"), [])

    def test_runs_at_the_agents_start_and_the_engines_return(self):
        self.start_agent()
        self.agent.terminate()
        self.plant("first")
        self.agent.start()
        self.wait_for_removal("first")
        self.plant("second", start=False)
        self.engine.end()
        self.wait_for_health(False)
        self.engine.start()
        self.wait_for_removal("second")

    def check_spared(self, setting):
        self.start_agent(f'gc {{\ndangling_containers {{\nperiod = "100ms"\n{setting}\n}}\n}}')
        self.plant("stray", start=False)
        self.agent.terminate()
        self.agent.start()
        self.output("true")
        self.assertIn("stray", self.engine.containers())

    def test_dry_run_only_tells(self):
        self.check_spared("dry_run = true")
        self.agent.wait_for_log(f"stray|{self.engine.get('/containers/stray/json')['Id'][:12]}")

    def test_can_be_turned_off(self):
        self.check_spared("enabled = false")
