"""A node that finds its server by a name, by EC2's tags or by a program."""

import json
from contextlib import closing

from harness import private_machine
from harness.aws import Moto
from harness.aws_wire import DENIED, KEYS, REGION, Keys
from harness.case import Case, needs_root
from harness.ec2 import Ec2, Machine
from harness.lifecycle import isolated
from harness.metadata import Metadata
from harness.waiting import wait_until

HERE, THERE, NOBODY = "127.0.0.7", "127.0.0.8", "127.0.0.9"
BY_TAG = "provider=aws tag_key=role tag_value=server"
IN_REGION = f"{BY_TAG} region={REGION}"


@needs_root
class JoiningCase(Case):
    """What is discovered has no port, so the server needs 4647, and so a network of its own."""

    def setUp(self):
        private_machine.enter()
        super().setUp()
        self.sandbox.env = isolated(self.sandbox.env, self.sandbox.path, self.api.address)

    def start_server(self, address=HERE):
        self.start_agent(
            name="server", client=None,
            extra=f'ports {{ rpc = 4647 }}\naddresses {{ rpc = "{address}" }}')

    def move_server(self, address):
        self.agent.terminate()
        self.start_server(address)

    def new_node(self, *entries, more=""):
        node = self.new_agent(name="one", server=None, client=f"""
            server_join {{
              retry_join     = {json.dumps(entries)}
              retry_interval = "100ms"
              {more}
            }}""")
        node.witness = self.api
        return node

    def assert_joins(self, node):
        """Asks through the node, since a server may remember it as ready from before."""
        node.witness = node.api
        node.wait_until_ready()
        self.assertEqual(self.api.nodes()["one"]["Status"], "ready")

    def join(self, *entries):
        node = self.new_node(*entries)
        node.spawn()
        self.assert_joins(node)
        return node


class ByName(JoiningCase):
    def setUp(self):
        super().setUp()
        self.names = private_machine.HostNames(self.sandbox)
        self.start_server()

    def test_every_address_of_a_name_is_tried(self):
        self.names.set({"servers.test": [NOBODY, HERE]})
        self.join("servers.test")

    def test_name_that_comes_late(self):
        node = self.new_node("servers.test")
        node.spawn()
        node.wait_for_log("servers.test")
        self.names.set({"servers.test": [HERE]})
        self.assert_joins(node)

    def test_name_is_looked_up_again_when_the_server_moves(self):
        self.names.set({"servers.test": [HERE]})
        node = self.join("servers.test")
        self.names.set({"servers.test": [THERE]})
        self.move_server(THERE)
        self.assert_joins(node)

    def test_retry_max_ends_a_node_that_never_joined(self):
        node = self.new_node(NOBODY, more="retry_max = 2")
        self.assertIn("retry_max", self.refusal_to_start(node))


class ByProgram(JoiningCase):
    def test_addresses_are_what_it_prints(self):
        self.start_server()
        self.join("exec=false", f"exec=echo {NOBODY} {HERE}")


