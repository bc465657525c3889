"""Traffic to and from a group in bridge mode, and how long its network lasts."""

import threading
from contextlib import suppress

from harness.alloc_networks import (
    GATEWAY, INNER_PORT, NODE, NODE_ADDRESS, ON_LAN, ONE_ADDRESS, OTHER_ADDRESS, PORT, RESTING, TCP,
    UDP, MachineCase, NodeCase, Space, exchange, need, network, networked, output_of, ruleset)
from harness.jobs import GATED, batch, hook, restarts, service, sized, task
from harness.network import execute


class Traffic(NodeCase):
    def test_mapped_port_answers_everyone(self):
        self.start_node()
        app, neighbour = self.start_job(), self.start_job("neighbour", port=None)
        self.assert_connected(app)
        for address in NODE_ADDRESS, "127.0.0.1":
            self.assert_reaches(NODE, app, address)
        self.assert_reaches(NODE, app, app.address(), INNER_PORT)
        self.assertEqual(
            self.assert_reaches(neighbour, app, app.address(), INNER_PORT), neighbour.address())
        # Docker turns this on, and the way of a packet between neighbours depends on it.
        for is_filtered in 0, 1:
            with self.subTest(is_filtered=is_filtered):
                with suppress(FileNotFoundError):  # The kernel may lack br_netfilter.
                    NODE.set("bridge/bridge-nf-call-iptables", is_filtered)
                self.assert_reaches(neighbour, app)
        self.stop_job()
        self.stop_job("neighbour")
        self.wait_until_clean()

    def test_hairpin_lets_an_allocation_reach_its_own_port(self):
        self.start_node("bridge_network_hairpin_mode = true")
        app = self.start_job()
        self.assert_reaches(app, app)

    def test_only_the_nodes_own_port_is_mapped(self):
        self.start_node()
        app = self.start_job()
        for source in NODE, app:
            self.assert_reaches(source, self.other, OTHER_ADDRESS, inner=PORT)

    def test_port_is_the_nodes_again_after_a_stop(self):
        self.start_node()
        self.assert_connected(self.start_job())
        self.stop_job()
        self.api.run(networked("plain", Networks=None))
        self.wait_until_clean()
        self.assert_reaches(self.other, NODE, inner=PORT)

    def test_ipv6(self):
        for end, address in (NODE, "fd00:78::1"), (self.other, "fd00:78::2"):
            end.ip(f"address add {address}/64 dev lan nodad")
        self.start_node('bridge_network_subnet_ipv6 = "fd00:1::/64"')
        app, neighbour = self.start_job(), self.start_job("neighbour", port=None)
        self.assertEqual(self.assert_reaches(self.other, app, "fd00:78::1"), "fd00:78::2")
        self.assertEqual(
            self.assert_reaches(app, self.other, "fd00:78::2", INNER_PORT), "fd00:78::1")
        for source in NODE, neighbour:
            self.assert_reaches(source, app, "fd00:78::1")
        self.stop_job()
        self.stop_job("neighbour")
        self.wait_until_clean()
        self.assertNotRegex(output_of("conntrack", "-L", "-f", "ipv6"), r"(tcp|udp) .*fd00:1::")

    def test_many_at_once_each_have_their_own_port(self):
        self.start_node()
        ports = [{"Label": "web", "To": INNER_PORT}]
        self.api.register(service(
            sized(script=RESTING, memory=10), Count=12, **network(port=None, DynamicPorts=ports)))
        for nth in range(1, 13):
            process = self.journal.process(nth=nth)
            variables = dict(entry.partition("=")[::2] for entry in process.environment())
            self.assert_connected(Space.of(process), int(variables["NOMAD_HOST_PORT_web"]))
        self.stop_job()
        self.wait_until_clean()

    def test_old_allocation_outlasts_a_change_of_subnet(self):
        self.start_node()
        old = self.start_job("old")
        self.node.terminate()
        self.start_node('bridge_network_subnet = "172.27.0.0/24"')
        new = self.start_job(port=PORT + 1)
        self.assertRegex(new.address(), r"^172\.27\.0\.")
        self.assert_connected(new, PORT + 1)
        self.assert_connected(old)
        self.assert_reaches(new, old)

    def test_traffic_flows_while_the_agent_is_dead(self):
        self.start_node()
        app = self.start_job()
        client = self.enterContext(self.other.socket(TCP))
        with app.socket(TCP, port=INNER_PORT) as server:
            client.connect((NODE_ADDRESS, PORT))
            accepted = self.enterContext(server.accept()[0])
        accepted.settimeout(10)
        for step in self.node.kill, self.node.start, self.node.terminate, self.node.start:
            step()
            self.assert_connected(app)
            client.send(b"still here")
            self.assertEqual(accepted.recv(99), b"still here")
        self.assertEqual(self.journal.story(), ["app start"])

    def test_steady_udp_sender_reaches_each_holder_of_the_port(self):
        def send():
            while not done.wait(0.002):
                sender.sendto(b"tick", (NODE_ADDRESS, PORT))

        self.start_node()
        self.start_job("earlier", port=None)  # With no rule, the kernel would track no flow.
        done, sender = threading.Event(), self.enterContext(self.other.socket(UDP))
        thread = threading.Thread(target=send)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(done.set)
        for nth in 1, 2, 3:
            self.api.register(networked(script=f"{RESTING} # {nth}"))
            with self.space_of(nth=nth).socket(UDP, port=INNER_PORT) as listener:
                self.assertEqual(listener.recv(9), b"tick")
        self.api.register(networked(Networks=None))
        with NODE.socket(UDP, port=PORT) as listener:
            self.assertEqual(listener.recv(9), b"tick")

    def test_nodes_loopback_is_out_of_reach(self):
        def arrives(source):
            with NODE.socket(UDP, 0.3, 9000, "127.0.0.1") as server, source.socket(UDP) as client:
                client.sendto(b"hello", ("127.0.0.1", 9000))
                try:
                    return server.recv(9) == b"hello"
                except TimeoutError:
                    return False

        self.start_node()
        app = self.start_job()
        for space, link, gateway in (app, "eth0", GATEWAY), (self.other, "lan", NODE_ADDRESS):
            space.ip("address flush dev lo")
            space.set(f"ipv4/conf/{link}/route_localnet", 1)
            space.ip(f"route add 127.0.0.0/8 via {gateway}")
            self.assertFalse(arrives(space))
        self.assertIsNone(exchange(self.other, app, "127.0.0.1", timeout=0.3))
        self.node.freeze()
        execute("nft", "flush", "ruleset")
        self.assertTrue(arrives(app), "the rule was not what kept it out")

    def test_none_has_only_loopback(self):
        self.start_node()
        before = NODE.links()
        self.api.run(service(task(RESTING), task(RESTING, "side"), **network("none", None)))
        main, side = self.space_of("main"), self.space_of("side")
        self.assertNotEqual(main.identity, NODE.identity)
        self.assertEqual(main.ip("-brief link show up").split()[0::4], ["lo"])
        self.assert_reaches(side, main, "127.0.0.1", INNER_PORT)
        self.assertIsNone(exchange(main, NODE, inner=PORT))
        self.assertEqual((NODE.links(), ruleset()), (before, ""))
        self.stop_job()
        self.wait_until_clean()


