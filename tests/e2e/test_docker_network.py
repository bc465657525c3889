"""A container's ports, networks and names."""

import socket
from contextlib import suppress

from harness.api import NO_ANSWER, Api
from harness.docker import DockerCase, running
from harness.waiting import wait_until

WEB = running("echo hello > /tmp/index.html; httpd -p 8080 -h /tmp; sleep 600")


class Network(DockerCase):
    def assert_serves(self, port):
        def page():
            with suppress(*NO_ANSWER):
                return Api(int(port)).request("GET", "/").text

        self.assertEqual(wait_until(page, f"an answer on port {port}"), "hello\n")

    def variable(self, alloc, name):
        return self.engine.shell(alloc, f"echo ${name}")

    def test_ports(self):
        self.start_agent()
        alloc = self.launch('ports = ["http", "same", "fixed"]', command=WEB, group="""
            network {
              port "http" { to = 8080 }
              port "same" {}
              port "unlisted" {}
              port "fixed" {
                static = 9000
                to     = 8080
              }
            }""")
        self.assertEqual(self.variable(alloc, "NOMAD_PORT_http"), "8080")
        self.assert_serves(self.variable(alloc, "NOMAD_HOST_PORT_http"))
        self.assert_serves(9000)
        same = self.variable(alloc, "NOMAD_PORT_same")
        bindings = self.engine.inspect(alloc)["HostConfig"]["PortBindings"]
        self.assertCountEqual(bindings, ["8080/tcp", "8080/udp", f"{same}/tcp", f"{same}/udp"])
        self.assertEqual(bindings[f"{same}/udp"], [{"HostIp": "127.0.0.1", "HostPort": same}])

    def test_port_map_with_a_tasks_own_network(self):
        self.start_agent()
        alloc = self.launch(
            "port_map { http = 8080 }", command=WEB, resources='network {\nport "http" {}\n}')
        self.assertEqual(self.variable(alloc, "NOMAD_PORT_http"), "8080")
        self.assert_serves(self.variable(alloc, "NOMAD_HOST_PORT_http"))

    def test_port_that_another_program_holds(self):
        self.start_agent()
        with socket.create_server(("127.0.0.1", 9000)):
            self.assert_fails(
                'ports = ["http"]', "9000", "in use",
                group='network {\nport "http" { static = 9000 }\n}')

    def test_modes(self):
        self.start_agent()
        self.launch('network_mode = "host"', command=WEB)
        self.assert_serves(8080)
        links = self.output("ls /sys/class/net", 'network_mode = "none"', name="none").split()
        self.assertEqual([link for link in links if link in ("lo", "eth0")], ["lo"])

        subnets = [{"Subnet": "10.78.0.0/24"}, {"Subnet": "fd78::/64"}]
        network = {"Name": "own", "EnableIPv6": True, "IPAM": {"Config": subnets}}
        self.engine.request("POST", "/networks/create", network)
        alloc = self.launch(name="own", config="""
            network_mode    = "own"
            network_aliases = ["db"]
            ipv4_address    = "10.78.0.9"
            ipv6_address    = "fd78::9"
            mac_address     = "02:00:00:00:00:09" """)
        joined = self.engine.inspect(alloc)["NetworkSettings"]["Networks"]["own"]
        self.assertIn("db", joined["Aliases"])
        self.assertEqual(
            [joined[key] for key in ("IPAddress", "GlobalIPv6Address", "MacAddress")],
            ["10.78.0.9", "fd78::9", "02:00:00:00:00:09"])

    def test_names(self):
        self.start_agent()
        text = self.output("hostname; cat /etc/resolv.conf /etc/hosts", """
            hostname           = "host-${NOMAD_ALLOC_INDEX}"
            dns_servers        = ["127.0.0.7"]
            dns_search_domains = ["one.test", "two.test"]
            dns_options        = ["ndots:3"]
            extra_hosts        = ["db.test:127.0.0.8"]""")
        for line in (
            "host-0", "nameserver 127.0.0.7", "search one.test two.test", "options ndots:3",
            "127.0.0.8\tdb.test",
        ):
            self.assertIn(line, text.splitlines())
