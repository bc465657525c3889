"""Upgraded servers, with nodes that still run the released build."""

from harness.agent import drover_binary
from harness.cluster import DOWN_SECONDS, IMPATIENT, TTL_SECONDS
from harness.jobs import batch, task
from upgrading import EtcdUpgrade, SqliteUpgrade, released_binary


class OldNodes:
    def test_jobs_are_placed_and_stopped_with_their_grace(self):
        earlier = self.start_job(self.released, "stubborn")
        self.upgrade_servers()
        self.assert_stops_with_grace(*earlier)
        self.drover("job", "stop", "-purge", "stubborn")
        alloc, process = self.start_job(self.drover, "stubborn", node="two")
        self.assertEqual(alloc["NodeName"], "two")
        self.assert_shim(process, released_binary())
        self.assert_stops_with_grace(alloc, process)

    def test_new_jobs_get_their_ports_services_and_variables(self):
        self.upgrade_servers()
        self.api.put_variable("nomad/jobs/reader", password="first")
        self.start_job(self.drover, "web")
        (web,) = self.api.wait_for_instances(1)
        self.api.wait_for_deployment("successful", 0, "web")
        reader, process = self.start_job(self.drover, "reader")
        self.assertIn("PASSWORD=first", process.environment())
        upstreams = self.api.fs("cat", reader, "reader/local/upstreams").text
        self.assertEqual(upstreams, f"127.0.0.1:{web['Port']}")
        self.api.put_variable("nomad/jobs/reader", password="second")
        self.assertIn("PASSWORD=second", self.journal.process("reader", 2).environment())

        _, process = self.start_job(self.drover, "older-network")
        self.assertIn("NOMAD_PORT_admin=19098", process.environment())

    def test_disk_migrates_between_old_and_new_nodes(self):
        self.start_job(self.released, "migrating")
        self.upgrade_servers()
        alloc, _ = self.start_job(self.drover, "migrating", node="two", release=2)
        self.assert_marks(alloc, "1", "2")
        self.upgrade(self.one)
        alloc, process = self.start_job(self.drover, "migrating", node="one", release=3)
        self.assert_shim(process, drover_binary())
        self.assert_marks(alloc, "1", "2", "3")
        alloc, process = self.start_job(self.drover, "migrating", node="two", release=4)
        self.assert_shim(process, released_binary())
        self.assert_marks(alloc, "1", "2", "3", "4")


class OnSqlite(OldNodes, SqliteUpgrade):
    pass


class OnEtcd(OldNodes, EtcdUpgrade):
    pass


class Heartbeats:
    settings = IMPATIENT

    def test_old_nodes_stay_ready(self):
        alloc, process = self.start_job(self.released, "sticky")
        self.upgrade_servers()
        before = self.node_events()
        # A node whose heartbeats were not understood would be down before this job ends.
        self.api.run(batch(task(f"sleep {DOWN_SECONDS + TTL_SECONDS}")), "complete")
        self.assertEqual(self.node_events(), before)
        self.assertEqual([node["Status"] for node in self.api.nodes().values()], ["ready"] * 2)
        self.assert_undisturbed(alloc, process)

    def node_events(self):
        return [self.api.get(f"/v1/node/{node.node_id}")["Events"] for node in self.nodes]


class HeartbeatsOnSqlite(Heartbeats, SqliteUpgrade):
    pass


class HeartbeatsOnEtcd(Heartbeats, EtcdUpgrade):
    pass
