"""What a service manager and a log collector see of an agent."""

import json
import os
import signal
import socket
from datetime import datetime, timezone

from harness.case import Case
from harness.cluster import ClusterCase
from harness.hooks import HookCase
from harness.jobs import GATED, batch, service, task
from harness.waiting import PATIENCE_SECONDS

AWKWARD = 'a"b\\c%v{}\x1b[31m\u2028é'


class Supervised:
    def listen(self, address):
        """Daemons that start from now on report to the socket that this returns."""
        manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.addCleanup(manager.close)
        manager.bind(address.replace("@", "\0"))
        manager.settimeout(PATIENCE_SECONDS)
        self.sandbox.env["NOTIFY_SOCKET"] = address
        return manager

    def entries(self, daemon):
        """Fails unless every line of its log is an entry, made about now."""
        entries = [json.loads(line) for line in daemon.log().rstrip("\n").split("\n")]
        for entry in entries:
            self.assertEqual(list(entry), ["@timestamp", "@level", "@message"])
            age = datetime.now(timezone.utc) - datetime.fromisoformat(entry["@timestamp"])
            self.assertLess(abs(age.total_seconds()), 600)
        return [(entry["@level"], entry["@message"]) for entry in entries]


class Logs(Supervised, Case):
    def test_every_line_is_json_whatever_it_quotes(self):
        self.sandbox.env["TZ"] = "XXX-9"
        folder = os.fsdecode(bytes(self.sandbox.path) + f"/{AWKWARD}\n".encode() + b"\xff")
        self.start_agent(
            client=None, extra="log_json = true\nenable_debug = true", flags=["-data-dir", folder])
        self.agent.terminate()
        entries = self.entries(self.agent)
        self.assertIn("enable_debug", next(text for level, text in entries if level == "warn"))
        self.assertTrue([text for _, text in entries if f"/{AWKWARD}\n" in text], entries)

    def test_a_failure_to_start_is_json_too(self):
        self.start_agent()
        second = self.new_agent(flags=["-log-json"])
        self.refusal_to_start(second)
        level, message = self.entries(second)[-1]
        self.assertEqual(level, "error")
        self.assertIn(str(self.agent.data_dir), message)

    def test_telemetry_sink_that_is_not_built_is_refused_by_name(self):
        key = "circonus_submission_url"
        agent = self.new_agent(extra=f'telemetry {{ {key} = "http://127.0.0.1:1" }}')
        self.assertIn(key, self.refusal_to_start(agent))
        self.start_agent(extra="telemetry { prometheus_metrics = true }")


class Readiness(Supervised, Case):
    def test_ready_means_that_it_answers_and_tasks_are_not_told_where_to_report(self):
        manager = self.listen(str(self.sandbox.path / "notify"))
        agent = self.new_agent()
        agent.spawn()
        self.assertEqual(manager.recv(100), b"READY=1")
        self.assertEqual(agent.api.job_ids(), [])
        agent.api.run(batch(task('[[ -v E2E_JOURNAL && ! -v NOTIFY_SOCKET ]]')), "complete")
        agent.terminate()
        self.assertEqual(manager.recv(100), b"STOPPING=1")

    def test_stopping_is_said_before_the_exit_and_to_an_abstract_socket(self):
        manager = self.listen(f"@{self.sandbox.path}")
        self.start_agent(dev=True)
        self.assertEqual(manager.recv(100), b"READY=1")
        self.api.run(service(task(GATED)))
        process = self.journal.process()
        self.agent.process.signal(signal.SIGTERM)
        self.assertEqual(manager.recv(100), b"STOPPING=1")
        self.assertTrue(process.alive())
        self.journal.open_gate("exit")
        self.assertEqual(self.agent.wait_for_exit(), 0)

    def test_an_agent_that_cannot_listen_is_never_ready(self):
        manager = self.listen(str(self.sandbox.path / "notify"))
        agent = self.new_agent()
        with socket.create_server((agent.api.host, agent.api.port)):
            self.assertIn("in use", self.refusal_to_start(agent))
        manager.setblocking(False)
        self.assertRaises(BlockingIOError, manager.recv, 100)

    def test_a_missing_socket_is_only_a_warning(self):
        self.sandbox.env["NOTIFY_SOCKET"] = str(self.sandbox.path / "absent")
        self.start_agent()
        self.agent.wait_for_log("cannot tell systemd")


class Restart(ClusterCase):
    def test_sigusr2_exits_without_the_drain(self):
        one = self.start_client("one", 'drain_on_shutdown { deadline = "1m" }')
        alloc = self.api.run(service())
        process = self.journal.process()
        one.process.signal(signal.SIGUSR2)
        self.assertEqual(one.wait_for_exit(), 0)
        one.start()
        self.probe(one)
        self.assert_undisturbed(alloc, process)
        self.assertIsNone(self.api.node()["LastDrain"])


class Handler(Supervised, HookCase):
    def test_it_reports_and_logs_as_an_agent_does(self):
        self.start_fake_nodes()
        manager = self.listen(str(self.sandbox.path / "notify"))
        handler = self.new_handler(log_json=True, log_level="debug")
        handler.spawn()
        self.assertEqual(manager.recv(100), b"READY=1")
        self.assertEqual(handler.status(), [])
        self.queue.send(AWKWARD)
        self.assert_drained(self.autoscaling.terminate("i-0"))
        handler.terminate()
        self.assertEqual(manager.recv(100), b"STOPPING=1")
        self.assertTrue([text for _, text in self.entries(handler) if "i-0" in text])
