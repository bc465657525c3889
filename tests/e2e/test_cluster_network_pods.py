"""What a pod's network is like, under each driver that gives it one."""

import ipaddress
import os
from pathlib import Path
from types import SimpleNamespace

from harness import traffic
from harness.case import Case, needs_root
from harness.cluster import OPEN
from harness.cluster_network import WEB, WEB_PORT, RunsPods, shell
from harness.docker import DockerCase
from harness.job_sets import job_set, plain_job, pod, replicated
from harness.network import HUB_ADDRESS, LAN, LAN_GATEWAY, Network, execute
from harness.waiting import wait_until

RANGE = ipaddress.ip_network("244.0.0.0/6")
NODE = SimpleNamespace(namespace="/proc/self/ns/net", address=LAN_GATEWAY)
ADDRESSES = [
    {"name": name, "valueFrom": {"fieldRef": {"fieldPath": f"status.{field}"}}}
    for name, field in (("POD_IP", "podIP"), ("HOST_IP", "hostIP"))]


class Pods(RunsPods):
    """The agent is on the hub, where a Docker engine can be, and has the LAN's address."""

    def start_hub(self):
        self.network.add_lan()
        self.neighbour = self.network.add_machine(on_lan=True)
        config = self.sandbox.write("hub.hcl", f"""
            addresses {{ rpc = "{HUB_ADDRESS}" }}
            client {{ network_interface = "{LAN}" }}
            {OPEN}""")
        self.start_agent(name="hub", flags=["-config", config])

    def assert_on_node(self, process):
        self.assertTrue(os.path.samefile(f"/proc/{process.pid}/ns/net", NODE.namespace))

    def check_one_port_for_two_pods(self):
        main = shell(ports=[{"containerPort": 29500}], env=ADDRESSES)
        manifest = plain_job(self.pod(main), 2, "ddp", completionMode="Indexed")
        one, other = self.start_set(manifest, 2).values()
        self.assertNotEqual(one.address, other.address)
        for place in one, other:
            self.assertIn(ipaddress.ip_address(place.address), RANGE)
            self.assertEqual(
                [place.variable("POD_IP"), place.variable("HOST_IP")],
                [place.address, NODE.address])
        with traffic.socket_in(one, traffic.TCP, 29500) as own:
            own.listen()
            self.assert_reaches(one, other, 29500)
        traffic.send_stream(NODE, one, 29500)
        self.assertEqual(traffic.send_stream(one, self.neighbour), NODE.address)
        with traffic.socket_in(self.neighbour, traffic.TCP) as caller:
            self.assertRaises(ConnectionRefusedError, caller.connect, (NODE.address, 29500))

    def check_host_port(self):
        ports = [
            {"containerPort": 80, "hostPort": 8080},
            {"containerPort": 53, "hostPort": 5353, "protocol": "UDP"}]
        spec = self.pod(shell(ports=ports))
        (place,) = self.start_set(plain_job(spec, name="mapped"), 1).values()
        for source in self.neighbour, NODE:
            with self.subTest(source=source.address):
                traffic.send_stream(source, place, 80, through=(NODE.address, 8080))
                traffic.send_datagram(source, place, 53, 5000, through=(NODE.address, 5353))
        self.sets.submit(plain_job(spec, name="second"))
        wait_until(lambda: "second-job-0" in self.api.job_ids(), "the child")
        self.api.wait_for_reason("8080", "second-job-0")
        self.sets.delete("mapped")
        second = self.place_of(self.sets.wait_for_members("running", 1, "second")[0])
        traffic.send_stream(self.neighbour, second, 80, through=(NODE.address, 8080))

    def check_names(self):
        spec = self.pod(
            hostname="chosen", hostAliases=[{"ip": "10.9.8.7", "hostnames": ["db", "db.test"]}],
            dnsConfig={"searches": ["corp.test"], "options": [{"name": "ndots", "value": "2"}]})
        alone = self.pod(dnsPolicy="None", dnsConfig={"nameservers": [LAN_GATEWAY]})
        named, alone = map(self.start_set(
            job_set(replicated("named", spec), replicated("alone", alone)), 2).get,
            ("set-named-0-0", "set-alone-0-0"))
        self.assertEqual(self.fetch(named, "chosen", "localhost"), ["chosen"] * 2)
        self.assertEqual(named.variable("HOSTNAME"), "chosen")
        self.assertEqual(self.inside(named, "hostname -i").strip(), named.address)
        self.assertRegex(self.inside(named, "cat /etc/hosts"), r"(?m)^10\.9\.8\.7\s+db db\.test$")
        resolver = self.inside(named, "cat /etc/resolv.conf")
        self.assertRegex(resolver, r"(?m)^search .*corp\.test")
        self.assertRegex(resolver, r"(?m)^options .*ndots:2")
        for line in Path("/etc/resolv.conf").read_text().splitlines():
            if line.startswith("nameserver ") and line.split()[1][:3] not in ("127", "::1"):
                self.assertIn(line.split()[1], resolver)
        self.assertEqual(
            self.inside(alone, "grep -v '^#' /etc/resolv.conf").split(),
            ["nameserver", LAN_GATEWAY])

    def check_host_network(self):
        """Such a pod and a raw_exec one are members like any other."""
        main = shell(env=ADDRESSES, ports=[{"containerPort": WEB_PORT}])
        self.sets.submit(job_set(
            replicated("host", self.pod(main, hostNetwork=True)), replicated("raw", pod()),
            replicated("own", self.pod())))
        members = {m["TaskGroup"]: m for m in self.sets.wait_for_members("running", 3)}
        host, own = self.place_of(members["host"]), self.place_of(members["own"])
        self.assert_on_node(host.process)
        self.assert_on_node(self.journal.process())
        self.assertEqual(host.variable("POD_IP"), NODE.address)
        served = self.inside(host, "hostname").split()
        self.assertEqual(self.fetch(own, "set-host-0-0.set", "set-raw-0-0.set"), served * 2)
        self.assertEqual(self.fetch(host, own.address), ["set-own-0-0"])

    def check_probes(self):
        """Each is aimed at the pod, though the node has the same port open."""
        def probed(**probe):
            main = shell(
                f"until [ -e /tmp/go ]; do sleep 0.05; done\n{WEB}",
                ports=[{"name": "web", "containerPort": WEB_PORT}],
                readinessProbe={"periodSeconds": 1, "failureThreshold": 1} | probe)
            return self.pod(main)

        asks = ["busybox", "wget", "-qO-", f"http://127.0.0.1:{WEB_PORT}"]
        with traffic.socket_in(NODE, traffic.TCP, WEB_PORT) as decoy:
            decoy.listen()
            self.sets.submit(job_set(
                replicated("http", probed(httpGet={"port": "web"})),
                replicated("tcp", probed(tcpSocket={"port": WEB_PORT})),
                replicated("exec", probed(exec={"command": asks})), name="probed"))
            members = self.sets.wait_for_members("running", 3, "probed")
            for member in members:
                self.api.wait_for_checks(member, readiness="failure")
        for member in members:
            self.inside(SimpleNamespace(alloc=member), "touch /tmp/go")
        for member in members:
            self.sets.wait_for_child(f"probed-{member['TaskGroup']}-0", "Ready", "probed")

    def check_containers_share_it_across_a_restart(self):
        helper = shell(name="helper", restartPolicy="Always")
        fetch = f"until busybox wget -qO- http://127.0.0.1:{WEB_PORT}; do sleep 0.05; done"
        spec = self.pod(
            shell("sleep 600"), initContainers=[helper, shell(fetch, "first")], hostname="shared")
        (place,) = self.start_set(plain_job(spec, name="shared"), 1).values()
        address = place.address
        wait_until(
            lambda: self.api.alloc(place.alloc)["TaskStates"]["main"]["State"] == "running", "main")
        self.assertEqual(self.api.logs(place.alloc, task="first"), "shared\n")
        self.drover("alloc", "restart", "-task", "helper", place.alloc["ID"])
        wait_until(lambda: not place.process.alive(), "the helper's exit")
        self.assertEqual(self.fetch(place, "127.0.0.1", address), ["shared"] * 2)


