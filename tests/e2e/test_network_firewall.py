"""The node's rules work beside other programs', and come back when those remove them."""

import subprocess

from harness.alloc_networks import (
    BRIDGE, INNER_PORT, NODE, NODE_ADDRESS, PORT, UDP, NodeCase, exchange, need, output_of, ruleset)
from harness.network import execute
from harness.waiting import wait_until


def restore(saved):
    execute("nft", "-f", "-", stdin=f"flush ruleset\n{saved}")


class Reloads(NodeCase):
    def setUp(self):
        super().setUp()
        self.start_node()

    def test_flushed_ruleset(self):
        app = self.start_job()
        # The other program's rule keeps the kernel tracking flows, so the sender's goes stale.
        restore("table inet theirs { chain input { type filter hook input priority 0; "
                "ct state invalid drop; }; chain nat { type nat hook prerouting priority 0; }; }")
        with app.socket(UDP, 0.05, INNER_PORT) as listener, self.other.socket(UDP) as sender:
            def arrives():
                sender.sendto(b"tick", (NODE_ADDRESS, PORT))
                try:
                    return listener.recv(9)
                except TimeoutError:
                    return None

            wait_until(arrives, "the steady sender to be heard", 10)
        self.assert_connected(app)
        self.assertIn("table inet theirs", ruleset())

    def test_allocation_that_starts_just_after_a_flush(self):
        app = self.start_job()
        restore("")
        self.assert_connected(self.start_job("next", port=PORT + 1), PORT + 1)
        self.assert_connected(app)

    def test_flush_while_the_agent_is_dead(self):
        app = self.start_job()
        self.node.kill()
        restore("")
        self.node.start()
        self.wait_until_connected(app)

    def test_stale_ruleset(self):
        self.start_job("old", port=PORT + 1)
        saved = ruleset()
        self.stop_job("old")
        app = self.start_job()
        restore(saved)
        self.wait_until_connected(app)
        self.assert_reaches(self.other, NODE, port=PORT + 1, inner=PORT + 1)

    def test_stale_ruleset_that_is_restored_at_boot(self):
        self.start_job()
        saved = ruleset()
        self.stop_job()
        self.wait_until_clean()
        self.reboot()
        restore(saved)
        self.node.start()
        self.wait_until_clean()
        self.assert_reaches(self.other, NODE, inner=PORT)


class ForwardChain:
    """Mixed into a NodeCase. `program` is one kind of iptables."""

    def setUp(self):
        need(self.program)
        super().setUp()
        if subprocess.run([self.program, "-P", "FORWARD", "DROP"], capture_output=True).returncode:
            self.skipTest(f"the kernel does not serve {self.program}")
        self.start_node()

    def rules(self):
        return output_of(self.program, "-S", "FORWARD").splitlines()

    def test_policy_of_drop_and_a_flush(self):
        app = self.start_job()
        self.assert_connected(app)
        before = self.rules()
        self.assertIn("-P FORWARD DROP", before)
        execute(self.program, "-F")
        self.wait_until_connected(app)
        self.assertEqual(self.rules(), before)

    def test_saved_rules_are_not_doubled_and_the_operators_come_first(self):
        app = self.start_job()
        execute(self.program, "-I", "FORWARD", "-o", BRIDGE, "-p", "udp", "-j", "DROP")
        before = self.rules()
        execute(f"{self.program}-restore", stdin=output_of(f"{self.program}-save"))
        self.node.kill()
        self.node.start()
        self.start_job("next", port=None)
        self.assertEqual(self.rules(), before)
        self.assertIsNotNone(exchange(self.other, app))
        self.assertIsNone(exchange(self.other, app, kind=UDP, timeout=0.3))


class Nft(ForwardChain, NodeCase):
    program = "iptables-nft"


class Legacy(ForwardChain, NodeCase):
    program = "iptables-legacy"
