"""contained: a job harms only itself, whatever it adds to a node's reports or to an answer."""

import json
import os
import re
import socket
import sqlite3
import struct
from contextlib import closing, contextmanager
from pathlib import Path

from harness.api import events
from harness.cluster import ClusterCase
from harness.jobs import batch, service, task, template, unplaceable
from harness.sandbox import LOOPBACK
from harness.services import offer
from harness.waiting import PATIENCE_SECONDS, wait_until

KIB = 2**10
MIB = 2**20
LONGEST_EVENT = 2 * KIB


def padded(script="true", **fields):
    """A task with a template of 1 MiB that does not compress well."""
    return task(script, Templates=[template(os.urandom(MIB // 2).hex())], **fields)


class LargeReports(ClusterCase):
    def test_node_with_more_to_report_than_one_message_holds_joins_again(self):
        self.start_fleet(1)
        bystander = self.api.run(service(name="bystander"))
        for number in range(8):  # Together, the services of these come to 19 MiB.
            wide = offer(name=f"web-{number}", Tags=["x" * 240 * KIB])
            self.api.register(service(name=f"wide-{number}", Count=10, Services=[wide]))
            self.api.wait_for_layout(10, f"wide-{number}")
        self.server.kill()
        self.server.start()
        self.api.run(service(name="later"))
        self.assertEqual(self.api.alloc(bystander)["ClientStatus"], "running")
        self.assertEqual(len(self.api.allocs("bystander")), 1)
        for number in range(8):
            self.assertEqual(self.api.summary(f"wide-{number}"), {"Running": 10})
        self.assertEqual(len(self.api.instances("web-7")), 10)


class BoundedReports(ClusterCase):
    """Each test ends by showing that the node still joins, and that its other job runs on."""

    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.bystander = self.api.run(service(task(name="bystander"), name="bystander"))
        self.process = self.journal.process("bystander")

    def assert_node_is_unharmed(self):
        self.server.kill()
        self.server.start()
        self.probe(self.one)
        self.assert_undisturbed(self.bystander, self.process)

    def failure_of(self, main, name="app"):
        """What the events of a task that cannot start say."""
        told = events(self.api.run(batch(main, name=name), "failed"))
        for event in told:
            for text in (event["DisplayMessage"], *(event["Details"] or {}).values()):
                self.assertLessEqual(len(text.encode()), LONGEST_EVENT, text[:200])
        return "\n".join(event["DisplayMessage"] for event in told)

    def test_template_that_asks_for_impossible_names_fails(self):
        for name, call in {
            "variables": 'nomadVarExists (printf "nomad/jobs/variables/%0999999d" $n)',
            "services": 'nomadService (printf "%0999999d" $n)',
        }.items():
            with self.subTest(name):
                text = f"{{{{ range $n := loop 20 }}}}{{{{ {call} }}}}{{{{ end }}}}"
                told = self.failure_of(task("true", Templates=[template(text)]), name)
                self.assertRegex(told, "limit|long")
        self.assert_node_is_unharmed()

    def test_keys_with_impossible_paths_are_not_asked_for(self):
        call = 'keyOrDefault (printf "nomad/jobs/app/%0999999d/item" $n) ""'
        text = f"{{{{ range $n := loop 20 }}}}{{{{ {call} }}}}{{{{ end }}}}"
        self.api.register(batch(task("true", Templates=[template(text)])))
        self.api.wait_for_job("dead")
        self.assert_node_is_unharmed()

    def test_events_are_cut(self):
        long = "x" * 100 * KIB
        for name, main in {
            "command": task(Config={"command": f"/{long}"}),
            "folder": task(Config={"command": "/bin/true", "work_dir": f"/{long}"}),
            "user": task(User=long),
            "template": task(Templates=[template(f'{{{{ parseInt "{long}" }}}}')]),
            "destination": task(Templates=[template("text", f"local/{long}")]),
        }.items():
            with self.subTest(name):
                self.failure_of(main, name)
        self.assert_node_is_unharmed()

    def test_services_that_grow_too_large_when_filled_in_are_not_listed(self):
        wide = offer(Tags=[f"{number}-${{NOMAD_META_pad}}" for number in range(200)])
        self.api.run(service(Services=[wide]) | {"Meta": {"pad": "x" * 100 * KIB}})
        self.api.wait_for_reason("256 KiB")
        self.assertEqual(self.api.instances(), [])
        self.assert_node_is_unharmed()


class Refusals(ClusterCase):
    """The test stands between a node and its server, and sends a message in the place of one."""

    TOO_LARGE = struct.pack(">I", 2**31)
    NAMED = "exceeds the limit"

    def setUp(self):
        super().setUp()
        port = self.sandbox.reserve_port()
        listener = self.enterContext(socket.create_server((LOOPBACK, port)))
        listener.settimeout(PATIENCE_SECONDS)
        self.one = self.new_client("one", servers=[f"{LOOPBACK}:{port}"])
        self.one.spawn()
        self.to_node = self.enterContext(listener.accept()[0])
        self.to_node.settimeout(PATIENCE_SECONDS)

    def test_both_logs_name_what_the_server_refuses(self):
        address = LOOPBACK, self.server.rpc_port
        with socket.create_connection(address, PATIENCE_SECONDS) as to_server:
            to_server.sendall(self.TOO_LARGE)
            while answer := to_server.recv(2**16):
                self.to_node.sendall(answer)
        self.server.wait_for_log(self.NAMED)
        self.one.wait_for_log(self.NAMED)

    def test_node_names_what_it_refuses(self):
        self.to_node.sendall(self.TOO_LARGE)
        self.one.wait_for_log(self.NAMED)


class MemoryCase(ClusterCase):
    def start_server(self):
        self.sandbox.env["ASAN_OPTIONS"] += ":quarantine_size_mb=4"  # It would count as growth.
        super().start_server()

    @contextmanager
    def assert_memory_grows_by_less_than(self, mib):
        process = self.server.process
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # This resets the peak.
        before = process.peak_memory_mib()
        yield
        self.assertLess(process.peak_memory_mib() - before, mib)


class Answers(MemoryCase):
    def count_allocations_in(self, route):
        """Reads the answer a piece at a time, since it may repeat the job."""
        names, tail = set(), b""
        with closing(self.api.connect()) as connection:
            connection.request("GET", route)
            response = connection.getresponse()
            self.assertEqual(response.status, 200)
            while piece := response.read(MIB):
                names.update(re.findall(rb"app\.group\[\d+\]", tail + piece))
                tail = piece[-32:]
        return len(names)

    def test_allocations_do_not_each_cost_their_job(self):
        self.start_fleet(1, memory=100_000)
        evaluation = self.api.register(service(padded(), Count=150))["EvalID"]
        self.api.wait_for_layout(150)
        node = self.api.node()["ID"]
        for route in (
            f"/v1/node/{node}/allocations", f"/v1/node/{node}/allocations?filter=JobID==app",
            "/v1/job/app/allocations", "/v1/allocations?resources=true",
            f"/v1/evaluation/{evaluation}/allocations",
        ):
            with self.subTest(route), self.assert_memory_grows_by_less_than(64):
                self.assertGreaterEqual(self.count_allocations_in(route), 128)
        with self.assert_memory_grows_by_less_than(64):
            self.assertIn("running", self.drover("node", "status", node).text)

    def test_counts_are_checked_before_a_job_is_expanded(self):
        many = [{}] * 100_000
        for name, groups in {
            "groups": many,
            "tasks": [{"Tasks": many}],
            "services": [{"Services": many}],
            "checks": [{"Tasks": [{"Services": [{"Checks": many}]}]}],
            "ports": [{"Networks": [{"DynamicPorts": many}]}],
        }.items():
            body = json.dumps({"Job": unplaceable() | {"TaskGroups": groups}}).encode()
            for route in "/v1/validate/job", "/v1/job/app/plan", "/v1/jobs":
                with self.subTest(name, route=route), self.assert_memory_grows_by_less_than(64):
                    reply = self.api.request("PUT", route, body)
                    self.assertIn(reply.status, (200, 400) if "validate" in route else (400,))
                    self.assertRegex(reply.text[:10_000], "limit|at most")
        self.assertEqual(self.api.job_ids(), [])


class Children(MemoryCase):
    """There is no node at first, so the children wait."""

    def dispatch(self):
        return self.api.put("/v1/job/app/dispatch", {})["DispatchedJobID"]

    def stored_mib(self):
        """Stops the server, to read its store."""
        self.server.terminate()
        with closing(sqlite3.connect(self.server.data_dir / "server/state.db")) as store:
            return store.execute("SELECT sum(length(value)) FROM records").fetchone()[0] / MIB

    def test_dispatched_children_share_their_parents_groups(self):
        self.api.register(batch(padded()) | {"ParameterizedJob": {}})
        idle = self.server.process.peak_memory_mib()
        with self.assert_memory_grows_by_less_than(64):
            for _ in range(150):
                self.dispatch()
        self.assertLess(self.stored_mib(), 3)
        self.server.start()
        self.assertEqual(len(self.api.job_ids(prefix="app/")), 150)
        self.assertLess(self.server.process.peak_memory_mib() - idle, 64)

    def test_periodic_children_share_their_parents_groups(self):
        self.api.register(batch(padded()) | {"Periodic": {"Specs": ["* * * * * * *"]}})
        wait_until(lambda: len(self.api.job_ids(prefix="app/")) >= 4, "four children")
        self.assertLess(self.stored_mib(), 3)

    def test_children_keep_their_version_whatever_becomes_of_the_parent(self):
        def define(version):
            main = task('note "$(< local/out)"', Templates=[template(f"v{version}")])
            self.api.register(batch(main) | {"ParameterizedJob": {}})

        def collect_and_restart():
            self.drover("system", "gc")
            self.server.kill()
            self.server.start()

        define(0)
        children = [self.dispatch(), self.dispatch()]
        for version in range(1, 9):  # The parent's history is too short to keep the first.
            define(version)
        children.append(self.dispatch())
        collect_and_restart()
        self.api.stop(children.pop(0), purge="true")
        self.api.stop(purge="true")
        collect_and_restart()
        define(9)
        children.append(self.dispatch())
        self.drover("operator", "snapshot", "save", "backup.snap")
        self.drover("operator", "snapshot", "restore", "backup.snap")
        self.api.request("PUT", "/v1/operator/snapshot/confirm", {})
        self.start_client()
        for child in children:
            self.api.wait_for_alloc("complete", child)
        self.assertCountEqual(self.journal.story(), ["main v0", "main v8", "main v9"])

    def test_shared_groups_go_with_their_last_user(self):
        self.api.register(batch(padded()) | {"ParameterizedJob": {}})
        for job in self.dispatch(), "app":
            self.api.stop(job, purge="true")
        self.drover("system", "gc")
        self.assertLess(self.stored_mib(), 0.25)
