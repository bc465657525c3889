"""An agent whose allocations and state are kept outside its data folder."""

import stat

from harness.agent import Agent
from harness.case import Case, needs_root
from harness.jobs import batch, service, task
from harness.waiting import wait_until


class Scattered(Agent):
    """Both halves, with each folder at a place of its own below `places`."""

    def __init__(self, sandbox, places, name="one"):
        self.allocations, self.state = places / "deep/allocations", places / "deep/node-state"
        self.server_state = places / "server-state"
        super().__init__(
            sandbox, name=name, server=f'data_dir = "{self.server_state}"',
            client=f'alloc_dir = "{self.allocations}"\nstate_dir = "{self.state}"')

    @property
    def node_id(self):
        return (self.state / "client-id").read_text().strip()


class Folders(Case):
    def setUp(self):
        super().setUp()
        self.places = self.sandbox.shared_folder("places")
        self.agent = self.keep(Scattered(self.sandbox, self.places))
        self.api = self.agent.api

    def test_each_thing_is_in_its_folder(self):
        self.agent.start()
        alloc = self.api.run(batch(task("echo $NOMAD_ALLOC_DIR")), "complete")
        self.assertEqual(self.api.logs(alloc), f"{self.agent.allocations / alloc['ID']}/alloc\n")
        self.assertTrue((self.agent.server_state / "state.db").exists())
        self.assertTrue((self.agent.server_state / "variables.key").exists())
        self.assertEqual(
            [stat.S_IMODE(path.stat().st_mode)
             for path in (self.agent.allocations, self.agent.state, self.agent.server_state)],
            [0o711, 0o700, 0o700])
        for name in "alloc", "client", "server":
            self.assertFalse((self.agent.data_dir / name).exists(), name)

    def test_restart_finds_its_node_its_jobs_and_its_tasks(self):
        self.agent.start()
        alloc, node_id = self.api.run(service()), self.agent.node_id
        process = self.journal.process()
        self.agent.kill()
        self.agent.start()
        self.assertEqual(self.api.node()["ID"], node_id)
        self.assertTrue(process.alive())
        self.api.stop()
        self.api.wait_for_status(alloc, "complete")
        self.assertEqual(self.journal.story(), ["main start", "main exit"])

    def test_collection_removes_only_allocations(self):
        foreign = self.sandbox.write("places/deep/allocations/lost+found/file", "not the agent's")
        self.agent.start()
        folder = self.agent.allocations / self.api.run(batch(task("true")), "complete")["ID"]
        self.assertTrue(folder.exists())

        def collected():
            self.api.request("PUT", "/v1/client/gc")
            return not folder.exists()

        wait_until(collected, "the removal of the allocation's folder")
        self.assertTrue(foreign.exists())

    @needs_root
    def test_disk_is_that_of_the_allocations(self):
        self.sandbox.mount_small_disk(self.agent.allocations, 700)
        self.agent.start()
        self.assertEqual(self.api.node()["NodeResources"]["Disk"]["DiskMB"], 700)

    def test_two_agents_cannot_share_the_folders(self):
        self.agent.start()
        other = self.keep(Scattered(self.sandbox, self.places, "two"))
        self.assertIn(str(self.places), self.refusal_to_start(other))

    def test_validate_refuses_a_relative_path(self):
        for block, key in ("client", "alloc_dir"), ("client", "state_dir"), ("server", "data_dir"):
            with self.subTest(key):
                path = self.sandbox.write("tried.hcl", f"""
                    data_dir = "/srv/agent"
                    server {{ enabled = true }}
                    {block} {{ {key} = "here" }}""")
                self.assertIn("absolute", self.drover("config", "validate", path, code=1).text)