class ByTag(JoiningCase):
    def setUp(self):
        super().setUp()
        self.ec2 = self.enterContext(closing(Ec2()))
        self.ec2.machines = [Machine(HERE)]
        self.sandbox.env |= KEYS.env | {"AWS_ENDPOINT_URL_EC2": self.ec2.url}

    def test_running_instances_with_the_tag_are_asked_for(self):
        self.start_server()
        self.join(IN_REGION)
        self.assertEqual(self.ec2.calls[0].parameters, {
            "Version": "2016-11-15",
            "Filter.1.Name": "tag:role", "Filter.1.Value.1": "server",
            "Filter.2.Name": "instance-state-name", "Filter.2.Value.1": "running"})

    def test_server_on_a_later_page(self):
        self.ec2.machines = [Machine(None), Machine(NOBODY), Machine(HERE)]
        self.start_server()
        self.assertNotIn("127.9.9.9", self.join(IN_REGION).log())

    def test_public_address(self):
        self.ec2.machines = [Machine(NOBODY, public=HERE)]
        self.start_server()
        self.join(f"{IN_REGION} addr_type=public_v4")

    def test_sixth_version_address(self):
        self.ec2.machines = [Machine(NOBODY, sixth="::1")]
        self.start_server("::1")
        self.join(f"{IN_REGION} addr_type=public_v6")

    def test_value_in_quotes(self):
        self.ec2.machines = [Machine(HERE, role="a server=1")]
        self.start_server()
        self.join(f'provider=aws region={REGION} tag_key=role tag_value="a server=1"')

    def test_entrys_own_endpoint_and_keys_win_and_are_not_logged(self):
        other = self.enterContext(closing(Ec2()))
        other.machines, other.keys = [Machine(HERE)], [Keys("AKIAOWN", "hush-hush")]
        other.refuse("DescribeInstances", DENIED, times=1)
        self.start_server()
        node = self.join(
            f"{IN_REGION} endpoint={other.url} access_key_id=AKIAOWN secret_access_key=hush-hush")
        self.assertIn("AccessDenied", node.log())
        self.assertNotIn("hush-hush", node.log() + node.api.request("GET", "/v1/agent/self").text)
        self.assertEqual(self.ec2.calls, [])

    def test_region_and_keys_come_from_the_instance(self):
        keys = Keys("ASIAROLE", token="of-the-role")
        self.ec2.keys = [keys]
        metadata = self.enterContext(closing(Metadata()))
        metadata.set("placement/region", REGION)
        metadata.set("placement/availability-zone", f"{REGION}b")
        metadata.serve(
            "/latest/dynamic/instance-identity/document", json.dumps({"region": REGION}).encode())
        metadata.set("iam/security-credentials/", "node")
        metadata.set("iam/security-credentials/node", json.dumps({
            "Code": "Success", "AccessKeyId": keys.id, "SecretAccessKey": keys.secret,
            "Token": keys.token, "Expiration": "2999-01-01T00:00:00Z"}))
        self.sandbox.env = {
            name: text for name, text in self.sandbox.env.items() if name not in KEYS.env
        } | metadata.env
        self.start_server()
        self.join(BY_TAG)

    def test_node_waits_for_its_first_server(self):
        self.ec2.machines = [Machine(HERE, state="pending")]
        self.start_server()
        node = self.new_node(IN_REGION)
        node.spawn()
        self.ec2.wait_for_calls("DescribeInstances", 2)
        self.assertEqual(self.api.nodes(), {})
        self.ec2.machines = [Machine(HERE)]
        self.assert_joins(node)

    def test_node_finds_a_server_that_replaced_its_own(self):
        self.start_server()
        node = self.join(IN_REGION)
        self.ec2.machines = [Machine(THERE)]
        self.move_server(THERE)
        self.assert_joins(node)

    def test_plain_address_serves_while_ec2_refuses(self):
        self.ec2.refuse("DescribeInstances", DENIED)
        node = self.new_node(IN_REGION, HERE)
        node.spawn()
        wait_until(lambda: self.ec2.calls, "a refused call")
        self.start_server()
        self.assert_joins(node)

    def test_validate_refuses_an_entry_that_could_never_work(self):
        for entry, mention in (
            ("provider=gce tag_value=server", "provider=gce"),
            ("provider=aws tag_value=server", "tag_key"),
            (f"{BY_TAG} addr_type=nearest", "private_v4"),
            (f"{BY_TAG} region", "region")
        ):
            with self.subTest(entry):
                path = self.sandbox.write_json("tried.json", {
                    "data_dir": "/srv/agent",
                    "client": {"enabled": True, "server_join": {"retry_join": [entry]}}})
                said = self.drover("config", "validate", path, code=1).text
                self.assertIn(mention, said)
                self.assertNotIn("is not an address", said)
        self.assertEqual(self.ec2.calls, [])


class WithMoto(JoiningCase):
    def test_one_permission_is_enough(self):
        moto = self.keep(Moto(self.sandbox))
        moto.start()
        moto.query(
            "ec2", "RunInstances", ImageId="ami-0", MinCount=1, MaxCount=1, PrivateIpAddress=HERE,
            TagSpecification_1_ResourceType="instance", TagSpecification_1_Tag_1_Key="role",
            TagSpecification_1_Tag_1_Value="server")
        keys = moto.add_user("node", json.dumps({"Version": "2012-10-17", "Statement": [
            {"Effect": "Allow", "Action": "ec2:DescribeInstances", "Resource": "*"}]}))
        self.sandbox.env |= keys.env | {"AWS_ENDPOINT_URL": moto.url}
        self.start_server()
        self.join(IN_REGION)
