"""Several servers on etcd, as users and operators meet them."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

from harness.case import Case, slow
from harness.etcd import LossyProxy, encoded
from harness.jobs import POLITE, job_file, service, task, unplaceable
from harness.pki import Pki
from harness.servers import EtcdCase
from harness.stream import EventStream
from harness.waiting import wait_until


class Followers(EtcdCase):
    def test_they_forward_writes_events_logs_and_exec(self):
        follower = self.followers()[0]
        self.api = follower.api
        self.start_client(servers=[follower.rpc_address])
        stream = EventStream(self.api)
        self.addCleanup(stream.close)
        alloc = self.api.run(service(task(f"echo far; {POLITE}")))
        stream.read_until("Job", "app")
        wait_until(lambda: self.api.logs(alloc) == "far\n", "the output")
        self.assertEqual(self.drover("alloc", "exec", alloc["ID"], "echo", "in").stdout, "in\n")

    def test_they_answer_stale_reads_by_themselves(self):
        leader, follower = self.leader(), self.followers()[0].api
        index = follower.request("GET", "/v1/jobs", stale="").index
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(follower.get, "/v1/jobs", stale="", index=index)
            leader.api.register(unplaceable())
            self.assertEqual([job["ID"] for job in waiting.result()], ["app"])
        leader.freeze()
        self.assertEqual(follower.request("GET", "/v1/job/app", timeout=2, stale="").status, 200)

    def test_what_a_stale_copy_lacks_is_not_called_absent(self):
        leader, follower = self.leader().api, self.followers()[0].api
        for number in range(20):
            leader.register(unplaceable(f"job{number}"))
            self.assertTrue(follower.exists(f"/v1/job/job{number}", stale=""))

    def test_lists_of_servers_tell_the_truth(self):
        def rows(cli, *command):
            return [line.split() for line in cli(*command).stdout.splitlines()[1:]]

        def check(expected):
            leader = self.leader().name + ".global"
            for cli in self.drover, self.nomad:
                members = rows(cli, "server", "members")
                self.assertEqual({row[0][:2]: row[3] for row in members}, expected)
                self.assertEqual([row[0] for row in members if row[4] == "true"], [leader])
                peers = rows(cli, "operator", "raft", "list-peers")
                self.assertEqual(len(peers), list(expected.values()).count("alive"))
                self.assertEqual([row[0] for row in peers if row[3] == "leader"], [leader])

        def await_members(alive, listed):
            wait_until(lambda: (
                len(self.api.get("/v1/status/peers")),
                len(self.api.get("/v1/agent/members")["Members"])) == (alive, listed), "the list")

        await_members(3, 3)
        check({"s0": "alive", "s1": "alive", "s2": "alive"})
        self.assertIn("alive", self.drover("server", "force-leave", "s1", code=1).stderr)
        self.servers[1].kill()
        self.servers[2].terminate()
        await_members(1, 2)
        check({"s0": "alive", "s1": "failed"})
        self.drover("server", "force-leave", "s1")
        await_members(1, 1)

    def test_the_command_line_passes_over_dead_and_frozen_servers(self):
        dead, (frozen, last) = self.leader(), self.followers()
        addresses = ",".join(server.api.address for server in (dead, frozen, last))
        frozen.freeze()
        dead.kill()
        self.sandbox.write("app.hcl", job_file())
        self.drover("job", "run", "-detach", "app.hcl", env={"DROVER_ADDR": addresses})
        self.assertEqual(last.api.job_ids(), ["app"])


class WithNodes(EtcdCase):
    def start_server(self):
        super().start_server(client="")

    @slow
    def test_a_rolling_restart_disturbs_no_task(self):
        self.api.register(service(Count=3))
        allocs = self.api.wait_for_allocs("running", 3)
        processes = [self.journal.process(nth=n) for n in (1, 2, 3)]
        for server in self.servers:
            server.terminate()
            server.start()
        self.leader()
        for alloc, process in zip(allocs, processes):
            self.assert_undisturbed(alloc, process)


class Alone(EtcdCase):
    server_count = 1

    def test_another_key_is_refused_even_before_there_are_variables(self):
        other = self.sandbox.write("other.key", base64.b64encode(os.urandom(32)))
        odd = self.new_server("odd", other)
        self.assertIn("not this cluster's key", self.refusal_to_start(odd))
        self.assertEqual(len(self.api.get("/v1/agent/members")["Members"]), 1)

    def test_the_state_outlives_every_server_and_its_folder(self):
        self.api.put_variable(kept="yes")
        self.server.kill()
        fresh = self.new_server("fresh")
        fresh.start()
        self.assertEqual(fresh.api.get("/v1/var/nomad/jobs/app")["Items"], {"kept": "yes"})

    def test_etcd_stays_small(self):
        def size():
            return int(self.etcd[0].call("maintenance/status").json()["dbSizeInUse"])

        for _ in range(500):
            self.api.put_variable(noise=os.urandom(30_000).hex())  # 30 MB in all, once sealed.
        wait_until(lambda: self.api.put_variable(a="b") and size() < 8 * 2**20, size)


class OverQuota(EtcdCase):
    server_count = 1
    etcd_flags = ["--quota-backend-bytes=2000000"]

    @slow
    def test_writes_are_refused_with_the_cause_and_resume(self):
        etcd, junk = self.etcd[0], encoded("junk")
        self.start_client()
        alloc, process = self.api.run(service()), self.journal.process()
        wait_until(
            lambda: etcd.call("kv/put", key=junk, value=encoded("x" * 200_000)).status != 200,
            "the quota to be reached")
        self.assert_refused(self.api.request("DELETE", "/v1/job/app"), "space exceeded", 503)
        revision = etcd.call("kv/deleterange", key=junk).json()["header"]["revision"]
        etcd.call("kv/compaction", revision=revision, physical=True).json()
        etcd.call("maintenance/defragment").json()
        for alarm in etcd.call("maintenance/alarm", action="GET").json()["alarms"]:
            etcd.call("maintenance/alarm", action="DEACTIVATE", **alarm).json()
        self.leader()
        self.assert_undisturbed(alloc, process)


class Proxied(EtcdCase):
    server_count = 1

    def start_etcd(self):
        super().start_etcd()
        self.proxy = LossyProxy(self.etcd[0], self.sandbox.reserve_port())
        self.addCleanup(self.proxy.close)
        self.endpoints = [self.proxy.address]

    def test_the_commit_is_settled_by_reading(self):
        index = 0
        for part in "answer", "request":
            self.proxy.lose = part
            index = self.api.put("/v1/var/a", {"Items": {"lost": part}}, cas=index)["ModifyIndex"]
            self.assertIsNone(self.proxy.lose)
        self.assertNotIn("steps down", self.server.log())
        self.server.terminate()
        self.server.start()
        self.assertEqual(self.api.get("/v1/var/a")["ModifyIndex"], index)

    def routes(self):
        return [route for route, _ in self.proxy.calls]

    def test_every_transaction_writes(self):
        """Some versions of etcd crash when a client hangs up on one that only reads."""
        def folded():
            self.api.put_variable(noise=noise)
            return "/v3/kv/compaction" in self.routes()

        noise = os.urandom(30_000).hex()
        for _ in range(70):  # Enough for the journal to be folded, which reads too.
            self.api.put_variable(noise=noise)
        wait_until(folded, "a fold")
        self.server.terminate()
        self.server.start()
        self.assertEqual(self.api.get("/v1/var/nomad/jobs/app")["Items"], {"noise": noise})
        steps = [
            {kind for step in body["success"] + body["failure"] for kind in step}
            for route, body in self.proxy.calls if route == "/v3/kv/txn"]
        self.assertEqual(sum(kinds <= {"request_range"} for kinds in steps), 0)
        self.assertIn("/v3/kv/range", self.routes())

    def warnings_at(self, version, lose=None):
        """How often a server that starts on this version warns of it."""
        before = len(self.server.log())
        self.proxy.version, self.proxy.lose = version, lose
        self.proxy.calls.clear()
        self.server.start()
        wait_until(lambda: "/version" in self.routes()[:-1], "a call after the version's", 10)
        self.server.terminate()
        return self.server.log()[before:].count(f"etcd {version} at")

    def test_versions_that_can_crash_are_warned_of(self):
        """The bounds are the releases in which etcd's changelog has the fix."""
        self.server.terminate()
        expected = {"3.4.22": 1, "3.4.23": 0, "3.5.0": 1, "3.5.6": 1, "3.5.7": 0, "3.5.21": 0}
        self.assertEqual({version: self.warnings_at(version) for version in expected}, expected)

    def test_the_version_is_asked_until_it_is_known(self):
        self.server.terminate()
        self.assertEqual(self.warnings_at("3.5.6", lose="version"), 1)


