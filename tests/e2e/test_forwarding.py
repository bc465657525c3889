"""Any agent answers for the whole cluster, and for any node's logs, files and tasks."""

import hashlib
import json
import select
from contextlib import closing

from harness.cluster import ClusterCase
from harness.jobs import POLITE, batch, on, service, task, unplaceable
from harness.waiting import wait_until

MIB = 2**20


class ForwardingCase(ClusterCase):
    """The work is on `self.one`."""

    def setUp(self):
        super().setUp()
        self.one, self.two = self.start_client("one"), self.start_client("two")

    def start(self, script=POLITE):
        alloc = self.api.run(service(task(script)) | on("one"))
        self.journal.process()
        return alloc


class NodeTests:
    """`self.via` is the agent that is asked."""

    def test_logs_and_files(self):
        alloc = self.start(f"echo out; echo err >&2; echo saved > local/file; {POLITE}")
        wait_until(lambda: self.via.logs(alloc) == "out\n", "the output")
        wait_until(lambda: self.via.logs(alloc, "stderr") == "err\n", "the errors")
        self.assertEqual(self.via.fs("cat", alloc, "main/local/file").text, "saved\n")
        self.assertEqual(self.via.fs("stat", alloc, "main/local/file").json()["Size"], 6)
        self.assertEqual(self.via.fs("ls", alloc, "main/local").json()[0]["Name"], "file")
        self.assert_refused(self.via.fs("cat", alloc, "main/local/absent"), status=404)
        self.assert_refused(self.via.fs("cat", alloc, "../../client/secret-id"), status=403)

    def test_file_larger_than_a_frame(self):
        alloc = self.start(f"head -c {40 * MIB} /dev/urandom > local/big; {POLITE}")
        with closing(self.via.connect()) as connection:
            connection.request("GET", f"/v1/client/fs/cat/{alloc['ID']}?path=main/local/big")
            received = hashlib.file_digest(connection.getresponse(), "sha256")
        stored = hashlib.sha256((self.one.alloc_dir(alloc) / "main/local/big").read_bytes())
        self.assertEqual(received.hexdigest(), stored.hexdigest())

    def test_followed_log_comes_line_by_line(self):
        alloc = self.start(f"echo first; (gate more; echo second) & {POLITE}")
        query = "task=main&type=stdout&plain=true&origin=start&follow=true"
        with closing(self.via.connect()) as connection:
            connection.request("GET", f"/v1/client/fs/logs/{alloc['ID']}?{query}")
            response = connection.getresponse()
            self.assertEqual(response.readline(), b"first\n")
            self.journal.open_gate("more")
            self.assertEqual(response.readline(), b"second\n")

    def test_signal_restart_and_stats(self):
        alloc = self.start(f"trap 'note USR1' USR1; {POLITE}")
        route = f"/v1/client/allocation/{alloc['ID']}"
        self.via.put(f"{route}/signal", {"Task": "main", "Signal": "SIGUSR1"})
        self.journal.wait_for("main USR1")
        self.assertGreater(self.via.get(f"{route}/stats")["ResourceUsage"]["MemoryStats"]["RSS"], 0)
        self.via.put(f"{route}/restart", {})
        self.journal.process(nth=2)
        stats = self.via.get("/v1/client/stats", node_id=self.one.node_id)
        self.assertGreater(stats["Memory"]["Total"], 0)

    def test_metadata(self):
        self.assertEqual(self.via.set_meta("one", rack="r7")["Meta"]["rack"], "r7")
        for agent, expected in ((self.one, {"rack": "r7"}), (self.two, {})):
            read = self.via.get("/v1/client/metadata", node_id=agent.node_id)
            self.assertEqual(read["Dynamic"] or {}, expected)


