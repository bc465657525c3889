"""Upgraded nodes, with the shims and the files that the released build left them."""

import os

from harness.agent import drover_binary
from harness.waiting import wait_for_exit, wait_until
from upgrading import EtcdUpgrade, SqliteUpgrade, released_binary


class Adoption:
    def test_old_shims_stop_their_tasks_in_order_and_with_their_grace(self):
        stubborn = self.start_job(self.released, "stubborn", node="two")
        web, process = self.start_job(self.released, "web")
        self.upgrade_all()
        self.assert_shim(stubborn[1], released_binary())
        self.assert_stops_with_grace(*stubborn)

        self.assert_shim(process, released_binary())
        self.drover("job", "stop", "web")
        self.assert_exit_code(self.api.wait_for_status(web, "complete"), 0, "web")
        self.assertEqual(self.journal.story()[-3:], ["web exit", "sidecar exit", "tidy ran"])

    def test_task_that_exits_between_the_agents_keeps_its_exit_code(self):
        alloc, process = self.start_job(self.released, "working")
        self.upgrade_servers()
        self.upgrade(self.one)

        def finish():
            self.journal.open_gate("finish")
            wait_for_exit(process, shim)

        shim = process.parent()
        self.upgrade(self.two, meanwhile=finish)
        self.assert_exit_code(self.api.wait_for_status(alloc, "failed"), 7, "working")
        self.assertEqual(self.journal.story(), ["working start"])

    def test_disks_are_handed_to_replacements(self):
        for name in ("sticky", "migrating"):
            self.start_job(self.released, name)
        self.upgrade_all()
        for name, variables in (("sticky", {}), ("migrating", {"node": "two"})):
            heir, process = self.start_job(self.drover, name, release=2, **variables)
            self.assert_shim(process, drover_binary())
            self.assert_marks(heir, "1", "2")

    def test_secrets_go_at_the_end_and_folders_at_collection(self):
        self.api.put_variable("nomad/jobs/reader", password="first")
        reader, process = self.start_job(self.released, "reader")
        sticky, _ = self.start_job(self.released, "sticky")
        self.submit(self.released, "finished")
        finished = self.api.wait_for_alloc("complete", "finished")
        cgroups = process.cgroups() - self.one.process.cgroups()
        self.upgrade_all()

        secrets = self.one.alloc_dir(reader) / "reader/secrets"
        self.assertEqual(
            {path.name: path.read_text() for path in secrets.iterdir() if not path.is_socket()},
            {"own": "own\n", "password.env": "PASSWORD=first"})
        self.assertEqual(secrets in self.sandbox.mounts(), os.geteuid() == 0)
        self.drover("job", "stop", "reader")
        self.api.wait_for_status(reader, "complete")
        wait_until(lambda: not list(secrets.glob("*")), "the secrets to go")
        wait_until(lambda: secrets not in self.sandbox.mounts(), "their tmpfs to go")
        wait_until(lambda: not any(path.exists() for path in cgroups), f"{cgroups} to go")
        self.assertEqual(self.api.logs(reader, task="reader"), "first\n")
        self.assertEqual(self.api.logs(finished, task="finished"), "result\n")

        def folders():
            return {path.name for path in (self.one.data_dir / "alloc").iterdir()}

        self.assertEqual(folders(), {reader["ID"], sticky["ID"], finished["ID"]})
        self.drover("system", "gc")
        wait_until(lambda: folders() == {sticky["ID"]}, lambda: f"one folder: {folders()}")
        self.assert_marks(sticky, "1")
        self.drover("job", "stop", "sticky")
        self.drover("system", "gc")
        wait_until(lambda: not folders(), lambda: f"no folder: {folders()}")
        self.assertEqual(self.sandbox.mounts(), [])


class OnSqlite(Adoption, SqliteUpgrade):
    pass


class OnEtcd(Adoption, EtcdUpgrade):
    pass
