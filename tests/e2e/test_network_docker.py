"""Containers in an allocation's network, and that network beside an engine's firewall."""

import socket

from harness.alloc_networks import (
    INNER_PORT, NODE, NODE_ADDRESS, PORT, TCP, HasOtherHost, Space, need, network, output_of)
from harness.api import events
from harness.docker import IMAGE, DockerCase
from harness.isolation import isolated, resting
from harness.jobs import restarts, service, task
from harness.network import execute
from harness.waiting import wait_until


def serving(name, port):
    """A script that answers each connection with the name."""
    return f"exec busybox nc -ll -p {port} -e echo {name}"


def container(script="exec sleep 600", name="main", **config):
    config = {"image": IMAGE, "command": "sh", "args": ["-c", script]} | config
    return task(name=name, Driver="docker", Config=config, KillSignal="SIGKILL")


def greeting(space, address, port):
    with space.socket(TCP, 1) as client:
        try:
            client.connect((address, port))
            return client.recv(99).decode().strip()
        except (ConnectionError, socket.timeout):
            return None


class EngineCase(HasOtherHost, DockerCase):
    def setUp(self):
        super().setUp()
        self.add_other_host()
        self.agent = self.new_agent(client='network_interface = "lan"', extra=f"""
            client {{ options = {{ "driver.allowlist" = "docker,exec,raw_exec" }} }}
            plugin "docker" {{
              config {{ endpoint = "{self.engine.endpoint}" }}
            }}""")
        self.api = self.agent.api
        self.agent.start()
        self.wait_for_health(True)

    def wait_for_containers(self, count):
        wait_until(lambda: len(self.engine.containers()) == count, self.engine.containers)


class Sharing(EngineCase):
    def test_three_drivers_share_localhost(self):
        ports = {"docker": INNER_PORT, "exec": 81, "raw": 82}
        ask = "".join(
            f"until busybox nc localhost {port} < /dev/null 2> /dev/null | grep .; "
            "do sleep 0.1; done; " for port in ports.values())

        def script(name):
            return f"({ask}) & {serving(name, ports[name])}"

        alloc = self.api.run(service(
            container(script("docker"), "docker"), isolated(script("exec"), "exec"),
            task(script("raw"), "raw"), **network()))
        for name in ports:
            wait_until(
                lambda: self.api.logs(alloc, task=name).split() == list(ports),
                lambda: f"three answers in {name}: {self.api.logs(alloc, task=name)}")
        self.assertEqual(greeting(self.other, NODE_ADDRESS, PORT), "docker")
        self.assertIsNone(greeting(NODE, "127.0.0.1", 82))
        self.wait_for_containers(1)
        self.api.stop()
        self.wait_for_containers(0)
        self.wait_until_clean()

    def test_container_restarts_in_the_same_network(self):
        alloc = self.api.run(service(
            container(), isolated(name="side"), RestartPolicy=restarts(1), **network()))
        side = Space.of(resting("side"))
        self.api.wait_for_event("Started")
        self.wait_for_containers(1)
        self.agent.kill()
        self.assert_connected(Space.of(self.engine.process(alloc)))
        self.engine.process(alloc).kill()
        self.agent.start()
        wait_until(lambda: len(events(self.api.alloc(alloc), kind="Started")) == 2, "a restart")
        self.wait_for_containers(1)
        self.assertEqual(Space.of(self.engine.process(alloc)).identity, side.identity)
        self.assert_connected(side)

    def test_helper_goes_when_the_container_cannot_start(self):
        self.api.run(service(container(command="/absent"), **network()), "failed")
        self.wait_for_containers(0)
        self.wait_until_clean()

    def test_helper_goes_when_the_agent_is_killed(self):
        self.api.register(service(container(), RestartPolicy=restarts(1), **network()))
        wait_until(self.engine.containers, "the helper")
        self.agent.kill()
        self.agent.start()
        alloc = self.api.wait_for_alloc("running")
        self.wait_for_containers(1)
        self.assert_connected(Space.of(self.engine.process(alloc)))


class EnginesFirewall(EngineCase):
    engine_flags = "--iptables=true", "--ip-forward=true", "--ip-masq=true"

    def setUp(self):
        need("iptables")
        super().setUp()

    def test_both_carry_traffic(self):
        execute("iptables", "-P", "FORWARD", "DROP")  # The engine leaves it if forwarding was on.
        NODE.set("ipv4/ip_forward", 1)
        app = self.start_job()
        self.assert_connected(app)
        theirs = self.api.run(service(
            container(ports=["web"]), name="theirs", **network("host", PORT + 1)))
        published = Space.of(self.engine.process(theirs))
        self.assert_reaches(self.other, published, port=PORT + 1)
        self.assert_reaches(published, app)
        self.assert_reaches(app, published, port=PORT + 1)
        self.api.stop("theirs")
        self.wait_for_containers(0)
        self.engine.end()
        self.engine.start(*self.engine_flags)
        self.assert_connected(app)
        self.assertEqual(output_of("iptables", "-S", "FORWARD").count("nomad"), 2)
        for noise in "put back", "Warning", "cannot keep":
            self.assertNotIn(noise, self.agent.log())
