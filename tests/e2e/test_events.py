"""/v1/event/stream."""

from contextlib import closing

from harness.cluster import ClusterCase
from harness.jobs import batch, service, task, unplaceable
from harness.stream import EventStream
from harness.waiting import wait_until


class Events(ClusterCase):
    def subscribe(self, api=None, **query):
        return self.enterContext(closing(EventStream(api or self.api, **query)))

    def test_life_of_a_job(self):
        self.start_client()
        stream = self.subscribe()
        index = self.api.register(batch(task("gate finish")))["JobModifyIndex"]
        event = stream.read_until("Job", "app", Type="JobRegistered")
        self.assertEqual((event["Index"], event["Namespace"]), (index, "default"))
        event = stream.read_until("Allocation", ClientStatus="running")
        self.assertEqual(event["Key"], self.api.allocs()[0]["ID"])
        self.assertEqual(event["Type"], "AllocationUpdated")
        self.assertIn("app", event["FilterKeys"])
        self.journal.open_gate("finish")
        stream.read_until("Allocation", ClientStatus="complete")
        self.api.stop(purge="true")
        stream.read_until("Job", "app", Type="JobDeregistered")
        self.assertIn("Evaluation", [event["Topic"] for event in stream.seen])
        indexes = [event["Index"] for event in stream.seen]
        self.assertEqual(indexes, sorted(indexes))

    def test_life_of_a_node(self):
        stream = self.subscribe(topic="Node")
        one = self.start_client()
        stream.read_until("Node", one.node_id, Type="NodeRegistration", Name="one")
        self.api.set_eligible("one", False)
        stream.read_until("Node", one.node_id, Type="NodeDrain", SchedulingEligibility="ineligible")
        one.terminate()
        self.api.purge_node("one")
        stream.read_until("Node", one.node_id, Type="NodeDeregistration")
        self.assertNotIn((one.data_dir / "client/secret-id").read_text().strip(), str(stream.seen))

    def test_topics_and_keys_filter(self):
        self.start_fleet(1)
        stream = self.subscribe(topic=["Job:last", "Allocation:app"])
        self.api.run(service(name="other"))
        alloc = self.api.run(service())
        self.api.register(unplaceable("last"))
        stream.read_until("Job", "last")
        self.assertEqual({event["Key"] for event in stream.seen}, {alloc["ID"], "last"})

    def test_namespaces_filter(self):
        self.api.put("/v1/namespace", {"Name": "team"})
        ours, every = self.subscribe(topic="Job"), self.subscribe(topic="Job", namespace="*")
        self.api.register(unplaceable("theirs") | {"Namespace": "team"})
        self.api.register(unplaceable("ours"))
        for stream, expected in ((ours, {"ours"}), (every, {"ours", "theirs"})):
            stream.read_until("Job", "ours")
            self.assertEqual({event["Key"] for event in stream.seen}, expected)

    def test_index_resumes_with_objects_as_they_were(self):
        self.api.wait_for_eval(self.api.register(unplaceable("earlier")))
        indexes = [
            self.api.register(unplaceable() | {"Priority": priority})["JobModifyIndex"]
            for priority in (10, 20)]
        stream = self.subscribe(topic="Job", index=indexes[0])
        stream.read_until("Job", "app", Priority=10)
        stream.read_until("Job", "app", Priority=20)
        self.assertEqual({event["Key"] for event in stream.seen}, {"app"})

    def test_reader_is_told_from_where_none_is_missing(self):
        def whole_from():
            with closing(self.api.connect()) as connection:
                connection.request("GET", "/v1/event/stream")
                return int(connection.getresponse().headers["X-Drover-Whole-From"])

        first = self.api.register(unplaceable())["JobModifyIndex"]
        self.assertLessEqual(whole_from(), first)
        self.server.kill()
        self.server.start()
        after_restart = whole_from()
        self.assertGreater(after_restart, first)
        indexes = [self.api.register(unplaceable(f"job{n}"))["JobModifyIndex"] for n in range(600)]
        self.assertIn(whole_from(), range(indexes[0] + 1, indexes[-1]))

    def test_through_a_node(self):
        stream = self.subscribe(self.start_client().api, topic="NodePool")
        self.api.put("/v1/node/pools", {"Name": "gpu"})
        stream.read_until("NodePool", "gpu", Type="NodePoolUpserted")

    def test_no_allocation_of_a_large_job_is_missed(self):
        self.start_fleet(20)
        stream = self.subscribe(topic="Allocation")
        self.api.register(service(task(Resources={"CPU": 10, "MemoryMB": 10}), Count=300))
        running = set()
        while len(running) < 300:
            running.add(stream.read_until("Allocation", ClientStatus="running")["Key"])

    def test_reader_that_stalls_holds_up_nobody(self):
        self.subscribe()
        for number in range(40):
            job = unplaceable() | {"Meta": {"number": str(number), "padding": "x" * 500_000}}
            self.api.register(job)
        stream = self.subscribe(topic="Job:last")
        self.api.register(unplaceable("last"))
        stream.read_until("Job", "last")
        self.server.terminate()

    def test_reader_that_leaves_is_forgotten(self):
        before = self.server.process.descriptors()
        for _ in range(20):
            self.subscribe().close()
        self.api.register(unplaceable())
        self.api.stop()
        wait_until(lambda: self.server.process.descriptors() < before + 5, "connections to close")

    def test_bad_parameters(self):
        for name, value in (("topic", "a:b:c"), ("index", "x")):
            reply = self.api.request("GET", "/v1/event/stream", timeout=5, **{name: value})
            self.assert_refused(reply, name, 400)
