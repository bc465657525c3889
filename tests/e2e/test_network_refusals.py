"""`job run` and `why` name what keeps a node from giving a group its network."""

from harness.alloc_networks import BRIDGE, NODE, ONE_ADDRESS, CniCase, ruleset
from harness.case import nobody

JOB = """
job "app" {{
  update {{ max_parallel = 0 }}
  group "group" {{
    network {{ mode = "{mode}" }}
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


class Named(CniCase):
    def assert_named(self, mode, *facts):
        output = self.sandbox.new_file("run-", ".log")
        command = self.drover.spawn(
            "job", "run", self.sandbox.write("app.hcl", JOB.format(mode=mode)), output=output)
        self.assertNotEqual(command.wait(20), 0, output.read_text())
        for text in output.read_text(), self.drover("why", "app").text:
            for fact in facts:
                self.assertIn(fact, text)
        self.assertEqual(self.api.allocs(), [])

    def test_missing_plugin_until_it_is_installed(self):
        self.define("first", "absent")
        self.start_node()
        self.assert_named("cni/net", "absent", "cni_path")
        (self.plugins / "last").rename(self.plugins / "absent")
        self.api.wait_for_alloc("running")

    def test_missing_address_plugin(self):
        self.define({"type": "bridge", "ipam": {"type": "absent"}})
        self.start_node()
        self.assert_named("cni/net", "absent", "cni_path")

    def test_unknown_network(self):
        self.start_node()
        self.assert_named("cni/other", "cni/other")

    def test_damaged_file(self):
        file = self.sandbox.write("cni/net.conflist", '{"name": "net", ')
        self.start_node()
        self.assert_named("cni/net", str(file))

    def test_full_subnet_until_an_address_is_free(self):
        self.start_node(ONE_ADDRESS)
        self.start_job("holder")
        self.assert_named("bridge", "subnet")
        self.api.stop("holder")
        self.api.wait_for_alloc("running")

    def test_overlapping_route(self):
        NODE.ip("route add 172.26.70.0/24 via 10.78.0.2")
        self.start_node()
        self.assert_named("bridge", "172.26.70.0/24", "bridge_network_subnet")
        self.assertEqual(ruleset(), "")

    def test_another_programs_bridge(self):
        NODE.ip(f"link add name {BRIDGE} up type bridge")
        NODE.ip(f"address add 192.168.5.1/24 dev {BRIDGE}")
        before = NODE.ip(f"-brief -4 address show dev {BRIDGE}").split()[2:]
        self.start_node()
        self.assert_named("bridge", "another program's", "bridge_network_name")
        self.assertEqual(NODE.ip(f"-brief -4 address show dev {BRIDGE}").split()[2:], before)

    def test_agent_without_root(self):
        self.sandbox.shared_folder("one")
        self.start_node(user=nobody())
        self.assert_named("bridge", "root")
        self.probe(self.node)
        self.assertNotRegex(self.node.log(), "(?i)warn.*network")
