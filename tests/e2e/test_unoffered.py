"""A job that asks for a driver, a device or a network that no node offers."""

from harness.case import AgentCase
from harness.cluster import ClusterCase
from harness.jobs import service, sized

UNOFFERED = "no node offers"

JOB = """
job "{name}" {{
  group "group" {{
    update {{ max_parallel = 0 }}
    {group}
    task "main" {{
      driver = "{driver}"
      config {{ {config} }}
      {task}
    }}
  }}
}}
"""


def write_job(sandbox, name, driver="raw_exec", config='command = "/bin/true"', group="", task=""):
    text = JOB.format(name=name, driver=driver, config=config, group=group, task=task)
    return sandbox.write(f"{name}.nomad.hcl", text)


class Lacks(AgentCase):
    def assert_warns(self, lack, why="constraint", **parts):
        path = write_job(self.sandbox, "app", **parts)
        for command, code in (["validate"], 0), (["plan"], 1), (["run", "-detach"], 0):
            said = " ".join(self.drover("job", *command, path, code=code).text.split())
            self.assertRegex(said, f"(?i)warning.*{UNOFFERED}.*{lack}", command)
        reason = self.api.wait_for_reason(UNOFFERED)
        self.assertIn(lack, reason["Message"])
        self.assertEqual(reason["Code"], why)
        said = self.drover("why", "app").text
        self.assertIn(lack, said)
        self.assertNotRegex(said, "(?i)capacity|room|exhausted")

    def test_driver(self):
        self.assert_warns("docker", driver="docker", config='image = "busybox:test"')

    def test_device(self):
        self.assert_warns("nvidia/gpu", task='resources {\ndevice "nvidia/gpu" {}\n}')

    def test_host_network(self):
        self.assert_warns(
            '"lan"', "network", group='network {\nport "p" { host_network = "lan" }\n}')


class Offers(ClusterCase):
    def test_one_node_with_the_driver_is_enough(self):
        path = write_job(self.sandbox, "app")
        self.assertNotIn(UNOFFERED, self.drover("job", "validate", path).text)
        self.start_client("one", 'options = { "driver.denylist" = "raw_exec" }')
        self.assertIn(UNOFFERED, self.api.register(service())["Warnings"])
        self.api.wait_for_reason(UNOFFERED)

        self.start_client("two")
        self.assertEqual(self.api.wait_for_alloc("running")["NodeName"], "two")
        self.assertNotIn(UNOFFERED, self.drover("job", "validate", path).text)

        self.assertFalse(self.api.register(service(sized(cpu=2000), name="big"))["Warnings"])
        self.assertEqual(self.api.wait_for_reason("cannot be placed", "big")["Code"], "no-capacity")
