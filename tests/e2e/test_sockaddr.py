"""Address templates in the agent's configuration. The parity cases cover their language."""

from harness import private_machine
from harness.case import Case, needs_root
from harness.cluster import OPEN
from harness.private_machine import accepts

LAN = "{{ GetInterfaceIP `^lan$` }}"
NOTHING = "{{ GetInterfaceIP `nothing` }}"
LOCAL_HTTP = 'addresses { http = "127.0.0.1" }\n'
CANDIDATES = "127.0.0.1", "10.1.2.3", "172.16.0.4", "11.22.33.44", "fd00:1::5"


@needs_root
class Templates(Case):
    def setUp(self):
        private_machine.enter()
        private_machine.add_links()
        super().setUp()

    def listening(self, port):
        return [address for address in CANDIDATES if accepts(address, port)]

    def validate(self, text, code):
        base = 'data_dir = "/srv/agent"\nserver { enabled = true }\nclient { enabled = true }\n'
        path = self.sandbox.write("tried.hcl", base + text)
        return self.drover("config", "validate", path, code=code).text

    def test_private_address_is_on_the_link_of_the_default_route(self):
        self.start_agent(client=None, extra=OPEN + LOCAL_HTTP + 'bind_addr = "{{ GetPrivateIP }}"')
        self.assertEqual(self.listening(self.agent.rpc_port), ["172.16.0.4"])

    def test_flag_takes_a_template(self):
        self.start_agent(client=None, extra=OPEN + LOCAL_HTTP, flags=["-bind={{ GetPublicIP }}"])
        self.assertEqual(self.listening(self.agent.rpc_port), ["11.22.33.44"])

    def test_http_listens_on_each_address(self):
        sixth = "{{ GetPrivateInterfaces | include `type` `IPv6` | attr `address` }}"
        self.start_agent(
            client=None, extra=OPEN + f'addresses {{ http = "127.0.0.1 {LAN} {sixth} {LAN}" }}')
        self.assertEqual(self.listening(self.api.port), ["127.0.0.1", "10.1.2.3", "fd00:1::5"])

    def test_no_address_is_exposed_unasked(self):
        for addresses in LAN, f"127.0.0.1 {LAN}", "127.0.0.1 10.1.2.3":
            with self.subTest(addresses):
                agent = self.new_agent(client=None, extra=f'addresses {{ http = "{addresses}" }}')
                self.assertIn("refusing to listen on 10.1.2.3:", self.refusal_to_start(agent))

    def test_advertised_address_may_have_a_port(self):
        self.start_agent(client=None, extra=f'advertise {{ rpc = "{LAN}:5647" }}')
        self.assertEqual(self.api.get("/v1/status/leader"), "10.1.2.3:5647")

    def test_node_takes_the_address_of_the_chosen_link(self):
        link = "{{ GetAllInterfaces | include `network` `100.64.0.0/10` | attr `name` }}"
        self.start_agent(client=f'network_interface = "{link}"')
        self.assertEqual(self.api.node()["Attributes"]["unique.network.ip-address"], "100.64.0.7")

    def test_several_results_are_named(self):
        agent = self.new_agent(client=None, extra=OPEN + 'bind_addr = "{{ GetPublicIPs }}"')
        said = self.refusal_to_start(agent)
        for fact in "bind_addr", "11.22.33.44", "2a00:7::9":
            self.assertIn(fact, said)

    def test_no_result_does_not_mean_every_address(self):
        for key, text in (
            ("bind_addr", f'bind_addr = "{NOTHING}"'),
            ("addresses.rpc", f'addresses {{ rpc = "{NOTHING}" }}'),
            ("network_interface", f'client {{ network_interface = "{NOTHING}" }}')
        ):
            with self.subTest(key):
                self.assertIn(key, self.refusal_to_start(self.new_agent(extra=OPEN + text)))

    def test_validate_refuses_a_template_that_no_machine_could_run(self):
        said = self.validate('client { network_interface = "{{ GetAnything }}" }', 1)
        self.assertIn("GetAnything", said)

    def test_validate_warns_of_what_only_this_machine_lacks(self):
        for value in NOTHING, "elsewhere0":
            with self.subTest(value):
                said = self.validate(f'client {{ network_interface = "{value}" }}', 0)
                self.assertRegex(said, "(?i)warn.*network.interface")
