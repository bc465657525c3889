"""Three servers and three etcd members, each on a host of its own, under load and faults."""

import json
import os
import socket
import time
import unittest
from contextlib import suppress

from harness.api import NO_ANSWER
from harness.case import needs_root, slow
from harness.history import ROUTE, Load, Operation, violations
from harness.jobs import service
from harness.network import Network
from harness.servers import EtcdCase
from harness.waiting import outlast, wait_until


@needs_root
class FaultCase(EtcdCase):
    """Each test ends by checking that nothing acknowledged is lost, and no task has restarted."""

    member_count = 3

    def new_host(self):
        return self.network.add_routed_host()

    def setUp(self):
        self.network = Network()
        self.addCleanup(self.network.close)
        self.network.enter()
        super().setUp()
        self.addCleanup(self.network.heal)
        self.first = self.leader()
        self.start_client(servers=[self.first.rpc_address])  # It has to learn of the others.
        self.alloc = self.api.run(service())
        self.process = self.journal.process()
        self.load = Load([server.api for server in self.servers])
        self.addCleanup(self.load.stop)
        self.await_writes()

    def await_writes(self):
        moment = time.monotonic()
        wait_until(lambda: self.load.writes_since(moment) >= 5, "writes to be acknowledged", 60)

    def tearDown(self):
        self.await_writes()
        self.load.stop()
        self.leader()
        self.assertEqual(self.load.ask(self.api).status, 200)
        self.assertEqual(list(violations(self.load.history)), [])
        self.assertEqual(set(self.load.jobs) - set(self.api.job_ids()), set())
        wait_until(lambda: self.api.fs("ls", self.alloc, "/").status == 200, "the node")
        self.assert_undisturbed(self.alloc, self.process)
        self.assertEqual(self.journal.story(), ["main start"])


class Leaders(FaultCase):
    @slow
    def test_killed_twice(self):
        for _ in range(2):
            leader = self.leader()
            leader.kill()
            self.others(leader)
            self.await_writes()
            leader.start()

    @slow
    def test_frozen_past_its_lease(self):
        self.first.freeze()
        successor = self.leader(self.others(self.first))
        self.await_writes()
        newest = successor.api.get(ROUTE)["ModifyIndex"]
        with socket.create_connection((self.first.host.address, self.first.api.port), 30) as early:
            early.sendall(f"GET {ROUTE} HTTP/1.0\r\n\r\n".encode())
            self.first.thaw()
            body = early.makefile().read().partition("\n\n")[2]
        self.assertGreaterEqual(json.loads(body)["ModifyIndex"], newest)
        self.assertIs(self.leader(), successor)

    @slow
    def test_partitioned(self):
        self.first.host.cut()
        self.leader(self.others(self.first))
        self.await_writes()
        wait_until(lambda: self.api.fs("ls", self.alloc, "/").status == 200, "the node")
        self.first.host.heal()

    @slow
    def test_cut_off_from_etcd_alone_it_orders_nothing(self):
        self.first.host.cut(outgoing=False, only_from=[member.host for member in self.etcd])
        time_of_cut = time.monotonic()
        self.leader(self.others(self.first))
        self.assert_refused(self.first.api.request("DELETE", "/v1/job/app"), "etcd", 503)
        self.assertGreater(self.load.writes_since(time_of_cut), 0)
        self.first.host.heal()


class Members(FaultCase):
    @slow
    def test_the_one_that_leads_etcd_is_lost(self):
        member = wait_until(lambda: [m for m in self.etcd if m.leads()], "etcd's leader")[0]
        member.host.cut()
        self.await_writes()
        member.kill()
        member.host.heal()

    @slow
    def test_the_quorum_is_lost_for_a_minute(self):
        follower = self.followers()[0].api
        for member in self.etcd[:2]:
            member.kill()
        wait_until(lambda: follower.get("/v1/status/leader") == "", "no leader")
        self.assert_refused(follower.request("GET", "/v1/jobs"), "No cluster leader", 503)
        stale = follower.request("GET", "/v1/job/app", stale="")
        self.assertEqual(stale.json()["Status"], "running")
        self.assertEqual(stale.headers["X-Nomad-KnownLeader"], "false")
        outlast(55)
        self.start_together(self.etcd[:2])


class FullDisk(FaultCase):
    def etcd_folder(self):
        self.disk = self.sandbox.path / "disk"
        self.sandbox.mount_small_disk(self.disk, 600)
        return self.disk

    @slow
    def test_under_every_member(self):
        def is_refused():
            body = {"Items": {"noise": os.urandom(30_000).hex()}}
            with suppress(*NO_ANSWER):
                return self.api.request("PUT", "/v1/var/large", body).status == 503

        with suppress(OSError), (self.disk / "filler").open("wb", 0) as filler:
            while filler.write(bytes(2**20)):
                pass
        wait_until(is_refused, "a refusal", 60)
        (self.disk / "filler").unlink()
        for member in self.etcd:
            member.kill()
        self.start_together(self.etcd)


class Judge(unittest.TestCase):
    WRITE = Operation(0, 1, 200, (5, "a", 1), "a", 1)

    def test_a_read_may_overlap_a_write(self):
        self.assertEqual(list(violations([self.WRITE, Operation(0.5, 2, 200, (1, "x", 0))])), [])

    def test_it_finds_each_kind_of_fault(self):
        for fault, *others in (
            ("went back", Operation(2, 3, 200, (1, "x", 0))),
            ("written past", Operation(0, 1, 200, (6, "b", 1), "b", 1)),
            ("refused", Operation(2, 3, 409, (5, "a", 1), "b", 4),
             Operation(4, 5, 200, (7, "b", 5))),
        ):
            self.assertIn(fault, str(list(violations([self.WRITE, *others]))))
