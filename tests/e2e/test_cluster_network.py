"""The cluster network between nodes: on one link, behind a router, and as nodes come and go."""

import itertools
import json
from types import SimpleNamespace

from harness import traffic
from harness.cluster_network import RESTS, TUNNEL_PORT, WEB, WEB_PORT, OverlayCase, Place, shell
from harness.job_sets import job_set, plain_job, replicated
from harness.jobs import on, reschedules, restarts, service, task
from harness.network import execute
from harness.waiting import wait_until

# As Docker leaves it.
CLOSED_FORWARDING = """
table ip filter {
  chain FORWARD {
    type filter hook forward priority 0; policy drop;
  }
}
"""

SERVED = f"""
job "app" {{
  update {{ min_healthy_time = "100ms" }}
  constraint {{
    attribute = "${{node.unique.name}}"
    value     = "busy"
  }}
  group "group" {{
    network {{ mode = "cluster" }}
    service {{
      name     = "web"
      provider = "nomad"
      port     = "{WEB_PORT}"
      check {{
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "5s"
      }}
    }}
    task "main" {{
      driver = "exec"
      config {{
        command = "/bin/sh"
        args    = ["-ec", {json.dumps(WEB)}]
      }}
    }}
  }}
}}
"""


class Members(OverlayCase):
    def on_each(self, *nodes, **fields):
        return job_set(*(replicated(n.name, self.pod(nodeName=n.name)) for n in nodes), **fields)

    def test_by_name_and_on_any_port(self):
        nodes = [self.new_node("one"), self.new_node("two"), self.new_node("far", on_lan=False)]
        nodes[1].host.run("nft", "-f", "-", stdin=CLOSED_FORWARDING)
        for node in nodes:
            node.start()
        places = self.start_set(self.on_each(*nodes, coordinator={"replicatedJob": "far"}), 3)
        coordinator = places["set-far-0-0"]
        for place in places.values():
            self.assertEqual(place.variable("DROVER_COORDINATOR_ADDR"), coordinator.address)
            self.assertEqual(self.fetch(place, *(f"{name}.set" for name in places)), list(places))
        for source, target in itertools.permutations(places.values(), 2):
            for port in 1, TUNNEL_PORT, 65535:
                self.assert_reaches(source, target, port)

    def test_large_packets_over_a_narrow_link(self):
        wide, narrow = self.new_node("wide"), self.new_node("narrow", on_lan=False)
        for run in execute, narrow.host.run:
            run("ip", "link", "set", "dev", narrow.host.link, "mtu", "1300")
        for node in wide, narrow:
            node.start()
        for source, target in itertools.permutations(map(self.start_group, (wide, narrow))):
            for size in 1222, 1223, 1422, 1423, 1472, 65_000:
                traffic.send_datagram(source, target, size=size)
            self.assert_reaches(source, target)

    def test_name_follows_a_replaced_member(self):
        one, two = self.start_node("one"), self.start_node("two", on_lan=False)
        self.api.set_eligible("two", False)
        places = self.start_set(job_set(
            replicated("caller", self.pod()), replicated("mover", self.pod(), backoffLimit=1)), 2)
        caller, old = places["set-caller-0-0"], places["set-mover-0-0"].alloc
        self.api.set_eligible(one.name, False)
        self.api.set_eligible(two.name, True)
        self.api.put(f"/v1/allocation/{old['ID']}/stop")
        (new,) = wait_until(
            lambda: [m for m in self.sets.members() if m["NodeName"] == "two"], "the replacement")
        self.place_of(new)
        self.assertEqual(self.fetch(caller, "set-mover-0-0.set"), ["set-mover-0-0"])

    def test_host_port_cannot_take_the_tunnels(self):
        """The pod may be refused, left waiting or run, but the node must stay in the network."""
        def is_settled():
            reply = self.api.request("GET", "/v1/why/set-job-0")
            statuses = {member["ClientStatus"] for member in self.sets.members()}
            return statuses - {"pending"} or str(TUNNEL_PORT) in reply.text

        one, two = self.start_node("one"), self.start_node("two")
        here, there = self.start_group(one), self.start_group(two)
        port = {"containerPort": 53, "hostPort": TUNNEL_PORT, "protocol": "UDP"}
        if self.sets.offer(plain_job(self.pod(shell(ports=[port]), nodeName="one"))).status == 200:
            wait_until(is_settled, "the pod's start, or a reason")
        self.assert_reaches(there, here)


