"""A node hears from its cloud that its machine will end, and drains itself."""

import time
from datetime import datetime

from harness.case import Case, slow
from harness.cluster import ClusterCase
from harness.jobs import GATED, POLITE, SECOND, STUBBORN, batch, hook, on, service, system, task
from harness.machine_metadata import AwsMetadata, AzureMetadata, GcpMetadata, from_now
from harness.waiting import wait_for_exit, wait_until
from harness.web import broken, reply

MINUTE, DAY = 60, 24 * 3600
STAND_INS = {"aws": AwsMetadata, "gcp": GcpMetadata, "azure": AzureMetadata}


def stand_in(case, cloud):
    """From now on, every agent of the test asks this instead of a real service."""
    metadata = STAND_INS[cloud]()
    case.addCleanup(metadata.close)
    case.sandbox.env |= metadata.env
    return metadata


def quick(script=POLITE, name="main", **fields):
    """Its short grace lets a whole ordered stop fit into a short notice."""
    return task(script, name, KillTimeout=SECOND, **fields)


class NoticeCase(ClusterCase):
    """The node "one" listens to `self.metadata`."""

    cloud = None

    def setUp(self):
        super().setUp()
        self.metadata = stand_in(self, self.cloud)
        self.prepare()
        self.one = self.start_client("one", f'termination_notices = "{self.cloud}"')

    def prepare(self):
        """Runs before the node's first question."""

    def node(self):
        return self.api.get(f"/v1/node/{self.one.node_id}")

    def wait_for_notice(self, mention):
        def found():
            notice = self.node().get("TerminationNotice")
            return notice if notice and mention in notice["Cause"] else None

        notice = wait_until(found, lambda: f"'{mention}' in {self.node().get('TerminationNotice')}")
        self.assertEqual(self.node()["SchedulingEligibility"], "ineligible")
        return notice

    def assert_due_shortly_before(self, notice, end):
        """The node keeps some seconds for its last reports."""
        margin = end - datetime.fromisoformat(notice["Deadline"]).timestamp()
        self.assertTrue(0 < margin < 12, f"{notice} is {margin} s before the end")

    def withdraw(self):
        self.metadata.withdraw()
        wait_until(lambda: "TerminationNotice" not in self.node(), "the notice to be over")
        node = self.node()
        self.assertEqual((node["SchedulingEligibility"], node["Drain"]), ("eligible", False))

    def assert_never_drained(self):
        self.metadata.wait_for_readings()
        self.assertIsNone(self.node().get("TerminationNotice"))
        self.probe(self.one)
        self.assertIsNone(self.node()["LastDrain"])

    def suffer(self, troubles):
        for trouble in troubles:
            self.metadata.trouble = trouble
            self.metadata.wait_for_readings(1)
        self.metadata.wait_for_readings(1)
        self.metadata.trouble = None

    def assert_trouble_changes_nothing(self, give_notice, mention, makes, withdraws):
        """`makes` are bad answers that resemble a notice, and `withdraws` resemble none."""
        self.metadata.trouble = makes[0]
        wait_until(lambda: "cannot read its termination notices" in str(self.node()["Events"]),
                   "the node's event")
        self.suffer(makes)
        self.probe(self.one)
        self.assertIsNone(self.node()["LastDrain"])
        self.assertIn("cannot read termination notices", self.one.log())
        give_notice()
        notice = self.wait_for_notice(mention)
        self.suffer(withdraws)
        self.assertEqual(self.node().get("TerminationNotice"), notice)
        self.assertNotIn("withdrawn", self.one.log())
        self.withdraw()


