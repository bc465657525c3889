"""Drover accepts each job, configuration, policy and manifest in the manual's code blocks."""

import re

from harness.acl import AclCase
from test_manual_pages import PAGES, blocks

TASK = 'task "main" {{\ndriver = "exec"\nconfig {{ command = "true" }}\n{}\n}}\n'
GROUP = 'group "main" {{\nnetwork {{\nport "http" {{}}\n}}\n{}\n}}\n'
JOB = 'job "main" {{\ntype = "{}"\n{}\n}}\n'
LEAST_AGENT = 'data_dir = "/var/lib/drover"\nserver { enabled = true }\n'
VOLUME = 'volume "db" {\ntype = "host"\nsource = "data"\n}\n'


def in_task(text):
    return JOB.format("service", GROUP.format(VOLUME + TASK.format(text)))


def in_group(text):
    return JOB.format("service", GROUP.format(text + TASK.format("")))


def in_batch_job(text):
    return JOB.format("batch", text + GROUP.format(TASK.format("")))


def with_a_task(group):
    return JOB.format("service", group.rstrip().removesuffix("}") + TASK.format("") + "}")


# What makes a whole job of a block, by the block's first word.
COMPLETIONS = {
    "job": str, "variable": str, "group": with_a_task,
    **dict.fromkeys(["periodic", "parameterized"], in_batch_job),
    **dict.fromkeys(["constraint", "service", "toleration", "update", "volume"], in_group),
    **dict.fromkeys(["artifact", "identity", "secret", "template", "volume_mount"], in_task)}
POLICIES = {"namespace", "node", "agent", "operator"}


class Blocks(AclCase):
    def check_hcl(self, text):
        first_word = re.search(r"^\w+", text, re.M)[0]
        path = self.sandbox.write("block.hcl", COMPLETIONS.get(first_word, str)(text))
        if first_word in COMPLETIONS:
            self.drover("job", "validate", path)
        elif first_word == "jobset":
            self.drover("jobset", "validate", path)
        elif first_word in POLICIES:
            self.drover("acl", "policy", "apply", "block", path)
        else:
            rest = self.sandbox.write("rest.hcl", "" if "data_dir =" in text else LEAST_AGENT)
            self.assertNotIn("no meaning", self.drover("config", "validate", rest, path).text)

    def test_hcl(self):
        found = [(page, text) for page in PAGES for text in blocks(page, "hcl")]
        self.assertTrue(found)
        for page, text in found:
            with self.subTest(page.name, block=text[:60]):
                self.check_hcl(text)

    def test_manifests(self):
        found = [text for page in PAGES for text in blocks(page, "yaml") if "apiVersion:" in text]
        self.assertTrue(found)
        for text in found:
            with self.subTest(text[:60]):
                self.assertNotIn("Warning", self.drover("jobset", "validate", "-", stdin=text).text)

    def test_a_wrong_block_would_fail(self):
        for text in (
                "client { enbled = true }", "ports { serf = 1 }", "template { dta = 1 }",
                'node { policy = "x" }'):
            with self.subTest(text), self.assertRaises(AssertionError):
                self.check_hcl(text)
