"""What the command does without an agent."""

from harness.case import Case

COMMANDS = {
    "agent": [],
    "alloc": ["fs", "logs", "restart", "signal", "status", "stop"],
    "eval": ["list", "status"],
    "fleet": [],
    "job": [
        "history", "init", "inspect", "plan", "revert", "run", "scale", "status", "stop",
        "validate"],
    "namespace": ["apply", "delete", "list", "status"],
    "node": ["eligibility", "meta", "pool", "purge", "status"],
    "node meta": ["apply", "read"],
    "node pool": ["apply", "delete", "info", "jobs", "list", "nodes"],
    "operator": ["scheduler"],
    "operator scheduler": ["get-config", "set-config"],
    "server": ["members"],
    "status": [],
    "system": ["gc"],
    "version": [],
}


class Usage(Case):
    def test_help_on_every_command(self):
        overview = self.drover("-help").text
        for command, subcommands in COMMANDS.items():
            with self.subTest(command):
                words = command.split()
                self.assertIn(words[0], overview)
                summary = self.drover(*words, "-h").text
                self.assertIn(f"Usage: drover {command}", summary)
                for subcommand in subcommands:
                    self.assertIn(subcommand, summary)
                    text = self.drover(*words, subcommand, "--help").text
                    self.assertIn(f"Usage: drover {command} {subcommand}", text)

    def test_version(self):
        self.assertRegex(self.drover("version").stdout, r"^Drover v?\d+\.\d+")

    def test_unknown_flag(self):
        self.assertIn("absent", self.drover("job", "status", "-absent", code=1).stderr)

    def test_missing_argument(self):
        for command in (["job", "run"], ["job", "stop"], ["alloc", "logs"], ["job", "revert", "a"]):
            self.assertTrue(self.drover(*command, code=1).stderr, command)

    def test_absent_agent_is_named(self):
        self.assertIn(str(self.api.port), self.drover("job", "status", code=1).stderr)
