"""A lease lasts exactly as long as its task, whatever becomes of the agent."""

from harness.jobs import POLITE, SECOND, restarts, service
from harness.vault_case import CREDENTIALS, LOGIN, USER, DatabaseCase, reader
from harness.waiting import wait_until


class LeaseCase(DatabaseCase):
    def start(self, **fields):
        self.alloc = self.api.run(service(reader(USER, KillTimeout=30 * SECOND), **fields))
        self.process = self.journal.process()
        self.name, self.password, self.lease_id = self.user_of(self.alloc)

    def assert_revoked(self):
        wait_until(lambda: not self.postgres.users(), "the removal of the user")
        self.assertEqual(self.vault.leases(LOGIN), [])


class Leases(LeaseCase):
    def test_it_is_renewed_through_the_grace_and_revoked_at_the_exit(self):
        self.start()
        self.api.stop()
        self.journal.wait_for("main INT")
        self.wait_for_renewals(self.lease_id, 3)
        self.assertTrue(self.postgres.accepts(self.name, self.password))
        self.journal.open_gate("exit")
        self.assert_revoked()

    def test_a_new_agent_renews_it_and_asks_for_nothing_new(self):
        self.vault.put_database_role("app", ttl="12s")
        self.start()
        tokens = self.vault.leases(LOGIN)
        for end in self.one.kill, self.one.terminate:
            end()
            self.one.start()
            self.wait_for_renewals(self.lease_id, 1)
        self.assert_undisturbed(self.alloc, self.process)
        self.assertEqual(self.vault.leases(LOGIN), tokens)
        self.assertEqual(self.vault.leases(CREDENTIALS), [self.lease_id])
        self.assertEqual(self.journal.story(), ["main start"])

    def test_it_needs_no_server(self):
        self.start()
        self.server.kill()
        self.wait_for_renewals(self.lease_id, 3)
        self.server.start()
        self.assertEqual(self.journal.story(), ["main start"])


class LongLeases(LeaseCase):
    """Only a revocation can end these within a test."""

    lease = {"ttl": "1h"}

    def test_it_is_revoked_if_the_task_exits_while_the_agent_is_dead(self):
        self.start()
        self.api.stop()
        self.journal.wait_for("main INT")
        self.one.kill()
        self.journal.open_gate("exit")
        self.journal.wait_for("main exit")
        self.one.start()
        self.assert_revoked()

    def test_it_is_revoked_once_vault_is_back_though_the_allocation_has_been_collected(self):
        self.start()
        self.vault.seal()
        self.journal.open_gate("exit")
        self.api.stop(purge="true")
        self.api.wait_for_status(self.alloc, "complete")
        self.one.api.put("/v1/client/gc")
        self.one.kill()
        self.vault.unseal()
        self.assertTrue(self.postgres.accepts(self.name, self.password))
        self.one.start()
        self.assert_revoked()

    def test_a_task_that_restarts_keeps_it(self):
        self.start(RestartPolicy=restarts(1))
        self.process.kill()
        self.journal.process(nth=2)
        self.assertEqual(self.user_of(self.alloc)[2], self.lease_id)
        self.assertEqual(self.postgres.users(), [self.name])


class MaximumTtl(DatabaseCase):
    lease = {"ttl": "8s", "max_ttl": "12s"}

    def test_the_next_user_comes_while_the_last_still_works(self):
        alloc = self.api.run(service(reader(USER, script=POLITE)))
        old = self.user_of(alloc)
        self.journal.wait_for("main exit")
        self.assertTrue(self.postgres.accepts(*old[:2]))
        self.journal.process(nth=2)
        new = self.user_of(alloc)
        self.assertNotEqual(new[0], old[0])
        self.assertTrue(self.postgres.accepts(*new[:2]))
