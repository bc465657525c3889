"""Nodes join a server, and no other agent can speak for them."""

import shutil
import stat
import uuid

from harness.case import needs_root, nobody
from harness.cluster import ClusterCase
from harness.jobs import batch, constraint, on, service, task
from harness.waiting import wait_for_exit, wait_until


class Joining(ClusterCase):
    def test_node_brings_its_settings(self):
        self.assertEqual(self.api.nodes(), {})
        settings = """
            node_class = "big"
            node_pool  = "gpu"
            meta { rack = "r1" }
            reserved {
              cpu    = 100
              memory = 200
            }
        """
        one = self.start_client("one", settings, flags=["-dc", "east"])
        node = self.api.node()
        self.assertEqual(
            [node[key] for key in ("ID", "Name", "Datacenter", "NodeClass", "NodePool")],
            [one.node_id, "one", "east", "big", "gpu"])
        self.assertEqual((node["SchedulingEligibility"], node["Meta"]["rack"]), ("eligible", "r1"))
        self.assertEqual(node["NodeResources"]["Memory"]["MemoryMB"], 1000)
        self.assertEqual(node["ReservedResources"]["Memory"]["MemoryMB"], 200)
        self.assertEqual(node["ReservedResources"]["Cpu"]["CpuShares"], 100)

    def test_work_runs_on_the_node_that_was_chosen(self):
        for agent in [self.start_client(name) for name in ("one", "two")]:
            job = service(task(name=agent.name), name=agent.name) | on(agent.name)
            alloc = self.api.run(job)
            self.assertEqual(self.journal.wait_for(f"{agent.name} start").node, agent.name)
            self.assertEqual((alloc["NodeID"], alloc["NodeName"]), (agent.node_id, agent.name))
            self.assertTrue(agent.alloc_dir(alloc).is_dir())

    def test_servers_flag(self):
        self.new_agent(name="one", server=None, flags=["-servers", self.server.rpc_address]).start()
        self.assertEqual(list(self.api.nodes()), ["one"])

    def test_dead_address_is_passed_over(self):
        dead = [f"127.0.0.1:{self.sandbox.reserve_port()}" for _ in range(2)]
        self.probe(self.start_client(servers=[dead[0], self.server.rpc_address, dead[1]]))

    def test_node_waits_for_its_server(self):
        self.server.terminate()
        one = self.new_client("one")
        one.spawn()
        one.wait_for_log(self.server.rpc_address)
        self.server.start()
        self.probe(one)

    def test_node_joins_a_server_that_has_a_node_of_its_own(self):
        self.start_agent(name="both")
        one = self.start_client(servers=[self.agent.rpc_address])
        self.assertEqual(sorted(self.api.nodes()), ["both", "one"])
        self.probe(one)
        self.probe(self.agent)

    def test_client_without_servers_says_so(self):
        alone = self.new_agent(name="alone", server=None)
        alone.spawn()
        self.assertEqual(alone.wait_for_exit(), 1)
        self.assertIn("servers", alone.log())

    def test_changed_settings_apply_at_the_next_start(self):
        config = self.sandbox.write("class.hcl", 'client { node_class = "small" }')
        one = self.start_client(flags=["-config", config])
        self.api.placement_failure(service(Constraints=[constraint("${node.class}", "=", "big")]))
        one.terminate()
        config.write_text('client { node_class = "big" }')
        one.start()
        self.assertEqual(self.api.wait_for_alloc("running")["NodeID"], one.node_id)

    @needs_root
    def test_node_needs_no_root(self):
        self.sandbox.shared_folder("one")
        self.probe(self.start_client(user=nobody()))


class Identity(ClusterCase):
    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.alloc = self.api.run(service())
        self.process = self.journal.process()

    def assert_impostor_refused(self, *copied, secret=None):
        impostor = self.new_client("impostor")
        folder = impostor.data_dir / "client"
        folder.mkdir(parents=True)
        for name in copied:
            shutil.copy(self.one.data_dir / "client" / name, folder)
        if secret:
            (folder / "secret-id").write_text(secret)
        impostor.spawn()
        impostor.wait_for_log("refus")
        impostor.kill()
        self.assertEqual(list(self.api.nodes()), ["one"])
        self.assertEqual(self.journal.story(), ["main start"])
        self.assert_undisturbed(self.alloc, self.process)
        return impostor.log()

    def test_id_lasts(self):
        node_id = self.one.node_id
        for end in (self.one.terminate, self.one.kill):
            end()
            self.one.start()
            self.probe(self.one)
            self.assertEqual(self.api.node()["ID"], node_id)
            self.assert_undisturbed(self.alloc, self.process)

    def test_secret_stays_secret(self):
        path = self.one.data_dir / "client/secret-id"
        self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0)
        routes = "/v1/nodes", f"/v1/node/{self.one.node_id}", "/v1/agent/self"
        shown = [api.get(route) for api in (self.api, self.one.api) for route in routes]
        shown += [self.server.log(), self.one.log(), self.process.environment()]
        self.assertNotIn(path.read_text().strip(), str(shown))

    def test_wrong_secret_is_refused(self):
        self.assertIn("secret", self.assert_impostor_refused("client-id", secret=str(uuid.uuid4())))
        self.probe(self.one)

    def test_wrong_secret_is_refused_with_the_owner_away_and_the_server_restarted(self):
        self.one.terminate()
        self.server.kill()
        self.server.start()
        self.assertIn("secret", self.assert_impostor_refused("client-id"))
        self.one.start()

    def test_copy_of_a_live_node_is_refused(self):
        self.assert_impostor_refused("client-id", "secret-id")
        self.probe(self.one)

    def test_same_name_is_another_node(self):
        twin = self.start_client("twin", flags=["-node", "one"])
        self.assertCountEqual(
            [node["ID"] for node in self.api.get("/v1/nodes")], [self.one.node_id, twin.node_id])
        self.assert_undisturbed(self.alloc, self.process)

    def test_node_that_lost_its_store_loses_its_work(self):
        self.one.terminate()
        for path in self.one.data_dir.glob("client/state.db*"):
            path.unlink()
        self.one.start()
        self.api.wait_for_status(self.alloc, "lost")
        self.journal.process(nth=2)
        self.assertFalse(self.process.alive())


class LostServerStore(ClusterCase):
    def wipe_server(self):
        self.server.terminate()
        shutil.rmtree(self.server.data_dir)
        self.server.start()

    def test_busy_node_keeps_its_work_until_its_store_is_deleted(self):
        one = self.start_client()
        self.api.run(service())
        process = self.journal.process()
        self.wipe_server()
        one.wait_for_log(r"refus.*state\.db")
        self.assertEqual(self.api.nodes(), {})
        self.assertTrue(process.alive())

        one.terminate()
        self.assertEqual(self.journal.story(), ["main start"])
        for path in one.data_dir.glob("client/state.db*"):
            path.unlink()
        one.start()
        wait_for_exit(process)
        self.probe(one)

    def test_idle_node_joins_the_new_store(self):
        one = self.start_client()
        for _ in range(3):  # The new store's indexes will be lower than those the node has seen.
            self.probe(one)
        self.wipe_server()
        wait_until(self.api.nodes, "the node to join")
        self.api.run(batch(task("true")), "complete")
