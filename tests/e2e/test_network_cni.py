"""CNI networks: Debian's plugins, and scripted ones that fail or hang."""

import time

from harness.alloc_networks import (
    INNER_PORT, NODE, OTHER_ADDRESS, PORT, PORTMAP, RESTING, CniCase, network, networked)
from harness.api import describe
from harness.case import SLACK_SECONDS
from harness.jobs import restarts, service, sized
from harness.waiting import wait_for_exit, wait_until

MODE = "cni/net"


class Debian(CniCase):
    def test_bridge_with_host_local_and_portmap(self):
        self.define(self.bridge_plugin(), PORTMAP)
        self.start_node()
        app = self.start_job(mode=MODE)
        self.assert_connected(app)
        self.assert_reaches(NODE, app)
        self.assertTrue((self.sandbox.path / "leases/net" / app.address()).exists())
        self.node.kill()
        self.assert_connected(app)
        self.api.stop()
        self.node.start()
        self.wait_until_clean()

    def test_macvlan_with_a_static_address_from_the_job(self):
        self.sandbox.write_json("cni/single.conf", {
            "cniVersion": "0.3.1", "name": "net", "type": "macvlan", "master": "lan",
            "ipam": {"type": "static"}})
        self.start_node()
        fields = network(MODE, None, CNI={"Args": {"IP": "10.78.0.50/24"}})
        for nth in 1, 2:
            self.api.register(networked(script=f"{RESTING} # {nth}", **fields))
            app = self.space_of(nth=nth)
            self.other.ip("neighbour flush all")
            self.assert_reaches(self.other, app, "10.78.0.50", INNER_PORT)
            self.assertEqual(
                self.assert_reaches(app, self.other, OTHER_ADDRESS, INNER_PORT), "10.78.0.50")
        self.stop_job()
        self.wait_until_clean()

    def test_failure_later_in_the_chain_gives_the_lease_back(self):
        self.define(self.bridge_plugin(), PORTMAP, "last")
        self.make("last-ADD-fails")
        self.start_node()
        alloc = self.api.run(networked(mode=MODE), "failed")
        self.assertRegex(describe(alloc), "last.*the switch is away")
        self.wait_until_clean()
        self.assertEqual(self.journal.story(), ["last ADD", "last DEL"])

    def test_network_is_undone_after_its_file_has_gone(self):
        file = self.define(self.bridge_plugin(), PORTMAP)
        self.start_node()
        self.start_job(mode=MODE)
        self.node.kill()
        file.unlink()
        self.node.start()
        self.stop_job()
        self.wait_until_clean()

    def test_reboot(self):
        self.define(self.bridge_plugin("172.26.64.0/30"), PORTMAP)  # It has one lease to give.
        self.start_node()
        self.start_job(mode=MODE, RestartPolicy=restarts(1))
        self.reboot()
        self.node.start()
        self.assert_connected(self.space_of(nth=2))
        self.reboot()
        self.api.stop()
        self.node.start()
        self.wait_until_clean()

    def test_plugin_that_outlives_the_agent_adds_nothing_after_the_delete(self):
        self.define("first", "last")
        hang = self.make("last-ADD-hangs")
        self.start_node()
        self.api.register(networked(mode=MODE))
        plugin = self.journal.wait_for("last ADD").process()
        self.node.kill()
        self.api.stop()
        self.node.start()
        self.api.wait_for_alloc("complete")
        self.probe(self.node)
        self.assertTrue(not plugin.alive() or not self.journal.notes("last DEL"))
        hang.unlink()
        self.journal.wait_for("first DEL")
        self.wait_until_clean()

    def test_add_that_a_crash_interrupted_is_done_again(self):
        self.define(self.bridge_plugin("172.26.64.0/30"), "last", PORTMAP)
        hang = self.make("last-ADD-hangs")
        self.start_node()
        self.api.register(networked(mode=MODE))
        self.journal.wait_for("last ADD")
        self.node.kill()
        hang.unlink()
        self.node.start()
        self.assert_connected(self.space_of())
        self.assertEqual(self.journal.story(), ["last ADD", "last DEL", "last ADD", "app start"])

    def test_full_range_is_named(self):
        self.define(self.bridge_plugin("172.26.64.0/30"))
        self.start_node()
        holder = self.start_job("holder", mode=MODE, port=None)
        self.api.register(networked(mode=MODE, RestartPolicy=restarts(1, delay=600)))
        self.api.wait_for_reason("no IP addresses available")
        self.assert_reaches(NODE, holder, holder.address(), INNER_PORT)


