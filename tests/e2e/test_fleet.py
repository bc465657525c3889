"""`drover fleet`: fake nodes on the real protocol."""

import time
from collections import Counter

from harness import processes
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import batch, service, task


class Fakes(ClusterCase):
    def test_flags_shape_the_nodes(self):
        fleet = self.start_fleet(
            6, "sim", datacenters="a,b", cpu=1234, memory=2345, meta={"x": "1", "y": "2"})
        nodes = self.api.nodes()
        self.assertCountEqual(nodes, fleet.names)
        self.assertEqual(Counter(node["Datacenter"] for node in nodes.values()), {"a": 3, "b": 3})
        node = self.api.get(f"/v1/node/{nodes['sim-5']['ID']}")
        self.assertEqual((node["Meta"]["x"], node["Meta"]["y"]), ("1", "2"))
        self.assertEqual(node["NodeResources"]["Cpu"]["CpuShares"], 1234)
        self.assertEqual(node["NodeResources"]["Memory"]["MemoryMB"], 2345)

    def test_every_driver_is_offered_and_nothing_is_started(self):
        fleet = self.start_fleet(1)
        self.api.run(service(task(Driver="docker", Config={"image": "example"}), name="image"))
        self.api.run(service(task(Driver="exec"), name="isolated"))
        alloc = self.api.run(service())
        self.assertCountEqual(processes.descendants(), [self.server.process, fleet.process])
        self.assertGreaterEqual(self.api.fs("ls", alloc, "/").status, 400)
        self.api.stop()
        self.assertEqual(self.api.wait_for_alloc("complete")["Outcome"], "interrupted")

    def test_only_batch_work_ends_by_itself(self):
        self.start_fleet(1, run_for="1s")
        lasting = self.api.run(service(name="lasting"))
        submitted = time.time()
        self.assertEqual(self.api.run(batch(), "complete")["Outcome"], "succeeded")
        self.assert_on_time(time.time() - submitted, 1)
        self.assertEqual(self.api.alloc(lasting)["ClientStatus"], "running")

    def test_mistakes_are_named(self):
        closed = f"http://127.0.0.1:{self.sandbox.reserve_port()}"
        for arguments, mention in (
            (["-nodes", "0"], "nodes"),
            (["-nodes", "1", "-memory", "lots"], "memory"),
            (["-nodes", "1", "-meta", "bare"], "meta"),
            (["-nodes", "1", "-address", closed], closed.rpartition(":")[2]),
        ):
            self.assertIn(mention, self.drover("fleet", *arguments, code=1).stderr)


class Heartbeats(ClusterCase):
    settings = IMPATIENT + "eviction { rate = 100 }"

    def test_fleet_outlives_a_server_restart_and_replaces_a_dead_one(self):
        doomed = self.start_fleet(50, "doomed")
        self.api.register(service(Count=100))
        before = self.api.wait_for_layout(100)
        self.start_fleet(50, "spare")
        self.server.kill()
        self.server.start()
        self.api.scale(101).json()
        self.assertLessEqual(before, self.api.wait_for_layout(101))
        self.assertEqual(self.api.summary(), {"Running": 101})

        doomed.terminate()
        for name in doomed.names:
            self.api.wait_for_node(name, "down")
        self.assertTrue(all(name.startswith("spare") for name in self.api.wait_for_layout(101)))
        statuses = Counter(node["Status"] for node in self.api.nodes().values())
        self.assertEqual(statuses, {"ready": 50, "down": 50})
