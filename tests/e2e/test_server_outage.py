"""silence: with the server away, work keeps running, and nobody is blamed afterwards."""

import time

from harness.case import slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, TTL_SECONDS, ClusterCase
from harness.jobs import batch, restarts, service, task
from harness.waiting import outlast, wait_for_exit, wait_until

UNHEARD_START_SECONDS = 10


class Outage(ClusterCase):
    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    def check_long_outage(self, begin, end):
        alloc = self.api.run(service())
        process = self.journal.process()
        begin()
        outlast(DOWN_SECONDS + 1)
        end()
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)
        self.assertEqual(self.journal.story(), ["main start"])

    def test_killed_server(self):
        self.check_long_outage(self.server.kill, self.server.start)

    def test_frozen_server(self):
        self.check_long_outage(self.server.freeze, self.server.thaw)

    def test_tasks_restart_and_end_meanwhile(self):
        alloc = self.api.run(service(RestartPolicy=restarts(1)))
        self.api.run(batch(task("note start; gate finish", "sum"), name="sum"))
        first, summer = self.journal.process(), self.journal.process("sum")
        self.server.kill()
        first.kill()
        second = self.journal.process(nth=2)
        self.journal.open_gate("finish")
        wait_for_exit(summer)
        self.server.start()
        self.assertEqual(self.api.wait_for_alloc("complete", "sum")["Outcome"], "succeeded")
        wait_until(lambda: self.api.alloc(alloc)["TaskStates"]["main"]["Restarts"], "the report")
        self.api.wait_for_status(alloc, "running")
        self.assert_undisturbed(alloc, second)
        self.assertEqual(len(self.journal.notes("sum start")), 1)

    def test_node_that_died_meanwhile_gets_a_fresh_grace_and_no_more(self):
        self.start_bystander()
        alloc = self.api.run(service())
        self.server.kill()
        self.one.power_off()
        outlast(TTL_SECONDS)
        started = time.time()
        self.server.start()
        self.api.wait_for_status(alloc, "lost")
        self.assert_on_time(time.time() - started, DOWN_SECONDS)

    @slow
    def test_node_rebooted_meanwhile_starts_its_work_after_a_wait(self):
        alloc = self.api.run(service(RestartPolicy=restarts(1)))
        self.journal.process()
        self.server.kill()
        self.one.power_off()
        booted = time.time()
        self.one.spawn()
        note = self.journal.wait_for("main start", 2)
        self.server.start()
        self.assert_on_time(note.time - booted, UNHEARD_START_SECONDS)
        self.probe(self.one)
        self.assert_undisturbed(alloc, note.process())
