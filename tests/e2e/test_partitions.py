"""Nodes on other hosts, and networks that drop their packets without a word."""

import time

from harness.case import slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, TTL_SECONDS, NetworkCase
from harness.jobs import LINGERING, POLITE, batch, restarts, service, task
from harness.waiting import outlast, wait_for_exit, wait_until


class Reachable(NetworkCase):
    def test_logs_and_restarts_need_no_port_on_the_node(self):
        self.start_client()
        alloc = self.api.run(service(task(f"echo far away; {POLITE}")))
        self.journal.process()
        wait_until(lambda: self.api.logs(alloc) == "far away\n", "the output")
        self.drover("alloc", "restart", alloc["ID"])
        self.journal.process(nth=2)

    def test_nomad_reads_logs_through_the_server(self):
        nomad = self.nomad
        self.start_client()
        alloc = self.api.run(batch(task("echo far away")), "complete")
        self.assertEqual(nomad("alloc", "logs", alloc["ID"]).stdout, "far away\n")

    def test_task_is_told_its_hosts_address(self):
        one = self.start_client("one", 'network_interface = "link2"')
        networks = [{"DynamicPorts": [{"Label": "web"}]}]
        alloc = self.api.run(batch(task("echo $NOMAD_IP_web"), Networks=networks), "complete")
        self.assertEqual(self.api.logs(alloc).strip(), one.host.address)


class ShortCut(NetworkCase):
    settings = f'min_heartbeat_ttl = "{TTL_SECONDS}s"\nheartbeat_grace = "60s"'

    def test_nothing_is_lost_and_both_sides_catch_up(self):
        one = self.start_client()
        alloc = self.api.run(service(RestartPolicy=restarts(1)))
        self.api.run(service(task(name="old"), name="old"))
        self.api.run(batch(task("note start; gate finish", "sum"), name="sum"))
        first, old = self.journal.process(), self.journal.process("old")
        one.host.cut()
        self.api.stop("old")
        self.journal.open_gate("finish")
        first.kill()
        second = self.journal.process(nth=2)
        outlast(2 * TTL_SECONDS)
        self.assertTrue(old.alive())
        self.assertEqual(self.api.summary("sum"), {"Running": 1})

        one.host.heal()
        self.api.wait_for_alloc("complete", "old")
        self.assertEqual(self.api.wait_for_alloc("complete", "sum")["Outcome"], "succeeded")
        self.assert_undisturbed(alloc, second)


class LongCut(NetworkCase):
    settings = IMPATIENT

    def check_replaced_then_stopped(self, **directions):
        one = self.start_client()
        old = self.api.run(service())
        process = self.journal.process()
        self.start_client("two")
        one.host.cut(**directions)
        note = self.journal.wait_for("main start", 2)
        self.assertEqual(note.node, "two")
        self.assertTrue(process.alive())

        one.host.heal()
        wait_for_exit(process)
        self.probe(one)
        self.assertEqual(self.api.alloc(old)["ClientStatus"], "lost")
        self.assert_undisturbed(self.api.wait_for_alloc("running"), note.process())
        self.assertEqual(self.journal.story(), ["main start", "main start", "main exit"])

    def test_both_ways(self):
        self.check_replaced_then_stopped()

    def test_node_is_not_heard(self):
        self.check_replaced_then_stopped(incoming=False)

    def test_node_does_not_hear(self):
        self.check_replaced_then_stopped(outgoing=False)

    @slow
    def test_node_is_back_soon_however_long_the_cut(self):
        self.start_bystander()
        one = self.start_client()
        self.api.run(service(task(LINGERING)))
        self.journal.process()
        one.host.cut()
        outlast(4 * DOWN_SECONDS)  # By now TCP's own retries are many seconds apart.
        self.assertEqual(self.api.nodes()["one"]["Status"], "down")
        healed = time.time()
        one.host.heal()
        self.api.wait_for_node("one", "ready")
        self.assert_on_time(time.time() - healed, 0)
        self.journal.process(nth=2)
        self.assertEqual(self.journal.story()[-2:], ["main exit", "main start"])

    def test_agent_restarted_during_the_cut_joins_again(self):
        self.start_bystander()
        one = self.start_client()
        old = self.api.run(service())
        process = self.journal.process()
        one.host.cut()
        one.kill()
        one.spawn()
        self.api.wait_for_status(old, "lost")
        self.assertTrue(process.alive())
        one.host.heal()
        self.journal.process(nth=2)
        self.assertEqual(self.journal.story(), ["main start", "main exit", "main start"])
