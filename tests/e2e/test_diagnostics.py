"""A mistake in a job file is shown with its place, its line and a suggestion."""

import re

from harness.case import AgentCase
from harness.jobs import job_file


class Diagnostics(AgentCase):
    def assert_points_at(self, source, word, suggestion=None, command="validate", code=1):
        """The error is at the first `word` in the source."""
        self.sandbox.write("app.hcl", source)
        lines = source.removeprefix("\ufeff").splitlines()
        number, line = next((n, line) for n, line in enumerate(lines, 1) if word in line)
        stderr = self.drover("job", command, "app.hcl", code=code).stderr
        pattern = rf"app\.hcl:{number}:{line.index(word) + 1}: error: .*"
        if suggestion:
            pattern += re.escape(f'Did you mean "{suggestion}"?')
        self.assertRegex(stderr, pattern)
        self.assertIn(line.strip(), stderr)

    def test_misspelt_attribute(self):
        self.assert_points_at(job_file(task='kill_timout = "1s"'), "kill_timout", "kill_timeout")

    def test_misspelt_block(self):
        self.assert_points_at(job_file(task="resorces {}"), "resorces", "resources")

    def test_misspelt_driver_key_in_every_command(self):
        source = job_file(config='comand = "/bin/true"')
        for command, code in (("validate", 1), ("plan", 255), ("run", 1)):
            self.assert_points_at(source, "comand", "command", command, code)
        self.assertEqual(self.api.job_ids(), [])

    def test_misspelt_function(self):
        self.assert_points_at(job_file(job='region = lowr("GLOBAL")'), "lowr", "lower")

    def test_syntax_error(self):
        self.assert_points_at(job_file(group="count = 1 + @"), "@")

    def test_columns_count_characters_whatever_the_encoding(self):
        source = "\ufeff" + job_file(job='meta { a = "世界é${lowr("A")}" }').replace("\n", "\r\n")
        self.assert_points_at(source, "lowr", "lower")

    def test_bad_value(self):
        self.sandbox.write("app.hcl", job_file(task='kill_timeout = "soon"'))
        stderr = self.drover("job", "validate", "app.hcl", code=1).stderr
        self.assertRegex(stderr, r"app\.hcl:9:\d+: error: ")
        self.assertIn('kill_timeout = "soon"', stderr)

    def test_files_that_hold_no_job(self):
        for content in (b"", b'job "app" {', b'job "app" { a = <<EOT\n', bytes(range(256))):
            self.sandbox.write("app.hcl", content)
            self.assertIn("app.hcl", self.drover("job", "validate", "app.hcl", code=1).stderr)
        self.assertIn("absent.hcl", self.drover("job", "validate", "absent.hcl", code=1).stderr)
