"""A cluster that holds some of everything, checked after each step of its upgrade."""

import os
from collections import Counter

import records
from harness import processes
from harness.case import slow
from harness.isolation import resting
from harness.waiting import wait_until
from upgrading import JOBS, EtcdUpgrade, SqliteUpgrade, released_binary

RUNNING = {
    "web": 1, "reader": 1, "working": 1, "everywhere": 2, "older-disconnect": 3,
    "older-network": 1, "sticky": 1, "migrating": 1, "budgeted": 1, "canary": 2}
PARENTS = "nightly", "older-cron", "report"


def shims():
    return {process for process in processes.descendants() if process.name == "drover-shim"}


class WholeCluster:
    def fill(self):
        cli = self.released
        cli("namespace", "apply", "-description=A team", "team")
        cli("node", "pool", "apply", self.sandbox.write(
            "pool.hcl", 'node_pool "spare" { description = "Kept empty" }'))
        cli("operator", "scheduler", "set-config", "-scheduler-algorithm=spread",
            "-preempt-batch-scheduler=true", "-memory-oversubscription=true")
        cli("var", "put", "nomad/jobs/reader", "password=first")
        cli("var", "put", "-namespace=team", "settings", "colour=grün", "size=7")
        cli("node", "meta", "apply", "-node-id=one", "rack=r7")
        self.teammate = self.token('namespace "team" { policy = "read" }', ExpirationTTL="1h")
        self.fill_with_jobs(cli)
        cli("node", "taint", "one", "reserved=team:PreferNoSchedule")
        cli("node", "taint", "two", "retiring=true:NoSchedule")
        cli("node", "drain", "-enable", "-detach", "-deadline=1h", "-m=Retiring", "two")
        self.api.wait_for_reason("budget", self.two.node_id)

    def fill_with_jobs(self, cli):
        self.submit(cli, "web")
        self.api.wait_for_instances(1)  # Or the reader would restart when that is listed.
        for name in (*RUNNING, *PARENTS, "finished", "tenant"):
            self.submit(cli, name)
        cli("jobset", "run", "-detach", JOBS / "pair.yaml")
        for name, count in RUNNING.items():
            self.api.wait_for_allocs("running", count, name)
        self.sets.wait_for_members("running", 2, "pair")
        self.api.wait_for_job("dead", "finished")
        for name in ("web", "canary"):
            self.api.wait_for_deployment("successful", 0, name)
        self.submit(cli, "canary", release=2)
        self.api.wait_for_deployment("running", 1, "canary", HealthyAllocs=1)
        self.launch(cli, "nightly")
        self.dispatch(cli, "first")
        self.journal.wait_for("report 7-first")
        self.isolated = set()
        if os.geteuid() == 0:
            self.submit(cli, "isolated")
            self.isolated.add(resting("isolated"))

    def launch(self, cli, name):
        nth = len(self.journal.notes(f"{name} ran")) + 1
        cli("job", "periodic", "force", name)
        self.journal.wait_for(f"{name} ran", nth)

    def dispatch(self, cli, order):
        cli("job", "dispatch", "-meta=customer=7", f"-idempotency-token={order}", "report", "-",
            stdin=order)

    def remember(self):
        """Notes how things stand, once every task has started and the server has heard so."""
        def starts():
            return [note for note in self.journal.notes() if note.word == "start"]

        def settled():
            allocs = self.api.get("/v1/allocations", namespace="*")
            statuses = Counter(alloc["ClientStatus"] for alloc in allocs)
            return statuses == {"running": running, "complete": 3} and len(shims()) == running + 1

        # The canary, the tenant and the set's members are not in RUNNING. The web has a sidecar.
        running = sum(RUNNING.values()) + 4 + len(self.isolated)
        wait_until(lambda: len(starts()) + len(self.isolated) == running + 1, "every task's start")
        wait_until(settled, "every allocation's report")
        self.tasks = {note.process() for note in starts()} | self.isolated
        self.shims = shims()
        self.story = self.journal.story()
        self.stored = records.read(self.api)

    def assert_unchanged(self):
        self.probe(self.one)
        self.assertEqual(self.journal.story(), self.story)
        self.assertEqual([task for task in self.tasks if not task.alive()], [])
        # A probe's own shim may take a moment to go.
        wait_until(lambda: shims() == self.shims, lambda: f"no change in {shims() ^ self.shims}")
        # An allocation's record has its tasks' events, and their counts of restarts.
        self.assertEqual(records.changes(self.stored, records.read(self.api)), [])
        for follower in self.followers():
            self.assert_has_a_copy(follower)

    def assert_has_a_copy(self, follower):
        def changes():
            return records.changes(self.stored, records.read(follower.api, stale="true"))

        wait_until(lambda: not changes(), lambda: f"the copy of {follower.name}: {changes()}")

    def submit_again(self, cli):
        for name, arguments in self.submitted.items():
            plan = cli("job", "plan", "-json-output", *arguments).json()
            self.assertEqual(plan["Diff"]["Type"], "None", f"{name}: {plan['Diff']}")
            cli("job", "run", "-detach", *arguments)
        cli("jobset", "run", "-detach", JOBS / "pair.yaml")
        self.dispatch(cli, "first")

    def check(self, step, **command_lines):
        """A command line reads the job files itself, and either build's may be at hand."""
        try:
            self.assert_unchanged()
            for name, cli in command_lines.items():
                step += f", then with the files submitted by the {name} command line"
                self.submit_again(cli)
                self.assert_unchanged()
        except AssertionError as failure:
            failure.add_note(f"This was {step}.")
            raise

    def assert_work_goes_on(self):
        """What the released build left waiting is finished by today's."""
        teammate = self.api.using(self.teammate["SecretID"])
        self.assertEqual(teammate.job_ids(namespace="team"), ["tenant"])
        self.assert_denied(teammate.request("GET", "/v1/job/web"))

        self.drover("var", "put", "-force", "nomad/jobs/reader", "password=second")
        self.assertIn("PASSWORD=second", self.journal.process("reader", 2).environment())
        for name in ("nightly", "older-cron"):
            self.launch(self.drover, name)
        self.dispatch(self.drover, "second")
        self.journal.wait_for("report 7-second")

        self.drover("job", "promote", "-detach", "canary")
        self.api.wait_for_deployment("successful", 1, "canary", HealthyAllocs=2)

        self.journal.open_gate("finish")
        self.sets.wait_for_verdict("Completed", "pair")
        self.assert_exit_code(self.api.wait_for_alloc("failed", "working"), 7, "working")

        self.drover("alloc", "stop", "-detach", self.api.allocs("budgeted")[0]["ID"])
        self.assertEqual(self.journal.wait_for("budgeted start", 2).node, "one")
        self.assert_marks(self.api.allocs("budgeted")[1], "1", "1")
        self.drover("node", "drain", "-monitor", "two")
        drained = self.api.get(f"/v1/node/{self.two.node_id}")
        self.assertEqual(drained["LastDrain"]["Status"], "complete")

    @slow
    def test_nothing_restarts_is_lost_or_counts_as_changed(self):
        self.fill()
        self.remember()
        self.check("before the upgrade", released=self.released)
        self.prepare()
        for agent in (*self.servers_in_order(), *self.nodes):
            was_leader = self.leader()
            self.upgrade(agent)
            if agent is not was_leader:
                self.assertIs(self.leader(), was_leader)
            if agent.is_client:
                route = f"node/{agent.node_id}"
                self.stored[route] = records.without(self.stored[route], records.REPORTED_AFRESH)
            self.check(f"after upgrading {agent.name}", released=self.released, new=self.drover)
        # Only now is a store read that both builds have written.
        for agent in (*self.servers_in_order(), *self.nodes):
            self.restart(agent)
        self.check("after one more restart of every agent", new=self.drover)
        for shim in self.shims:
            self.assert_runs(shim, released_binary().with_name("drover-shim"))
        self.assert_work_goes_on()


class OnSqlite(WholeCluster, SqliteUpgrade):
    pass


class OnEtcd(WholeCluster, EtcdUpgrade):
    pass