class Groups(OverlayCase):
    def test_service_is_at_its_own_address_for_every_node(self):
        nodes = [self.start_node("busy"), self.start_node("near"), self.start_node("far", False)]
        self.drover("job", "run", "-detach", "-", stdin=SERVED)
        self.api.wait_for_deployment("successful", 0)
        place = self.place_of(self.api.wait_for_alloc("running"))
        (instance,) = self.api.wait_for_instances(1)
        self.assertEqual((instance["Address"], instance["Port"]), (place.address, WEB_PORT))
        served = self.inside(place, "hostname")
        for node in nodes:
            with self.subTest(node.name):
                traffic.send_datagram(node.host, place, size=20_000)
                traffic.send_stream(node.host, place)
                traffic.send_stream(place, node.host)
                url = f"http://{instance['Address']}:{instance['Port']}"
                self.assertEqual(node.host.run("busybox", "wget", "-Y", "off", "-qO-", url), served)

    def test_nothing_is_left_after_the_last_job(self):
        def state(node):
            script = "ip -brief link | cut -d' ' -f1; ip -4 route; nft --stateless list ruleset"
            folders = [p for p in node.data_dir.glob("client/networks/*") if p.is_dir()]
            return node.host.run("sh", "-ec", script), folders

        nodes = one, two, _ = [self.new_node(name) for name in ("one", "two", "idle")]
        for node in nodes:
            node.host.run("nft", "-f", "-", stdin=CLOSED_FORWARDING)
            node.start()
        before = list(map(state, nodes))
        group = self.start_group(one)
        spec = self.pod(shell(ports=[{"containerPort": 80, "hostPort": 8080}]), nodeName="two")
        (member,) = self.start_set(plain_job(spec), 1).values()
        self.assert_reaches(group, member)

        self.api.stop("one", purge="true")
        self.probe(one)
        traffic.send_stream(one.host, member)
        self.sets.delete()
        wait_until(
            lambda: list(map(state, nodes)) == before, lambda: f"no {list(map(state, nodes))}")
        self.assertEqual([m for m in self.sandbox.mounts() if m.name == "namespace"], [])
        self.assert_reaches(self.start_group(one, "again"), self.start_group(two))


class Nodes(OverlayCase):
    def test_one_joins_later_and_is_purged(self):
        first, absent = self.start_node("first"), self.start_node("absent")
        settled = [self.start_group(first), self.start_group(absent)]
        absent.kill()
        late = self.start_node("late", on_lan=False)
        newcomer = self.start_group(late)
        self.assert_reaches(newcomer, settled[0])
        absent.start()
        self.assert_reaches(newcomer, settled[1])

        absent.kill()
        gone = SimpleNamespace(address=newcomer.address)
        late.power_off()
        self.api.purge_node("late")
        absent.start()
        for node in first, absent:
            self.wait_for_route(node, gone, present=False)
            self.assertNotIn(late.host.address, node.host.run("nft", "list", "ruleset"))
            wait_until(
                lambda: late.host.address not in node.host.run("bridge", "fdb"),
                f"the tunnel of {node.name} to forget it")
        self.assert_reaches(*settled)

    def test_one_comes_back_at_another_address(self):
        one, two = self.start_node("one"), self.start_node("two")
        here, there = self.start_group(one), self.start_group(two)
        self.assert_reaches(here, there)
        two.terminate()
        two.host.run("sh", "-ec", f"""
            ip -4 address flush dev {two.host.link}
            ip address add 10.78.0.99/24 dev {two.host.link}
            ip route add default via 10.78.0.1""")
        two.start()
        self.assert_reaches(here, there)
        self.assert_reaches(there, here)

    def test_traffic_needs_no_agent_and_no_server(self):
        one, two = self.start_node("one"), self.start_node("two", on_lan=False)
        here, there = self.start_group(one), self.start_group(two)
        caller, called = traffic.connect(here, there)

        def check():
            traffic.stream(caller, called)
            self.assert_reaches(there, here)

        with caller, called:
            for end in self.server.kill, one.kill, two.terminate:
                end()
                check()
            for node in one, two:
                node.spawn()
                node.wait_for_log("(?s)has started.*has started")
                check()
            self.server.start()
            for node in one, two:
                self.probe(node)
            check()
        for place in here, there:
            self.assert_undisturbed(place.alloc, place.process)

    def test_one_is_back_after_a_power_cut(self):
        """Its links, its rules and the mounts of its namespaces are gone, but not its files."""
        one, two = self.start_node("one"), self.start_node("two")
        here = self.start_group(one)
        job = service(task(RESTS, "two"), name="two", Networks=[{"Mode": "cluster"}],
                      ReschedulePolicy=reschedules(1), RestartPolicy=restarts(1))
        self.api.run(job | on("two"))
        self.journal.process("two")
        tunnel = self.tunnel_of(two)["ifname"]
        two.power_off()
        for point in self.sandbox.mounts():
            if point.is_relative_to(two.data_dir):
                execute("umount", str(point))
        two.host.run("sh", "-ec", f"""
            ip link delete {tunnel}; ip link delete {tunnel.replace("-x", "-c")}
            nft flush ruleset; echo 0 > /proc/sys/net/ipv4/ip_forward""")
        two.start()
        self.assert_reaches(here, Place(None, self.journal.process("two", 2)))

    def check_mended(self, damage):
        one, two = self.start_node("one"), self.start_node("two")
        here, there = self.start_group(one), self.start_group(two)
        self.assert_reaches(here, there)
        one.host.run("sh", "-ec", damage.format(self.tunnel_of(one)["ifname"]))
        self.assert_reaches(here, there)

    def test_deleted_tunnel_is_made_again(self):
        self.check_mended("nft flush ruleset; ip link delete {0}")

    def test_routes_that_a_flap_took_are_put_back(self):
        self.check_mended("ip link set {0} down; ip link set {0} up")
