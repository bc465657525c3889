"""The base of the tests: a cluster of the released build, and the steps that upgrade it."""

import filecmp
import os
import shutil
from pathlib import Path

from harness.acl import Guarded
from harness.agent import drover_binary
from harness.api import events
from harness.cli import Cli
from harness.cluster import ClusterCase
from harness.journal import SHELL_FUNCTIONS
from harness.servers import EtcdCase
from harness.services import LOCAL
from harness.waiting import wait_for_exit, wait_until

# The release has no drover-join.
PROGRAMS = "drover", "drover-shim", "drover-fetch", "drover-lifecycle", "drover-join"
JOBS = Path(__file__).resolve().parent / "jobs"
GRACE_SECONDS = 2  # As in stubborn.nomad.hcl.

# The job files' tasks call these. This idle starts no further process, since many tasks run it.
FUNCTIONS = SHELL_FUNCTIONS + """\
idle() { while :; do sleep 600 & wait; done; }
serve() { trap 'note exit; exit 0' INT; note start; idle; }
leave_marks() { echo "$RELEASE" | tee -a local/marks >> ../alloc/data/marks; }
"""


def released_binary():
    return Path(os.environ["DROVER_RELEASED_BIN"])


def job_file(name):
    return JOBS / f"{name}.nomad.hcl"


def install(build, folder):
    """Renames the programs beside `build` into place, once all of them are at hand."""
    folder.mkdir(exist_ok=True)
    names = [n for n in PROGRAMS if (n, build) != ("drover-join", released_binary())]
    for name in names:
        shutil.copy(build.with_name(name), folder / f"{name}.new")
    for name in names:
        (folder / f"{name}.new").rename(folder / name)


class Upgrading(Guarded):
    """Has ACLs and the nodes "one" and "two". Each agent has its programs in its own folder."""

    def setUp(self):
        super().setUp()
        self.sandbox.env["BASH_ENV"] = str(self.sandbox.write("functions.sh", FUNCTIONS))
        self.submitted = {}
        addresses = [server.rpc_address for server in self.servers]
        self.nodes = self.one, self.two = [
            self.start_client(name, f"{LOCAL}disk_total_mb = 100000\n", servers=addresses)
            for name in ("one", "two")]
        # A node that had forgotten its secret could otherwise join again, unnoticed.
        for token in self.api.get("/v1/acl/tokens"):
            if token["Type"] == "join":
                self.api.request("DELETE", f"/v1/acl/token/{token['AccessorID']}").json()

    def programs_of(self, name):
        return self.sandbox.path / f"programs-of-{name}"

    def new_agent(self, name, **options):
        install(released_binary(), self.programs_of(name))
        return super().new_agent(name=name, binary=self.programs_of(name) / "drover", **options)

    @property
    def released(self):
        """The command line of the released build. `self.drover` is today's."""
        return Cli(released_binary(), self.sandbox, self.api.address, self.cli_env)

    def submit(self, cli, name, **variables):
        """Runs a job file, and notes the arguments in `self.submitted`."""
        self.submitted[name] = [*(f"-var={k}={v}" for k, v in variables.items()), job_file(name)]
        cli("job", "run", "-detach", *self.submitted[name])

    def start_job(self, cli, name, **variables):
        """Returns the new allocation and its process, for a job whose task has the job's name."""
        nth = len(self.journal.notes(f"{name} start")) + 1
        self.submit(cli, name, **variables)
        process = self.journal.process(name, nth)
        return self.api.wait_for_alloc("running", name), process

    def prepare(self):
        """Does what the manual and the changelog ask for before an upgrade."""
        self.released("operator", "snapshot", "save", "backup.snap")
        self.drover("operator", "snapshot", "inspect", "backup.snap")
        for arguments in self.submitted.values():
            self.drover("job", "validate", *arguments)

    def upgrade(self, agent, meanwhile=None):
        self.assert_runs(agent.process, released_binary())
        install(drover_binary(), self.programs_of(agent.name))
        self.restart(agent, meanwhile)
        self.assert_runs(agent.process, drover_binary())

    def restart(self, agent, meanwhile=None):
        agent.terminate()
        if meanwhile:
            meanwhile()
        agent.start()
        self.leader()
        for node in self.nodes:
            self.wait_until_connected(node)

    def wait_until_connected(self, node):
        """A node counts as ready while it is briefly away, so this has the leader ask it."""
        def answer():
            return self.leader().api.request("GET", "/v1/client/stats", node_id=node.node_id)

        wait_until(lambda: answer().status == 200, lambda: f"{node.name}: {answer().text}")

    def servers_in_order(self):
        return [*self.followers(), self.leader()]

    def upgrade_servers(self):
        self.prepare()
        for server in self.servers_in_order():
            self.upgrade(server)

    def upgrade_all(self):
        self.upgrade_servers()
        for node in self.nodes:
            self.upgrade(node)

    def assert_runs(self, process, program):
        same = filecmp.cmp(f"/proc/{process.pid}/exe", program, shallow=False)
        filecmp.clear_cache()
        self.assertTrue(same, f"{process} does not run {program}")

    def assert_shim(self, process, build):
        self.assertTrue(process.alive(), f"{process} is gone")
        self.assert_runs(process.parent(), build.with_name("drover-shim"))

    def assert_stops_with_grace(self, alloc, process):
        """Stops the job "stubborn", and reads what it printed before and after its signal."""
        shim, nth = process.parent(), len(self.journal.notes("stubborn USR1")) + 1
        self.drover("job", "stop", "-detach", "stubborn")
        signalled = self.journal.wait_for("stubborn USR1", nth)
        self.assertEqual(signalled.pid, process.pid)
        # The note is written a moment after the signal, from which the grace counts.
        self.assert_on_time(wait_for_exit(process) - signalled.time, GRACE_SECONDS - 0.5)
        ended = self.api.wait_for_status(alloc, "complete")
        (killing,), (killed,) = (events(ended, "stubborn", k) for k in ("Killing", "Terminated"))
        self.assert_on_time((killed["Time"] - killing["Time"]) / 1e9, GRACE_SECONDS)
        self.assertEqual((killed["Signal"], ended["Outcome"]), (9, "interrupted"))
        wait_for_exit(shim)
        self.assertEqual(self.api.logs(alloc, task="stubborn"), "before\nafter\n")
        self.assertEqual(self.api.logs(alloc, "stderr", "stubborn"), "warning\n")

    def assert_marks(self, alloc, *releases):
        """Each of these releases of the job has written to the allocation's disk."""
        for path in (f"{alloc['JobID']}/local/marks", "alloc/data/marks"):
            self.assertEqual(self.api.fs("cat", alloc, path).text.split(), list(releases), path)


class SqliteUpgrade(Upgrading, ClusterCase):
    @property
    def servers(self):
        return [self.server]

    def leader(self):
        return self.server

    def followers(self):
        return []


class EtcdUpgrade(Upgrading, EtcdCase):
    pass
