"""A lost variables.key costs the variables and nothing else, and only with -discard-variables."""

import base64
import os

from harness.case import Case
from harness.jobs import unplaceable
from harness.servers import EtcdCase

FLAG = "-discard-variables"
COUNTED = r"(?i)\b3 variables"


def new_key():
    return base64.b64encode(os.urandom(32))


def fill(api):
    api.register(unplaceable())
    for path in "a", "b", "nomad/jobs/app":
        api.put_variable(path, word="sealed")


class OnlyVariablesGo:
    def assert_only_variables_went(self, api):
        self.assertEqual((api.job_ids(), api.get("/v1/vars")), (["app"], []))
        api.put_variable("new", word="fresh")

    def assert_starts_plainly(self, agent):
        agent.start()
        self.assertEqual([each["Path"] for each in agent.api.get("/v1/vars")], ["new"])
        self.assertEqual(agent.api.get("/v1/var/new")["Items"], {"word": "fresh"})


class Start(OnlyVariablesGo, Case):
    def setUp(self):
        super().setUp()
        self.start_agent(client=None)
        fill(self.api)
        self.agent.terminate()
        self.key = self.agent.data_dir / "server/variables.key"
        self.discarding = self.new_agent(client=None, flags=[FLAG])

    def check_discard(self):
        self.assertIn(FLAG, self.refusal_to_start(self.agent))
        self.discarding.start()
        self.assertRegex(self.discarding.log(), COUNTED)
        self.assert_only_variables_went(self.discarding.api)
        self.discarding.kill()
        self.assert_starts_plainly(self.agent)

    def test_lost_key(self):
        self.key.unlink()
        self.check_discard()

    def test_other_key(self):
        self.key.write_bytes(new_key())
        self.check_discard()

    def test_right_key_loses_nothing(self):
        self.discarding.start()
        self.assertEqual(len(self.discarding.api.get("/v1/vars")), 3)
        self.assertEqual(self.discarding.api.get("/v1/var/a")["Items"], {"word": "sealed"})


class Restore(OnlyVariablesGo, Case):
    def setUp(self):
        super().setUp()
        self.start_agent(name="old", client=None)
        fill(self.api)
        self.drover("operator", "snapshot", "save", "backup.snap")

    def restore(self, *flags, code=0):
        return self.drover("operator", "snapshot", "restore", *flags, "backup.snap", code=code).text

    def test_under_another_key(self):
        self.start_agent(name="new", client=None)
        self.assertIn(FLAG, self.restore(code=1))
        self.assertEqual(self.api.job_ids(), [])
        self.restore(FLAG)
        self.assert_only_variables_went(self.api)
        self.agent.kill()
        self.assert_starts_plainly(self.agent)

    def test_by_the_api(self):
        self.start_agent(name="new", client=None)
        snapshot = (self.sandbox.path / "backup.snap").read_bytes()
        self.api.put("/v1/operator/snapshot", snapshot, discard_variables="true")
        self.assert_only_variables_went(self.api)

    def test_right_key_loses_nothing(self):
        self.restore(FLAG)
        self.assertEqual(self.api.get("/v1/var/a")["Items"], {"word": "sealed"})


class OnEtcd(OnlyVariablesGo, EtcdCase):
    server_count = 1

    def test_cluster_takes_a_new_key(self):
        fill(self.api)
        self.server.terminate()
        self.key_file.write_bytes(new_key())
        self.assertIn(FLAG, self.refusal_to_start(self.server))
        discarding = self.new_server("discarding", flags=[FLAG])
        discarding.start()
        self.assert_only_variables_went(discarding.api)
        discarding.wait_for_log(COUNTED)
        discarding.terminate()
        self.assert_starts_plainly(self.server)