@needs_root
class Exec(Pods, Case):
    def setUp(self):
        self.network = Network()
        self.addCleanup(self.network.close)
        self.network.enter()
        super().setUp()
        self.start_hub()

    def test_one_port_for_two_pods(self):
        self.check_one_port_for_two_pods()

    def test_host_port(self):
        self.check_host_port()

    def test_names(self):
        self.check_names()

    def test_host_network_and_raw_exec(self):
        self.check_host_network()

    def test_probes(self):
        self.check_probes()

    def test_containers_share_it_across_a_restart(self):
        self.check_containers_share_it_across_a_restart()

    def test_pods_on_the_nodes_network_change_nothing_in_it(self):
        spec = self.pod(shell("true"), hostNetwork=True)
        self.sets.run(job_set(replicated("host", spec), replicated("raw", "true")))
        self.assertEqual(execute("nft", "list", "ruleset"), "")
        self.assertNotIn("drover", execute("ip", "-brief", "link"))

    def test_own_host_port(self):
        spec = self.pod(shell(ports=[{"containerPort": 80, "hostPort": 8080}]))
        (place,) = self.start_set(plain_job(spec), 1).values()
        traffic.send_stream(place, place, 80, through=(NODE.address, 8080))

    def test_one_container_port_on_two_host_ports(self):
        ports = [{"containerPort": 80, "hostPort": outer} for outer in (8080, 8081)]
        (place,) = self.start_set(plain_job(self.pod(shell(ports=ports))), 1).values()
        for outer in 8080, 8081:
            traffic.send_stream(self.neighbour, place, 80, through=(NODE.address, outer))

    def test_one_container_port_with_a_host_port_for_one_protocol(self):
        ports = [{"containerPort": 53, "hostPort": 5353, "protocol": "UDP"}, {"containerPort": 53}]
        (place,) = self.start_set(plain_job(self.pod(shell(ports=ports))), 1).values()
        traffic.send_datagram(self.neighbour, place, 53, through=(NODE.address, 5353))


