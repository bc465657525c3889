"""The base classes of the tests."""

import os
import pwd
import unittest

from . import processes
from .agent import Agent, drover_binary
from .api import Api, events
from .cli import Cli, nomad_binary
from .fleet import Fleet
from .job_sets import JobSets
from .journal import Journal
from .sandbox import Sandbox
from .waiting import wait_until

# How late a deadline may be met on a busy machine. Early is never right.
SLACK_SECONDS = 4

needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root")


def nobody():
    return pwd.getpwnam("nobody")


def slow(test):
    """Marks a test that waits long, for the runner to start early."""
    test.slow = True
    return test


class Case(unittest.TestCase):
    """Has a sandbox and a journal. Any test fails if a process outlives its agents' clean-up."""

    maxDiff = None
    cli_env = None

    def setUp(self):
        processes.adopt_orphans()
        self.sandbox = Sandbox()
        self.addCleanup(self.sandbox.close)
        self.journal = Journal(self.sandbox)
        self._daemons = []
        self.addCleanup(self._keep_evidence)
        self.addCleanup(self._close_daemons)
        self.api = Api(self.sandbox.reserve_port())  # Refuses connections: there is no agent yet.

    def _close_daemons(self):
        for daemon in self._daemons:
            daemon.expect_alive()
            daemon.thaw()
        living = [daemon for daemon in self._daemons if daemon.running()]
        for daemon in living:
            if daemon.is_server:
                daemon.end_all_work()
        for daemon in reversed(living):
            daemon.terminate()
        wait_until(
            lambda: not processes.descendants(),
            lambda: f"no-leftovers: the exit of {processes.descendants()}", SLACK_SECONDS)

    def run(self, result=None):
        """Adds the journal and the agents' logs to the report of a failure."""
        self._evidence = ""
        result = result or self.defaultTestResult()
        super().run(result)
        for problems in (result.failures, result.errors):
            if problems and getattr(problems[-1][0], "test_case", problems[-1][0]) is self:
                problems[-1] = (problems[-1][0], problems[-1][1] + self._evidence)
                break
        return result

    def _keep_evidence(self):
        self._evidence = f"\njournal: {self.journal.story()}\n"
        for daemon in self._daemons:
            lines = daemon.log().splitlines()[-15:]
            self._evidence += "\n".join([f"log of {daemon.name}:", *lines, ""])

    def keep(self, daemon):
        self._daemons.append(daemon)
        return daemon

    def new_agent(self, **options):
        return self.keep(Agent(self.sandbox, **options))

    def refusal_to_start(self, agent):
        """What it says as it exits."""
        agent.spawn()
        self.assertEqual(agent.wait_for_exit(), 1)
        return agent.log()

    def start_fleet(self, count, name="fake", **options):
        self._daemons.append(Fleet(self.sandbox, self.api, count, name, **options))
        self._daemons[-1].start()
        return self._daemons[-1]

    def start_agent(self, **options):
        self.agent = self.new_agent(**options)
        self.api = self.agent.api
        self.agent.start()

    @property
    def sets(self):
        return JobSets(self.api)

    @property
    def drover(self):
        return Cli(drover_binary(), self.sandbox, self.api.address, self.cli_env)

    @property
    def nomad(self):
        return Cli(nomad_binary(), self.sandbox, self.api.address, self.cli_env)

    def assert_on_time(self, elapsed, due):
        self.assertGreaterEqual(elapsed, due, "too early")
        self.assertLess(elapsed, due + SLACK_SECONDS, "too late")

    def assert_order(self, *texts):
        """These notes were first written in this order."""
        first_times = dict.fromkeys(text for text in self.journal.story() if text in texts)
        self.assertEqual(list(first_times), list(texts))

    def assert_exit_code(self, alloc, code, task="main"):
        self.assertEqual([e["ExitCode"] for e in events(alloc, task, "Terminated")][-1:], [code])

    def assert_refused(self, reply, mention="", status=None):
        """A 4xx, or exactly `status`, whose body has `mention` in either case."""
        self.assertIn(reply.status, [status] if status else range(400, 500), reply.text[:500])
        self.assertIn(mention.lower(), reply.text.lower())


class ShowsFacts:
    """Checks exit codes and key facts, never layout. `self.cli` is the client under test."""

    def assert_shows(self, arguments, *facts, code=0):
        text = self.cli(*arguments, code=code).text
        for fact in facts:
            self.assertIn(fact, text, arguments)


class AgentCase(Case):
    """Also has a durable agent, with `client` in its client block."""

    client = ""

    def setUp(self):
        super().setUp()
        self.start_agent(client=self.client)
