"""Files as Nomad's users write them, taken from validation to a running agent.

Peers that find each other, and a check that fails briefly, are parity cases under `catalog`.
"""

from harness.case import Case
from harness.jobs import batch, task

LOOPBACK_BY_TEMPLATE = r"""
client {
  network_interface = "{{ GetAllInterfaces | include \"name\" \"^lo$\" | limit 1 | attr \"name\" }}"
}
"""

DOTTED_OPTION = """
client {
  enabled = true
  options {
    driver.raw_exec.enable = "1"
  }
}
"""

GROUP_CONSUL = """\
job "app" {
  group "group" {
    consul {}

    task "main" {
      driver = "docker"
      config { image = "busybox:test" }
    }
  }
}
"""


class Habits(Case):
    def start_validated(self, text, **options):
        base = 'data_dir = "/srv/agent"\nserver { enabled = true }\n'
        paths = self.sandbox.write("base.hcl", base), self.sandbox.write("tried.hcl", text)
        self.drover("config", "validate", *paths)
        self.start_agent(extra=text, **options)

    def test_interface_by_a_template_with_escaped_quotes(self):
        self.start_validated(LOOPBACK_BY_TEMPLATE)
        self.assertEqual(self.api.node()["Attributes"]["unique.network.ip-address"], "127.0.0.1")

    def test_option_with_dots_and_no_quotes_enables_the_driver(self):
        self.start_validated(DOTTED_OPTION, client=None)
        self.api.run(batch(task("true")), "complete")

    def test_error_in_a_groups_consul_marks_that_block(self):
        path = self.sandbox.write("app.nomad.hcl", GROUP_CONSUL)
        said = self.drover("job", "validate", path, code=1).text
        self.assertIn("app.nomad.hcl:3:", said)
        self.assertIn("consul {}", said)