class Aws(NoticeCase):
    cloud = "aws"

    @slow
    def test_interruption_moves_a_service_at_once_and_batch_work_at_its_last_moment(self):
        self.api.run(service(quick(name="web")))
        self.api.run(batch(quick(STUBBORN, "sum"), name="sum"))
        self.api.run(system(quick(name="logs"), name="logs") | on("one"))
        self.journal.process("web")
        self.journal.process("sum")
        logs = self.journal.process("logs")
        self.start_client("two")
        end = from_now(13)
        self.metadata.interrupt(end)

        self.assert_due_shortly_before(self.wait_for_notice("spot instance"), end)
        reasons = self.api.get("/v1/why/one")["Reasons"]
        self.assertIn("terminating", [reason["Code"] for reason in reasons])
        self.assertIn("AWS", self.drover("node", "drain", "-disable", "one", code=1).text)
        self.assertEqual(self.journal.wait_for("web start", 2).node, "two")
        self.assertEqual(self.journal.wait_for("sum start", 2).node, "two")
        self.assertLess(wait_for_exit(logs), end)
        self.assert_order("web exit", "sum INT", "logs exit")
        self.assertGreater(self.journal.wait_for("sum INT").time, end - 7)

        # A drain that is still on would be reason enough to refuse.
        wait_until(lambda: not self.node()["Drain"], "the end of the drain")
        self.assertIn("AWS", self.drover("node", "eligibility", "-enable", "one", code=1).text)

    @slow
    def test_work_stops_in_order_and_in_time_with_no_server(self):
        self.api.run(service(
            quick(STUBBORN), hook(POLITE, "proxy", "prestart", True, KillTimeout=SECOND),
            hook("note start; sleep 0.5; note exit", "tidy", "poststop", KillTimeout=SECOND)))
        self.api.run(system(quick(name="logs"), name="logs"))
        main, logs = self.journal.process(), self.journal.process("logs")
        self.journal.process("proxy")
        self.server.kill()
        end = from_now(13)
        self.metadata.interrupt(end, "stop")

        self.journal.wait_for("proxy exit")
        self.assertFalse(main.alive())
        self.assertLess(wait_for_exit(logs), end)
        self.assert_order("main INT", "proxy exit", "tidy start", "tidy exit", "logs exit")

    def test_advice_can_be_called_off_and_a_later_interruption_still_counts(self):
        alloc, process = self.api.run(service()), self.journal.process()
        self.metadata.advise()
        self.assertNotIn("Deadline", self.wait_for_notice("may be interrupted"))
        self.api.wait_for_reason("until its replacement has room", "one")
        self.drover("node", "drain", "-disable", "one")
        self.metadata.wait_for_readings()
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)

        end = from_now(2 * MINUTE)
        self.metadata.interrupt(end)
        self.assert_due_shortly_before(self.wait_for_notice("is interrupting"), end)
        self.start_client("two")
        self.assertEqual(self.journal.wait_for("main start", 2).node, "two")

    def test_only_a_near_and_active_event_drains_and_its_withdrawal_reopens(self):
        alloc, process = self.api.run(batch()), self.journal.process()
        self.metadata.interrupt(from_now(0), "hibernate")
        self.metadata.schedule(from_now(3 * DAY), "instance-retirement")
        self.metadata.schedule(from_now(MINUTE), state="canceled")
        self.metadata.schedule(from_now(-MINUTE), state="completed")
        self.assert_never_drained()

        end = from_now(20 * MINUTE)
        self.metadata.schedule(end, "instance-stop")
        self.assert_due_shortly_before(self.wait_for_notice("instance-stop"), end)
        self.withdraw()
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)

    def test_reboot_that_has_happened_is_ignored(self):
        """AWS can go on calling an event active for an hour after the machine is back."""
        booted = from_now(-int(time.clock_gettime(time.CLOCK_BOOTTIME)))
        self.metadata.schedule(booted - 5 * MINUTE)
        self.assert_never_drained()

    def test_trouble_neither_makes_nor_withdraws_a_notice(self):
        self.assert_trouble_changes_nothing(
            lambda: self.metadata.interrupt(from_now(2 * MINUTE)), "spot instance",
            makes=[reply(200, b'{"action": "terminate", "time": "soon"}')],
            withdraws=[reply(401), reply(200), broken])