class Docker(Pods, DockerCase):
    """An engine is slow to start, so each test has several checks."""

    driver = "docker"

    def setUp(self):
        super().setUp()
        self.network = Network()
        self.addCleanup(self.network.close)
        execute("ip", "address", "add", f"{HUB_ADDRESS}/32", "dev", "lo")
        self.start_hub()

    def test_ports(self):
        self.check_one_port_for_two_pods()
        self.check_host_port()

    def test_names_and_probes(self):
        self.check_names()
        self.check_probes()

    def test_what_is_shared(self):
        self.check_host_network()
        self.check_containers_share_it_across_a_restart()

    def test_members_on_other_nodes(self):
        """Those have no engine, so they run under exec."""
        joins = f'servers = ["{HUB_ADDRESS}:{self.agent.rpc_port}"]'
        for name, host in ("near", self.neighbour), ("far", self.network.add_machine(False)):
            node = self.new_agent(name=name, server=None, client=joins, host=host)
            node.witness = self.api
            node.start()
        places = self.start_set(job_set(
            replicated("hub", self.pod()),
            *(replicated(name, self.pod(runtimeClassName="exec", nodeName=name))
              for name in ("near", "far")),
            coordinator={"replicatedJob": "hub"}), 3)
        contained = places.pop("set-hub-0-0")
        self.assertEqual(self.fetch(contained, *(f"{name}.set" for name in places)), list(places))
        for place in places.values():
            self.assertEqual(
                self.fetch(place, "set-hub-0-0.set", "$DROVER_COORDINATOR_ADDR"),
                ["set-hub-0-0"] * 2)
            self.assert_reaches(contained, place)
            self.assert_reaches(place, contained)
