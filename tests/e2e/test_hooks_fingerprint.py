"""A node that asks the instance metadata service who it is."""

from harness.hooks import INSTANCE_ID, HookCase
from harness.metadata import Metadata

ASKS = "fingerprint_aws = true\n"


class Fingerprint(HookCase):
    def setUp(self):
        super().setUp()
        self.metadata = self.closing(Metadata())
        self.metadata.set("instance-id", "i-0")
        self.metadata.set("placement/availability-zone", "eu-west-1b")
        self.sandbox.env |= self.metadata.env

    def node(self, agent):
        return self.api.get(f"/v1/node/{agent.node_id}")

    def test_node_is_matched_by_what_it_was_told(self):
        node = self.node(self.start_client("node-0", ASKS))
        self.assertEqual(node["Attributes"][INSTANCE_ID], "i-0")
        self.assertEqual(
            (node["Attributes"]["platform.aws.placement.availability-zone"], node["Meta"]["zone"]),
            ("eu-west-1b", "eu-west-1b"))
        self.start_handler()
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.assertTrue(self.is_cordoned("i-0"))

    def test_zone_that_is_set_stays(self):
        node = self.node(self.start_client("one", ASKS + 'meta { zone = "mine" }'))
        self.assertEqual(node["Meta"]["zone"], "mine")

    def test_nothing_is_asked_by_default(self):
        self.assertNotIn(INSTANCE_ID, self.node(self.start_client())["Attributes"])
        self.assertEqual(self.metadata.visits, [])

    def test_agent_that_gets_no_answer_does_not_start(self):
        self.sandbox.env["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = self.nowhere
        agent = self.new_client("one", ASKS)
        agent.spawn()
        self.assertEqual(agent.wait_for_exit(), 1)
        self.assertIn("fingerprint_aws", agent.log())
        self.assertEqual(self.api.nodes(), {})
