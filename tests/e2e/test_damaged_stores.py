"""An agent whose state.db has lost or changed a row names the damage, and changes nothing."""

import re
import shutil
import sqlite3
from contextlib import closing

from harness.cluster import ClusterCase
from harness.jobs import batch, task
from harness.waiting import wait_until

COMMAND = b"true the-stored-command"


class Damage:
    """Mixed into a ClusterCase. `victim` gives the agent, and `half` names its folder."""

    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.api.run(batch(task(COMMAND.decode())), "complete")
        self.drover("operator", "snapshot", "save", "backup.snap")
        self.agent = self.victim()
        self.agent.terminate()
        self.path = self.agent.data_dir / self.half / "state.db"
        self.rows = dict(self.execute("SELECT key, value FROM records"))
        self.sound = self.path.read_bytes()

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as store, store:
            return store.execute(statement, values).fetchall()

    def refusal(self, statement, *values):
        """Damages a sound store, and returns what the agent says as it exits."""
        for leftover in self.path.parent.glob("state.db-*"):
            leftover.unlink()
        self.path.write_bytes(self.sound)
        self.execute(statement, *values)
        damaged, known = self.path.read_bytes(), len(self.agent.log())
        self.agent.spawn()
        wait_until(
            lambda: not self.agent.running() or "has started" in self.agent.log()[known:],
            "its verdict on the store")
        if self.agent.running():
            self.agent.kill()
            self.fail("it started")
        self.assertGreater(self.agent.wait_for_exit(), 0, "a negative code is a signal")
        said = self.agent.log()[known:]
        for mention in "damaged", re.escape(str(self.path)), "row", self.advice:
            self.assertRegex(said, mention)
        self.assertTrue(self.path.read_bytes() == damaged, "the store was changed")
        return said

    def test_any_missing_row(self):
        for key in self.rows:
            with self.subTest(key):
                self.refusal("DELETE FROM records WHERE key = ?", key)

    def test_emptied_store_is_not_taken_for_a_new_one(self):
        self.refusal("DELETE FROM records")

    def test_changed_byte_in_a_command(self):
        key, value = next(row for row in self.rows.items() if COMMAND in row[1])
        changed = value.replace(COMMAND, COMMAND.replace(b"stored", b"stoned"))
        said = self.refusal("UPDATE records SET value = ? WHERE key = ?", changed, key)
        self.assertRegex(said, rf"row {key}\b")

    def test_row_that_is_cut_short_or_has_moved(self):
        key = max(self.rows)
        for change in "value = substr(value, 1, length(value) - 1)", "key = key + 1000":
            with self.subTest(change):
                self.refusal(f"UPDATE records SET {change} WHERE key = ?", key)

    def test_the_advice_works(self):
        self.refusal("DELETE FROM records WHERE key = ?", max(self.rows))
        shutil.move(self.path, self.sandbox.path / "damaged.db")
        self.agent.start()
        self.recover()


class Server(Damage, ClusterCase):
    half, advice = "server", "snapshot restore"

    def victim(self):
        self.one.terminate()
        return self.server

    def recover(self):
        self.api.put("/v1/operator/snapshot", (self.sandbox.path / "backup.snap").read_bytes())
        self.assertEqual(self.api.job_ids(), ["app"])


class Client(Damage, ClusterCase):
    half, advice = "client", r"(?i)move"

    def victim(self):
        return self.one

    def recover(self):
        self.probe(self.one)
