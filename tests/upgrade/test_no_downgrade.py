"""The released build refuses what today's has written, as the changelog says."""

from hashlib import sha256

from harness.agent import drover_binary
from upgrading import EtcdUpgrade, SqliteUpgrade, install, released_binary


def contents(folder):
    return {path.name: sha256(path.read_bytes()).hexdigest() for path in folder.glob("*")}


class NoDowngrade:
    def test_released_server_refuses_the_store_and_harms_nothing(self):
        alloc, process = self.start_job(self.released, "sticky")
        self.upgrade_servers()
        self.api.put_variable("later", written="afterwards")
        self.drover("operator", "snapshot", "save", "later.snap")
        inspected = self.released("operator", "snapshot", "inspect", "later.snap", code=1)
        self.assertIn("format version", inspected.text)

        server = self.servers_in_order()[0]
        server.terminate()
        install(released_binary(), self.programs_of(server.name))
        earlier, files = server.log(), contents(server.data_dir / "server")
        self.assertIn(self.refusal, self.refusal_to_start(server).removeprefix(earlier))
        self.assertEqual(contents(server.data_dir / "server"), files)
        install(drover_binary(), self.programs_of(server.name))
        server.start()
        self.probe(self.one)
        self.assertEqual(self.api.get("/v1/var/later")["Items"], {"written": "afterwards"})
        self.assert_undisturbed(alloc, process)


class OnSqlite(NoDowngrade, SqliteUpgrade):
    # The release meets the column of checksums before the version, so it names only the file.
    refusal = "state.db"


class OnEtcd(NoDowngrade, EtcdUpgrade):
    refusal = "format version"
