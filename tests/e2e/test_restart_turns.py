"""budget: the restarts that a changed template causes take turns, and none waits for ever."""

import time

from harness.case import slow
from harness.cluster import ClusterCase
from harness.jobs import SECOND, group, service, task, template
from harness.services import LOCAL, offer, rolling, script_check
from harness.waiting import wait_until

HEALTHY_SECONDS = 1

# It notes the secret that it starts with. With the secret "bad" it never passes its check.
SERVER = """
trap 'rm -f local/up; note exit; exit 0' INT
[ $SECRET = bad ] || touch local/up
note $SECRET
note $SECRET-$NOMAD_ALLOC_ID
idle
"""
SECRET = template(
    'SECRET={{ with nomadVar "nomad/jobs/app" }}{{ .secret }}{{ end }}', "secrets/env",
    Envvars=True, ChangeMode="restart", Splay=0)
PACE = {"MinHealthyTime": HEALTHY_SECONDS * SECOND}


def server():
    return task(SERVER, Templates=[SECRET], Services=[offer(script_check("test -e local/up"))])


def shop(count, needed=None, **update):
    """`needed` is its budget's min_available, and the rest go into its update block."""
    budget = {} if needed is None else {"DisruptionBudget": {"MinAvailable": needed}}
    return rolling(server(), Count=count, update=PACE | update, Migrate=PACE, **budget)


class Turns(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client(client=LOCAL)
        self.api.put_variable(secret="first")

    def rotate(self, secret):
        """Returns a time just before the change."""
        before = time.time()
        self.api.put_variable(secret=secret)
        return before

    def exits(self):
        return [note.time for note in self.journal.notes("main exit")]

    def assert_all_restart(self, count, at_once):
        """No more than so many exit within the time that one takes to become healthy."""
        self.rotate("second")
        self.journal.wait_for("main second", count)
        exits = self.exits()
        self.assertEqual(len(exits), count)
        for earlier, later in zip(exits, exits[at_once:]):
            self.assertGreaterEqual(later - earlier, HEALTHY_SECONDS)
        self.api.wait_for_instances(count)
        self.assertEqual(len(self.api.allocs()), count)

    def assert_others_wait(self, restarted):
        """So many have started with the bad secret, and `why` says that the others wait."""
        def waits():
            reasons = self.api.get("/v1/why/app")["Reasons"]
            return any(
                each["Code"] in ("budget", "unhealthy") and "alloc restart" in each["Remedy"]
                for each in reasons)

        self.journal.wait_for("main bad", restarted)
        wait_until(lambda: waits() or len(self.exits()) > restarted, "a wait for a turn")
        self.probe(self.one)
        self.assertEqual(len(self.exits()), restarted)

    def waiting(self):
        """The allocations that have not started with the bad secret."""
        story = self.journal.story()
        return [a["ID"] for a in self.api.allocs() if f"main bad-{a['ID']}" not in story]

    def test_replicas_restart_one_at_a_time(self):
        self.api.deploy(shop(3, needed=2))
        self.assert_all_restart(3, at_once=1)

    def test_budget_alone_sets_the_pace(self):
        budget = {"MinAvailable": 2}
        self.api.register(service(server(), Count=3, Migrate=PACE, DisruptionBudget=budget))
        self.api.wait_for_instances(3)
        self.assert_all_restart(3, at_once=1)

    def test_system_job_restarts_one_node_at_a_time(self):
        self.start_client("two", LOCAL)
        only = group(server(), Update=PACE | {"MaxParallel": 1}, ReschedulePolicy=None)
        self.api.deploy({"ID": "app", "Type": "system", "TaskGroups": [only]})
        self.assert_all_restart(2, at_once=1)

    def test_max_parallel_replicas_restart_together(self):
        self.api.deploy(shop(4, MaxParallel=2))
        self.rotate("bad")
        self.assert_others_wait(restarted=2)

    def test_bad_secret_takes_down_only_what_the_budget_allows(self):
        self.api.deploy(shop(3, needed=2, MaxParallel=3))
        self.rotate("bad")
        self.assert_others_wait(restarted=1)
        for agent in self.server, self.one:
            agent.kill()
            agent.start()
            self.assert_others_wait(restarted=1)
        self.assertEqual(len(self.api.instances()), 2)

        self.rotate("second")  # The one that is down needs no turn, and then the others get theirs.
        self.journal.wait_for("main second", 3)
        self.assertEqual(len(self.journal.notes("main bad")), 1)

    def test_alloc_restart_is_the_way_out(self):
        self.api.deploy(shop(3, needed=2))
        self.rotate("bad")
        self.assert_others_wait(restarted=1)
        chosen = self.waiting()[0]
        self.drover("alloc", "restart", chosen)
        self.journal.wait_for(f"main bad-{chosen}")
        self.assert_others_wait(restarted=2)

    def test_stop_does_not_wait_for_a_turn(self):
        self.api.deploy(shop(2))
        self.rotate("bad")
        self.assert_others_wait(restarted=1)
        self.drover("job", "stop", "app")
        self.assertEqual(len(self.journal.notes("main bad")), 1)

    def deploy_with_deadlines(self, count, healthy, progress, needed=None):
        """The deadlines come in place afterwards, so that a slow first start cannot miss them."""
        self.api.deploy(shop(count, needed))
        self.api.deploy(shop(
            count, needed, HealthyDeadline=healthy * SECOND, ProgressDeadline=progress * SECOND))

    @slow
    def test_turn_passes_on_at_the_healthy_deadline(self):
        self.deploy_with_deadlines(2, healthy=3, progress=600)
        changed = self.rotate("bad")
        self.journal.wait_for("main bad", 2)
        self.assertGreaterEqual(self.exits()[1] - changed, 3)

    @slow
    def test_budget_is_kept_until_the_progress_deadline(self):
        self.deploy_with_deadlines(2, healthy=3, progress=5, needed=1)
        changed = self.rotate("bad")
        self.journal.wait_for("main bad", 2)
        self.assertGreaterEqual(self.exits()[1] - changed, 5)

    @slow
    def test_budget_that_allows_no_restart_is_overridden_one_at_a_time(self):
        self.deploy_with_deadlines(2, healthy=3, progress=5, needed=2)
        changed = time.time()
        self.assert_all_restart(2, at_once=1)
        self.assertGreaterEqual(self.exits()[0] - changed, 5)