class Calls(CniCase):
    def setUp(self):
        super().setUp()
        self.define("first", {"type": "last", "capabilities": {"portMappings": True}})

    def calls(self):
        return [note for note in self.journal.story() if note.split()[1].isupper()]

    def test_chain(self):
        self.start_node()
        fields = network(MODE, CNI={"Args": {"NODE": "${node.unique.name}"}})
        alloc = self.api.run(networked(**fields))
        self.node.kill()
        self.node.start()
        self.journal.wait_for("last CHECK")
        self.stop_job()
        self.wait_until_clean()
        self.assertEqual(self.calls(), [
            "first ADD", "last ADD", "first CHECK", "last CHECK", "last DEL", "first DEL"])
        first, variables = self.last_call("first-ADD")
        self.assertEqual(first, {"type": "first", "name": "net", "cniVersion": "1.0.0"})
        self.assertEqual(variables["CNI_CONTAINERID"], alloc["ID"])
        self.assertLessEqual(
            {"NODE=one", "NOMAD_JOB_ID=app"}, set(variables["CNI_ARGS"].split(";")))
        for verb in "ADD", "CHECK", "DEL":
            given, same = self.last_call(f"last-{verb}")
            self.assertEqual(same, variables | {"CNI_COMMAND": verb})
            self.assertEqual(given["prevResult"]["ips"], [{"address": "172.26.9.9/24"}])
            self.assertEqual(
                [(each["protocol"], each["hostPort"], each["containerPort"])
                 for each in given["runtimeConfig"]["portMappings"]],
                [("tcp", PORT, INNER_PORT), ("udp", PORT, INNER_PORT)])

    def test_failed_check_stops_nothing(self):
        self.start_node()
        alloc = self.api.run(networked(mode=MODE))
        self.node.kill()
        self.make("last-CHECK-fails")
        self.node.start()
        self.node.wait_for_log("CHECK: the switch is away")
        self.probe(self.node)
        self.assert_undisturbed(alloc, self.journal.process("app"))

    def test_hanging_check_holds_up_no_delete(self):
        self.start_node()
        self.start_job(mode=MODE)
        self.node.kill()
        self.make("first-CHECK-hangs")
        self.node.start()
        self.journal.wait_for("first CHECK")
        self.stop_job()
        self.wait_until_clean()

    def test_failed_add_is_undone_and_tried_again(self):
        failure = self.make("last-ADD-fails")
        self.start_node()
        self.api.register(networked(mode=MODE, RestartPolicy=restarts(50, delay=0.3)))
        self.api.wait_for_reason("the switch is away")
        failure.unlink()
        self.journal.process("app")
        self.assertEqual(
            self.calls()[:6],
            ["first ADD", "last ADD", "last DEL", "first DEL", "first ADD", "last ADD"])

    def test_answer_that_is_not_json_is_shown(self):
        self.make("first-ADD-fails", "panic: no luck")
        self.start_node()
        self.assertIn("panic: no luck", describe(self.api.run(networked(mode=MODE), "failed")))
        self.wait_until_clean()

    def test_hanging_add_has_a_time_limit(self):
        self.make("last-ADD-hangs")
        self.start_node('cni_timeout = "1s"')
        self.api.register(networked(mode=MODE))
        plugin = self.journal.wait_for("last ADD").process()
        self.assertRegex(describe(self.api.wait_for_alloc("failed")), "last.* ADD")
        wait_for_exit(plugin)
        self.wait_until_clean()

    def test_hanging_add_holds_up_no_stop_and_no_other_job(self):
        self.make("last-ADD-hangs")
        self.start_node()
        small = sized(script=RESTING, memory=10)
        self.api.register(service(small, Count=12, **network(MODE, None)))
        plugin = self.journal.wait_for("last ADD").process()
        self.assertEqual(self.api.wait_for_reason("network")["Code"], "network")
        self.assert_connected(self.start_job("other"))
        self.stop_job("other")
        began = time.monotonic()
        self.api.stop()
        self.api.wait_for_allocs("complete", 12)
        wait_for_exit(plugin)
        self.assertLess(time.monotonic() - began, SLACK_SECONDS)
        self.wait_until_clean()
        self.assertEqual(self.journal.notes("main start"), [])

    def test_hanging_delete_holds_up_no_stop_and_is_tried_after_a_restart(self):
        hang = self.make("last-DEL-hangs")
        self.start_node()
        self.start_job(mode=MODE)
        self.api.stop()
        plugin = self.journal.wait_for("last DEL").process()
        self.api.wait_for_alloc("complete")
        self.assertTrue(plugin.alive())
        began = time.monotonic()
        self.node.terminate()
        self.assertLess(time.monotonic() - began, SLACK_SECONDS)
        wait_for_exit(plugin)
        hang.unlink()
        self.node.start()
        self.journal.wait_for("last DEL", 2)
        self.wait_until_clean()

    def test_failed_delete_is_tried_again_after_the_job_is_forgotten(self):
        failure = self.make("last-DEL-fails")
        self.start_node()
        self.start_job(mode=MODE)
        self.api.stop(purge="true")
        self.journal.wait_for("first DEL", 2)
        self.api.put("/v1/system/gc")
        wait_until(lambda: not self.api.get("/v1/allocations"), "the allocation to be forgotten")
        self.node.kill()
        self.assertNotEqual(self.leftovers(), [])
        failure.unlink()
        self.node.start()
        self.wait_until_clean()

    def test_replacement_says_that_it_waits_for_a_delete(self):
        hang = self.make("last-DEL-hangs")
        self.start_node()
        self.start_job("old", mode=MODE)
        self.stop_job("old")
        self.api.register(networked())
        self.api.wait_for_reason(f"still has port {PORT}")
        hang.unlink()
        self.assert_connected(self.space_of())
