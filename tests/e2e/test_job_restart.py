"""budget: `job restart` takes down no more replicas than the disruption budget allows."""

from harness.cluster import ClusterCase
from harness.jobs import SECOND, task
from harness.services import LOCAL, offer, rolling, script_check
from harness.waiting import wait_until

# Once the gate "slow" is open, a new start is healthy only when the gate "up" is too.
REPLICA = """
trap 'rm -f local/up; note exit; exit 0' INT
note start
[ -e "$E2E_JOURNAL/gate-slow" ] && gate up
touch local/up
idle
"""
COUNT = 3


class JobRestart(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client(client=LOCAL)

    def deploy(self, needed=COUNT - 1):
        replica = task(REPLICA, Services=[offer(script_check("test -e local/up"))])
        self.api.deploy(rolling(
            replica, Count=COUNT, update={"MaxParallel": COUNT},
            Migrate={"MinHealthyTime": SECOND // 10}, DisruptionBudget={"MinAvailable": needed}))
        self.first = {alloc["ID"] for alloc in self.api.allocs()}
        self.journal.open_gate("slow")

    def begin(self, *flags):
        self.output = self.sandbox.new_file("restart-", ".txt")
        return self.drover.spawn("job", "restart", "-yes", *flags, "app", output=self.output)

    def wait_for_output(self, mention):
        wait_until(lambda: mention in self.output.read_text(), self.output.read_text)

    def waiting(self):
        reasons = self.api.get("/v1/why/app")["Reasons"]
        return [each for each in reasons if "once a server gives it its turn" in each["Message"]]

    def assert_waits_after_one(self, command):
        self.journal.wait_for("main start", COUNT + 1)
        self.probe(self.one)
        self.assertEqual(len(self.journal.notes("main exit")), 1)
        self.assertIsNone(command.poll())

    def assert_succeeds(self, command):
        wait_until(lambda: command.poll() is not None, self.output.read_text)
        self.assertEqual(command.returncode, 0, self.output.read_text())

    def assert_each_restarted_once(self, kept):
        self.journal.wait_for("main start", 2 * COUNT)
        running = {alloc["ID"] for alloc in self.api.wait_for_allocs("running", COUNT)}
        self.assertEqual(running & self.first, self.first if kept else set())
        self.assertEqual(len(self.journal.notes("main exit")), COUNT)

    def test_next_replica_waits_until_the_last_is_healthy(self):
        self.deploy()
        command = self.begin()
        self.wait_for_output("budget")
        self.assert_waits_after_one(command)
        self.journal.open_gate("up")
        self.assert_succeeds(command)
        self.assert_each_restarted_once(kept=True)

    def test_reschedule_waits_too_whatever_the_batch(self):
        self.deploy()
        command = self.begin("-reschedule", "-batch-size=100%")
        self.wait_for_output("budget")
        self.assert_waits_after_one(command)
        self.journal.open_gate("up")
        self.assert_succeeds(command)
        self.assert_each_restarted_once(kept=False)

    def test_batch_goes_on_in_turns_after_the_command_is_killed(self):
        self.deploy()
        command = self.begin("-batch-size=100%")
        self.journal.wait_for("main start", COUNT + 1)
        wait_until(lambda: len(self.waiting()) == COUNT - 1, self.waiting)
        self.assert_waits_after_one(command)
        command.kill()
        command.wait()
        self.one.kill()
        self.one.start()
        self.probe(self.one)
        self.assertEqual(len(self.journal.notes("main exit")), 1)
        self.journal.open_gate("up")
        self.assert_each_restarted_once(kept=True)

    def test_budget_without_slack_is_refused_unless_ignored(self):
        self.deploy(needed=COUNT)
        for flags in [], ["-reschedule"]:
            said = self.drover("job", "restart", "-yes", *flags, "app", code=1).text
            self.assertIn("-ignore-budget", said)
        self.probe(self.one)
        self.assertEqual(self.journal.notes("main exit"), [])

        self.drover("job", "restart", "-yes", "-ignore-budget", "app")
        self.assert_each_restarted_once(kept=True)
        self.drover("job", "restart", "-yes", "-ignore-budget", "-reschedule", "app")
        running = {alloc["ID"] for alloc in self.api.wait_for_allocs("running", COUNT)}
        self.assertEqual(running & self.first, set())