class Lifetime(NodeCase):
    def test_from_before_prestart_until_after_poststop(self):
        def held(name):
            return f"trap exit INT; note start; gate {name}"

        self.start_node()
        self.api.register(batch(
            hook(held("before"), "before", "prestart"), task(held("main")),
            hook(held("after"), "after", "poststop"), **network()))
        seen = set()
        for name in "before", "main", "after":
            space = self.space_of(name)
            self.assert_connected(space)
            seen.add((space.identity, space.address()))
            if name == "main":
                self.api.stop()
            else:
                self.journal.open_gate(name)
        self.assertEqual(len(seen), 1)
        self.api.wait_for_alloc("complete")
        self.wait_until_clean()

    def test_task_restarts_in_the_same_network_after_the_agent_does(self):
        self.start_node()
        first = self.start_job(RestartPolicy=restarts(1))
        before = first.identity, first.address()
        self.node.kill()
        self.journal.process("app").kill()
        self.node.start()
        second = self.space_of(nth=2)
        self.assertEqual((second.identity, second.address()), before)
        self.assert_connected(second)

    def test_failed_allocation_leaves_nothing(self):
        self.start_node()
        self.assert_connected(self.start_job())
        self.journal.process("app").kill()
        self.api.wait_for_alloc("failed")
        self.wait_until_clean()

    def test_address_is_reused_only_after_its_holders_exit(self):
        self.start_node(ONE_ADDRESS)
        old = self.start_job("old", script=GATED)
        address = old.address()
        self.assert_connected(old)
        self.api.stop("old", purge="true")
        self.journal.wait_for("old INT")
        self.api.register(networked("new", port=PORT + 1))
        self.probe(self.node)
        self.assert_connected(old)
        self.journal.open_gate("exit")
        new = self.space_of("new")
        self.assert_order("old exit", "new start")
        self.assertEqual(new.address(), address)
        self.assert_connected(new, PORT + 1)
        self.assertIsNone(exchange(self.other, new))


class Dev(MachineCase):
    def test_leaves_nothing(self):
        need("iptables")
        execute("iptables", "-P", "FORWARD", "DROP")
        before = NODE.links(), output_of("nft", "--stateless", "list", "ruleset")
        self.start_agent(dev=True, extra=f"client {{ {ON_LAN} }}")
        self.assert_connected(self.start_job())
        self.start_job("alone", mode="none", port=None)
        self.agent.terminate()
        self.assertEqual((NODE.links(), output_of("nft", "--stateless", "list", "ruleset")), before)
        self.assertEqual(self.leftovers(), [])
        self.assertEqual(list(self.sandbox.tmp.iterdir()), [])
        self.assertEqual(self.sandbox.mounts(), [self.other.path])