class GatewayOff(EtcdCase):
    server_count = 1

    def test_the_setting_is_named_and_is_the_cure(self):
        (etcd,) = self.etcd
        self.api.put_variable(a="b")
        is_off_by_default = etcd.api.get("/version")["etcdserver"].startswith("3.4.")
        etcd.kill()
        etcd.use_file(**({} if is_off_by_default else {"enable-grpc-gateway": False}))
        etcd.spawn()
        self.server.wait_for_log("enable-grpc-gateway")
        etcd.kill()
        etcd.use_file(**{"enable-grpc-gateway": True})
        etcd.start()
        self.assertEqual(self.leader().api.get("/v1/var/nomad/jobs/app")["Items"], {"a": "b"})


class Encrypted(EtcdCase):
    server_count = 2

    def start_etcd(self):
        super().start_etcd(pki=self.pki)
        self.endpoints.insert(0, f"https://127.0.0.1:{self.sandbox.reserve_port()}")
        certificate, key = self.pki.pair("cli")
        self.etcd_settings += f"""
          ca_file = "{self.pki.ca}"
          cert_file = "{certificate}"
          key_file = "{key}"
        """

    def start_server(self):
        self.pki = Pki(self.sandbox)
        super().start_server(extra=self.pki.block("server"), tls=self.pki.context())

    def test_all_is_in_tls_and_a_dead_endpoint_is_passed_over(self):
        self.followers()[0].api.put_variable(a="b")
        self.assertEqual(self.leader().api.get("/v1/var/nomad/jobs/app")["Items"], {"a": "b"})


class Configuration(Case):
    def test_mistakes_are_refused_with_directions(self):
        etcd = f'etcd {{ endpoints = ["http://127.0.0.1:{self.sandbox.reserve_port()}"] }}'
        for server, mention in (
            ("bootstrap_expect = 3", "etcd { endpoints"),
            ('server_join { retry_join = ["127.0.0.1"] }', "through server.etcd"),
            (etcd, "variables_key_file"),
            ('variables_key_file = "/k"\netcd { endpoints = ["a:2379"] }', "http:// or https://"),
        ):
            agent = self.new_agent(server=server, client=None)
            self.assertIn(mention, self.refusal_to_start(agent))
