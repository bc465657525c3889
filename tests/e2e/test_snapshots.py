"""Backups, restores and upgrades."""

import hashlib
import os
import shutil
import sqlite3
import zlib
from contextlib import closing

from harness.agent import copy_binaries
from harness.case import Case
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import GATED, service, task, unplaceable
from harness.servers import EtcdCase
from harness.waiting import wait_for_exit, wait_until


def named(name):
    return service(task(name=name), name=name)


class Restores:
    """Mixed into a case with `self.api` and a node called one."""

    def snapshot(self, *words, **options):
        return self.drover("operator", "snapshot", *words, **options).text

    def hold(self):
        reply = self.api.request("GET", "/v1/operator/snapshot/status")
        return reply.json() if reply.status == 200 else {}

    def await_stops(self, *names):
        wait_until(
            lambda: sorted(stop["Name"] for stop in self.hold().get("Stops", [])) == list(names),
            self.hold)

    def await_release(self):
        wait_until(lambda: self.hold().get("Held") is False, self.hold)


class Holds(Restores, ClusterCase):
    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.old = self.api.run(named("old"))
        self.snapshot("save", "backup.snap")

    def test_newer_work_is_listed_and_stopped_only_when_confirmed(self):
        self.api.run(named("new"))
        old, new = self.journal.process("old"), self.journal.process("new")
        said = self.snapshot("restore", "backup.snap")
        self.assertIn("new.group[0]", said)
        self.assertNotIn("old.group[0]", said)
        self.assertEqual(self.api.job_ids(), ["old"])
        self.assertEqual(self.api.get("/v1/why/old")["Reasons"][0]["Code"], "restored")

        self.server.kill()
        self.server.start()
        self.await_stops("new.group[0]")
        self.assertEqual(self.api.fs("ls", self.old, "/").status, 200)
        self.assertTrue(new.alive())
        self.assertIn("new.group[0]", self.snapshot("confirm"))
        wait_for_exit(new)
        self.assert_undisturbed(self.old, old)
        self.assertIn("no restore", self.snapshot("confirm", code=1))

    def test_a_newer_snapshot_is_the_way_back(self):
        alloc, process = self.api.run(named("new")), self.journal.process("new")
        self.snapshot("save", "latest.snap")
        self.snapshot("restore", "backup.snap")
        self.snapshot("restore", "latest.snap")
        self.await_release()
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)

    def test_an_update_since_is_not_undone_unasked(self):
        self.api.register(service(task(name="old", Env={"V": "2"}), name="old"))
        updated = self.journal.process("old", 2)
        self.snapshot("restore", "backup.snap")
        self.await_stops("old.group[0]")
        self.assertEqual((len(self.hold()["Starts"]), updated.alive()), (1, True))
        self.snapshot("confirm")
        self.journal.process("old", 3)

    def test_a_node_that_comes_late_with_newer_work_waits_too(self):
        self.api.run(named("new"))
        new = self.journal.process("new")
        self.one.terminate()
        self.snapshot("restore", "backup.snap")
        self.await_release()
        self.one.spawn()
        self.await_stops("new.group[0]")
        self.api.wait_for_reason("the restored state lacks", "one")
        self.server.wait_for_log("gets no orders. See: drover operator snapshot status")
        self.assertTrue(new.alive())
        self.snapshot("confirm")
        wait_for_exit(new)

    def test_an_old_data_folder_that_is_put_back_is_noticed(self):
        folder, copy = self.server.data_dir / "server", self.sandbox.path / "copy"
        self.server.terminate()
        shutil.copytree(folder, copy)
        self.server.start()
        for name in "new", "newer":  # The second time, the nodes are of an era that it never knew.
            self.api.run(named(name))
            process = self.journal.process(name)
            self.server.terminate()
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
            self.server.start()
            self.await_stops(f"{name}.group[0]")
            self.assertTrue(process.alive())
            self.snapshot("confirm")
            wait_for_exit(process)

    def test_a_drain_that_was_called_off_does_not_come_back_unasked(self):
        self.api.register(service(DisruptionBudget={"MinAvailable": 1}))
        process = self.journal.process()
        self.drover("node", "drain", "-enable", "-yes", "-detach", "one")
        self.api.wait_for_alloc("complete", "old")
        self.snapshot("save", "draining.snap")
        self.drover("node", "drain", "-disable", "-yes", "one")
        self.assertRegex(self.snapshot("restore", "draining.snap"), r"app.group\[0\] +one +drain")
        self.assertTrue(process.alive())
        self.snapshot("confirm")

    def test_nomad_saves_and_restores(self):
        self.nomad("operator", "snapshot", "save", "nomads.snap")
        self.assertIn("Allocations", self.snapshot("inspect", "nomads.snap"))
        self.api.register(unplaceable())
        before = self.api.request("GET", "/v1/jobs").index
        self.nomad("operator", "snapshot", "restore", "nomads.snap")
        self.await_release()
        self.assertEqual(self.api.job_ids(), ["old"])
        self.assertGreater(self.api.request("GET", "/v1/jobs").index, before)
        self.probe(self.one)

    def test_a_damaged_snapshot_changes_nothing(self):
        whole = (self.sandbox.path / "backup.snap").read_bytes()
        self.api.register(unplaceable())
        for content, mention in (
            (whole[:-1], "checksum"), (whole[:-1] + bytes([whole[-1] ^ 1]), "checksum"),
            (b"", "not a Drover snapshot"), (whole.replace(b"shot 1", b"shot 2", 1), "version"),
        ):
            self.assert_refused(self.api.request("PUT", "/v1/operator/snapshot", content), mention)
            self.sandbox.write("bad.snap", content)
            self.assertIn(mention, self.snapshot("inspect", "bad.snap", code=1))
        self.assertEqual(self.api.job_ids(), ["app", "old"])


