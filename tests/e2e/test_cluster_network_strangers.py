"""A machine on the nodes' link that is no node cannot send into the cluster network."""

import socket
import struct

from harness import traffic
from harness.cluster_network import TUNNEL_PORT, OverlayCase

PORT = 9000


def packet(source, destination, payload):
    """A UDP datagram with its IP header."""
    datagram = struct.pack(">4H", PORT, PORT, 8 + len(payload), 0) + payload
    start = struct.pack(">BBHIBB", 0x45, 0, 20 + len(datagram), 0, 64, socket.IPPROTO_UDP)
    addresses = socket.inet_aton(source) + socket.inet_aton(destination)
    checksum = -sum(struct.unpack(">9H", start + addresses)) % 0xFFFF
    return start + struct.pack(">H", checksum) + addresses + datagram


class Strangers(OverlayCase):
    def setUp(self):
        super().setUp()
        self.one, self.two = self.start_node("one"), self.start_node("two")
        self.target, self.member = self.start_group(self.one), self.start_group(self.two)
        self.stranger = self.network.add_machine(on_lan=True)
        for node in self.one, self.two:
            node.host.run("sh", "-c", "echo 0 > /proc/sys/net/ipv4/conf/all/rp_filter")
            traffic.send_datagram(self.stranger, node.host)  # No later packet waits for ARP.
        self.assert_reaches(self.member, self.target)
        self.listener = self.enterContext(traffic.socket_in(self.target, traffic.UDP, PORT))

    def send(self, source, payload, address, port=PORT):
        with traffic.socket_in(source, traffic.UDP) as sender:
            sender.sendto(payload, (address, port))

    def arrivals(self):
        """All that has come before a member's datagram, which takes the longest way."""
        self.send(self.member, b"end", self.target.address)
        return list(iter(lambda: self.listener.recv(100), b"end"))

    def send_tunnelled(self, source, payload, address=None):
        """What node two's tunnel would send for its member."""
        tunnel = self.tunnel_of(self.one)
        header = struct.pack(">II", 0x08000000, tunnel["linkinfo"]["info_data"]["id"] << 8)
        ends = tunnel["address"] + self.tunnel_of(self.two)["address"]
        frame = bytes.fromhex(ends.replace(":", "") + "0800")
        inner = packet(self.member.address, self.target.address, payload)
        self.send(source, header + frame + inner, address or self.one.host.address, TUNNEL_PORT)

    def route(self, address, node):
        self.stranger.run("ip", "route", "replace", address, "via", node.host.address)

    def test_by_a_route(self):
        for node in self.one, self.two:
            self.route(self.target.address, node)
            self.send(self.stranger, node.name.encode(), self.target.address)
        self.assertEqual(self.arrivals(), [])

        # The same datagram does arrive where there is no firewall.
        self.one.freeze()
        self.one.host.run("nft", "flush", "ruleset")
        self.route(self.target.address, self.one)
        self.send(self.stranger, b"unguarded", self.target.address)
        self.assertEqual(self.listener.recv(100), b"unguarded")

    def test_by_the_tunnel(self):
        self.send_tunnelled(self.two.host, b"from a node")
        self.assertEqual(self.listener.recv(100), b"from a node")
        self.send_tunnelled(self.stranger, b"direct")
        self.route(self.one.host.address, self.two)
        self.send_tunnelled(self.stranger, b"by way of a node")
        self.assertEqual(self.arrivals(), [])

    def test_by_the_tunnel_from_inside_an_allocation(self):
        """It could pass for any other, since what it sends out takes its node's address."""
        self.one.host.run("ip", "address", "add", "10.78.0.99/24", "dev", self.one.host.link)
        self.send_tunnelled(self.two.host, b"from a node")
        self.assertEqual(self.listener.recv(100), b"from a node")
        self.send_tunnelled(self.member, b"to the node's address")
        self.send_tunnelled(self.member, b"to its second address", "10.78.0.99")
        self.send_tunnelled(self.target, b"to its own node")
        self.assertEqual(self.arrivals(), [])

    def test_purged_node_is_one(self):
        other = self.start_node("other")
        kept = self.start_group(other)
        self.assert_reaches(kept, self.target)
        self.two.kill()
        self.api.purge_node("two")
        self.wait_for_route(self.one, self.member, present=False)
        self.send(self.member, b"purged", self.target.address)
        self.member = kept
        self.assertEqual(self.arrivals(), [])
        self.two.power_off()