class ThroughTheServer(NodeTests, ForwardingCase):
    @property
    def via(self):
        return self.api

    def test_absent_node_is_named(self):
        alloc = self.start()
        self.one.kill()
        reply = self.via.fs("ls", alloc, "/")
        self.one.start()
        self.assertGreaterEqual(reply.status, 400)
        self.assertRegex(reply.text, f"one|{self.one.node_id[:8]}")

    def test_frozen_node_holds_up_nobody_else(self):
        alloc = self.start()
        self.one.freeze()
        with closing(self.via.connect()) as waiter:
            waiter.request("GET", f"/v1/client/fs/ls/{alloc['ID']}?path=/")
            self.probe(self.two)

    def test_follower_that_leaves_frees_its_connections(self):
        def descriptors():
            return self.server.process.descriptors() + self.one.process.descriptors()

        alloc = self.start(f"echo first; {POLITE}")
        query = "task=main&type=stdout&plain=true&origin=start&follow=true"
        before = descriptors()
        for _ in range(20):
            with closing(self.via.connect()) as connection:
                connection.request("GET", f"/v1/client/fs/logs/{alloc['ID']}?{query}")
                self.assertEqual(connection.getresponse().readline(), b"first\n")
        wait_until(lambda: descriptors() < before + 10, lambda: f"{descriptors()} to be {before}")

    def test_reader_that_stalls_does_not_fill_the_server(self):
        alloc = self.start(f"truncate -s {300 * MIB} local/big; {POLITE}")
        before = self.server.process.peak_memory_mib()
        with closing(self.via.connect()) as connection:
            connection.request("GET", f"/v1/client/fs/cat/{alloc['ID']}?path=main/local/big")
            self.assertEqual(connection.getresponse().read(1), b"\0")
            self.api.run(batch(task("sleep 1"), name="meanwhile") | on("one"), "complete")
            self.assertLess(self.server.process.peak_memory_mib() - before, 100)


class ThroughAnotherNode(NodeTests, ForwardingCase):
    @property
    def via(self):
        return self.two.api

    def test_writes_reads_and_errors(self):
        self.via.run(batch(task("true")), "complete")
        self.via.wait_for_job("dead")
        direct, forwarded = (api.request("GET", "/v1/job/app") for api in (self.api, self.via))
        self.assertEqual((forwarded.json(), forwarded.index), (direct.json(), direct.index))
        self.assert_refused(self.via.request("GET", "/v1/job/absent"), "job not found", 404)
        self.assert_refused(self.via.request("PUT", "/v1/jobs", b"{"), status=400)
        foreign = {"Origin": "http://other.example"}
        self.assert_refused(self.via.request("GET", "/v1/jobs", headers=foreign), status=403)

    def test_blocking_query(self):
        self.api.wait_for_eval(self.api.register(unplaceable()))
        index = self.via.request("GET", "/v1/job/app").index
        with closing(self.via.connect()) as waiter:
            waiter.request("GET", f"/v1/job/app?index={index}&wait=5m")
            self.via.get("/v1/jobs")
            self.assertEqual(select.select([waiter.sock], [], [], 0)[0], [])
            self.api.register(unplaceable() | {"Priority": 60})
            self.assertEqual(json.load(waiter.getresponse())["Priority"], 60)

    def test_agent_speaks_for_itself(self):
        self.assertEqual(
            self.via.get("/v1/agent/self")["stats"]["client"]["node_id"], self.two.node_id)
        self.via.request("POST", "/v1/client/metadata", {"Meta": {"own": "yes"}}).json()
        route = f"/v1/node/{self.two.node_id}"
        wait_until(lambda: self.api.get(route)["Meta"].get("own") == "yes", "the new key")

    def test_without_a_server_only_the_nodes_own_work_is_served(self):
        alloc = self.start(f"echo out; {POLITE}")
        self.server.terminate()
        self.assertEqual(self.via.request("GET", "/v1/jobs").status, 503)
        self.assertEqual(self.via.request("PUT", "/v1/jobs", {"Job": unplaceable()}).status, 503)
        self.assertEqual(self.via.fs("ls", alloc, "/").status, 503)
        wait_until(lambda: self.one.api.logs(alloc) == "out\n", "the output")
        self.server.start()
        wait_until(lambda: self.via.logs(alloc) == "out\n", "forwarding to resume")
