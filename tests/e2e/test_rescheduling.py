"""brake: failed work is tried again after a stored back-off. Also the time limit on batch work."""

import time

from harness.case import slow
from harness.cluster import ClusterCase
from harness.jobs import (
    LINGERING, RESCHEDULE_SECONDS, SECOND, STUBBORN, batch, job_file, reschedules, restarts,
    service, sysbatch, task)
from harness.waiting import wait_until

FAILING = task("note start; exit 1")


class Rescheduling(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client()

    def assert_delays(self, *due):
        self.journal.wait_for("main start", len(due) + 1)
        times = [note.time for note in self.journal.notes("main start")]
        for earlier, later, seconds in zip(times, times[1:], due):
            self.assert_on_time(later - earlier, seconds)

    def followup(self, alloc):
        evaluation = wait_until(lambda: self.api.alloc(alloc).get("FollowupEvalID"), "a follow-up")
        return self.api.get(f"/v1/evaluation/{evaluation}")

    def outwait_a_reschedule(self):
        """Another job fails now, and is rescheduled. Anything due earlier has then happened."""
        self.api.register(batch(task("exit 1"), name="clock", ReschedulePolicy=reschedules(1)))
        self.api.wait_for_allocs("failed", 2, "clock")

    def test_failure_moves_to_another_node_and_leaves_a_trail(self):
        self.start_client("two")
        first = self.api.run(service(FAILING, ReschedulePolicy=reschedules(1)), "failed")
        followup = self.followup(first)
        self.assertEqual(followup["Status"], "pending")
        self.assertTrue(followup["WaitUntil"])
        self.assertEqual(self.api.get("/v1/job/app")["Status"], "pending")
        self.assert_delays(RESCHEDULE_SECONDS)

        first, second = self.api.wait_for_allocs("failed", 2)
        self.assertNotEqual(first["NodeID"], second["NodeID"])
        self.assertEqual(
            (first["NextAllocation"], second["PreviousAllocation"]), (second["ID"], first["ID"]))
        (event,) = second["RescheduleTracker"]["Events"]
        self.assertEqual(
            (event["PrevAllocID"], event["PrevNodeID"], event["Delay"]),
            (first["ID"], first["NodeID"], RESCHEDULE_SECONDS * SECOND))
        self.assertEqual(self.followup(first)["Status"], "complete")
        self.api.wait_for_job("dead")
        self.assertFalse(second.get("FollowupEvalID"))

    @slow
    def test_back_off_grows_through_restarts_and_collection(self):
        self.api.register(service(FAILING, ReschedulePolicy=reschedules(None, "exponential")))
        self.journal.wait_for("main start", 2)
        wait_until(lambda: not self.api.summary().keys() & {"Starting", "Running"}, "the failure")
        self.api.put("/v1/system/gc")
        self.server.kill()
        self.server.start()
        self.assert_delays(RESCHEDULE_SECONDS, 2 * RESCHEDULE_SECONDS)

    @slow
    def test_spent_attempts_are_remembered_through_collection(self):
        script = "[ $NOMAD_ALLOC_INDEX = 0 ] && idle; note start; exit 1"
        self.api.register(batch(task(script), Count=2, ReschedulePolicy=reschedules(1)))
        self.api.wait_for_allocs("failed", 2)
        self.api.put("/v1/system/gc")
        self.server.kill()
        self.server.start()
        self.outwait_a_reschedule()
        self.assertEqual(len(self.journal.notes()), 2)

    def test_batch_work_is_retried_once_by_default(self):
        script = "note start; [ -e $E2E_JOURNAL/tried ] && exit; touch $E2E_JOURNAL/tried; exit 1"
        path = self.sandbox.write_json(
            "app.json", {"Job": batch(task(script), ReschedulePolicy=None)})
        self.drover("job", "run", "-wait", path)
        self.assert_delays(RESCHEDULE_SECONDS)
        self.assertEqual(self.api.summary(), {"Failed": 1, "Complete": 1})

    def test_stop_ends_the_wait(self):
        failed = self.api.run(service(FAILING, ReschedulePolicy=reschedules(None)), "failed")
        self.followup(failed)
        self.api.stop()
        self.api.wait_for_job("dead")
        self.outwait_a_reschedule()
        self.assertEqual(len(self.journal.notes()), 1)
        self.assertNotEqual(self.followup(failed)["Status"], "pending")

    def test_fixed_job_does_not_wait(self):
        policy = reschedules(None) | {"Delay": 60 * SECOND}
        self.api.run(service(FAILING, ReschedulePolicy=policy), "failed")
        self.api.run(service(ReschedulePolicy=policy))

    def test_time_limit_stops_by_the_usual_route_and_for_good(self):
        main = task(LINGERING, RestartPolicy=restarts(3))
        submitted = time.time()
        alloc = self.api.run(
            batch(main, MaxRunDuration=2 * SECOND, ReschedulePolicy=reschedules(None)))
        self.assert_on_time(self.journal.wait_for("main INT").time - submitted, 2)
        self.api.wait_for_job("dead")
        self.assertEqual(self.api.alloc(alloc)["Outcome"], "failed")
        self.assertIn("max_run_duration", self.drover("alloc", "status", alloc["ID"]).text)
        self.outwait_a_reschedule()
        self.assertEqual(self.journal.story(), ["main start", "main INT", "main exit"])

    @slow
    def test_time_limit_is_not_reset_by_restarts(self):
        main = task(f"(sleep 5; note late) & {STUBBORN}", KillTimeout=SECOND)
        submitted = time.time()
        self.api.run(sysbatch(main, MaxRunDuration=7 * SECOND))
        self.journal.wait_for("main late")
        for agent in (self.server, self.one):
            agent.kill()
            agent.start()
        self.assert_on_time(self.journal.wait_for("main INT").time - submitted, 7)
        self.assert_exit_code(self.api.wait_for_alloc("failed"), 137)

    def test_time_limit_does_not_count_the_wait_for_room(self):
        self.api.set_eligible("one", False)
        self.api.placement_failure(batch(task("sleep 0.1"), MaxRunDuration=4 * SECOND))
        self.start_client("two", 'node_pool = "other"')
        clock = batch(task("sleep 4"), name="clock") | {"NodePool": "other"}
        self.api.run(clock, "complete")
        self.api.set_eligible("one", True)
        self.assertEqual(self.api.wait_for_alloc("complete")["Outcome"], "succeeded")

    def test_time_limit_is_for_batch_work_only(self):
        for kind, status in (("batch", 200), ("sysbatch", 200), ("service", 400), ("system", 400)):
            source = job_file(job=f'type = "{kind}"', group='max_run_duration = "1h"')
            job = self.api.parse(source).json() | {"ID": kind}
            self.assertEqual(job["TaskGroups"][0]["MaxRunDuration"], 3600 * SECOND)
            reply = self.api.request("PUT", "/v1/jobs", {"Job": job})
            self.assertEqual(reply.status, status, reply.text)