class Gcp(NoticeCase):
    cloud = "gcp"

    @slow
    def test_restart_of_the_agent_moves_no_deadline(self):
        """Google states no time, so only the node's own record says when the 30 s began."""
        grace = 18
        self.api.run(batch(task(KillTimeout=grace * SECOND)))
        self.journal.process()
        self.metadata.preempt()
        end = time.time() + 30
        notice = self.wait_for_notice("preempting")
        self.assert_due_shortly_before(notice, end)
        self.server.kill()
        self.metadata.wait_for_readings(5)
        self.one.kill()
        self.one.spawn()

        stopped = self.journal.wait_for("main exit").time
        last_moment = datetime.fromisoformat(notice["Deadline"]).timestamp() - grace
        self.assert_on_time(stopped, last_moment - 1)  # The server heard a little late.

    def test_maintenance_drains_unless_it_is_a_live_migration(self):
        self.metadata.maintain("MIGRATE")
        self.assert_never_drained()
        self.metadata.maintain("TERMINATE", window=from_now(7 * DAY))
        self.assert_never_drained()
        self.metadata.maintain("TERMINATE")
        deadline = datetime.fromisoformat(self.wait_for_notice("maintenance")["Deadline"])
        self.assertTrue(55 * MINUTE < deadline.timestamp() - time.time() < 60 * MINUTE, deadline)

        self.metadata.preempt()
        end = time.time() + 30
        self.assert_due_shortly_before(self.wait_for_notice("preempting"), end)

    def test_trouble_neither_makes_nor_withdraws_a_notice(self):
        self.assert_trouble_changes_nothing(
            lambda: self.metadata.maintain("TERMINATE"), "maintenance",
            makes=[reply(503, b"TERMINATE_ON_HOST_MAINTENANCE")],
            withdraws=[reply(404), reply(200, b"<html>")])


class Azure(NoticeCase):
    cloud = "azure"

    def test_each_event_that_ends_the_machine_drains_it(self):
        # Each is sooner than the one before, so it takes that one's place.
        notice_minutes = {"Reboot": 15, "Redeploy": 10, "Terminate": 5, "Preempt": 0.5}
        for kind, minutes in notice_minutes.items():
            end = from_now(int(minutes * MINUTE))
            self.metadata.schedule(end, kind)
            self.assert_due_shortly_before(self.wait_for_notice(kind), end)

    def test_only_a_near_end_of_this_machine_counts_even_one_that_has_started(self):
        self.api.run(batch())
        self.journal.process()
        self.metadata.schedule(from_now(MINUTE), "Freeze")
        self.metadata.schedule(from_now(30), "Preempt", [AzureMetadata.NEIGHBOUR])
        self.metadata.schedule(from_now(7 * DAY), "Redeploy")
        self.assert_never_drained()

        failed = time.time()
        self.metadata.schedule(None, "Reboot")
        self.assert_on_time(self.journal.wait_for("main exit").time - failed, 0)

    def test_approves_only_its_own_event_and_only_once_empty(self):
        self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        self.start_client("two")
        both = [AzureMetadata.NAME, AzureMetadata.NEIGHBOUR]
        shared = self.metadata.schedule(from_now(10 * MINUTE), "Redeploy", both)
        distant = self.metadata.schedule(from_now(7 * DAY), "Redeploy")
        own = self.metadata.schedule(from_now(5 * MINUTE), "Terminate")
        self.journal.wait_for("main INT")
        self.metadata.wait_for_readings(3)
        self.assertEqual(self.metadata.approvals, {})

        self.journal.open_gate("exit")
        wait_until(lambda: own in self.metadata.approvals, "the approval")
        self.metadata.wait_for_readings(1)
        self.assertNotIn(shared, self.metadata.approvals, "the neighbour may not be ready")
        self.assertNotIn(distant, self.metadata.approvals, "the node is not draining for that one")

    def test_trouble_neither_makes_nor_withdraws_a_notice(self):
        cut_short = b'{"Events": [{"EventType": "Preempt", "Resources": ["Workers_1"]'
        self.assert_trouble_changes_nothing(
            lambda: self.metadata.schedule(from_now(5 * MINUTE), "Terminate"), "Terminate",
            makes=[reply(200, cut_short)], withdraws=[reply(429), reply(200, b"{}")])


class AzureFirstCall(NoticeCase):
    cloud = "azure"

    def prepare(self):
        self.metadata.first_delay = 6  # That is longer than the node waits for later answers.
        self.metadata.schedule(from_now(15 * MINUTE), "Reboot")

    def test_slow_first_answer_is_awaited(self):
        self.wait_for_notice("Reboot")
        self.assertNotIn("cannot read termination notices", self.one.log())


class Setting(Case):
    def test_unknown_cloud_is_refused(self):
        for cloud in STAND_INS:
            stand_in(self, cloud)
        said = self.refusal_to_start(self.new_agent(client='termination_notices = "gce"'))
        for fact in ("termination_notices", '"gce"', '"gcp"'):
            self.assertIn(fact, said)