class Moving(Restores, EtcdCase):
    server_count = 2

    def test_from_sqlite_to_etcd_and_back_with_work_running(self):
        follower = self.followers()[0]
        lone = self.new_agent(
            name="lone", server=f'variables_key_file = "{self.key_file}"', client=None)
        lone.start()
        self.api = lone.api
        self.start_client(servers=[lone.rpc_address, follower.rpc_address]).wait_for_log("joined")
        alloc, process = self.api.run(service()), self.journal.process()
        for number in range(160):  # More than any other request may carry.
            self.api.put_variable(f"v{number}", noise=os.urandom(30_000).hex())
        for source, target in ([lone], follower), (self.servers, lone):
            self.snapshot("save", "move.snap")
            for server in source:
                server.terminate()
            if not target.running():
                shutil.rmtree(target.data_dir)
                target.start()
            self.api = target.api
            self.snapshot("restore", "move.snap")
            self.await_release()
            wait_until(lambda: self.api.fs("ls", alloc, "/").status == 200, "the node")
            self.assert_undisturbed(alloc, process)
            self.assertEqual(len(self.api.get("/v1/var/v159", stale="")["Items"]["noise"]), 60_000)

    def test_variables_under_another_key_are_refused(self):
        lone = self.new_agent(name="lone", client=None)
        lone.start()
        lone.api.put_variable(a="b")
        self.snapshot("save", "-address", lone.api.address, "other.snap")
        self.assertIn("another key", self.snapshot("restore", "other.snap", code=1))

    def test_a_follower_gives_a_snapshot_when_etcd_is_gone(self):
        self.api = self.followers()[0].api
        self.api.register(unplaceable())
        wait_until(lambda: self.api.job_ids(stale=""), "the follower to have the job")
        self.etcd[0].kill()
        self.snapshot("save", "-stale", "last.snap")
        inventory = self.snapshot("inspect", "last.snap")
        self.assertRegex(inventory, r"Jobs +1\n")
        self.assertRegex(inventory, r"Namespaces and node pools +3\n")
        self.assertNotRegex(inventory, r"\nVariables +\d")
        self.etcd[0].start()
        self.leader()


class Upgrades(Case):
    def test_a_store_of_a_newer_version_is_refused_untouched(self):
        self.start_agent()
        self.agent.terminate()
        header = bytes([1, 6])
        for half in "client", "server":
            path = self.agent.data_dir / half / "state.db"
            with closing(sqlite3.connect(path)) as store, store:
                store.execute("UPDATE records SET value = ?, checksum = ? WHERE key = 0",
                              (header, zlib.crc32(header)))
            before = hashlib.sha256(path.read_bytes()).digest()
            said = self.refusal_to_start(self.agent)
            self.assertIn("format version 3", said.splitlines()[-1])
            self.assertEqual(hashlib.sha256(path.read_bytes()).digest(), before)

    def test_replacing_the_binaries_disturbs_no_task(self):
        binary = copy_binaries(self.sandbox)
        self.start_agent(binary=binary)
        alloc, process = self.api.run(service(task(GATED))), self.journal.process()
        for program in list(binary.parent.iterdir()):
            shutil.copy(program, f"{program}.new")
            os.replace(f"{program}.new", program)
        self.api.run(named("between"))
        self.agent.terminate()
        self.agent.start()
        self.assertEqual(self.drover("alloc", "exec", alloc["ID"], "echo", "in").stdout, "in\n")
        self.assertTrue(process.alive())
        self.journal.open_gate("exit")
        self.api.stop()
        self.assert_exit_code(self.api.wait_for_alloc("complete"), 7)
        self.assertEqual(len(self.journal.notes("main start")), 1)
