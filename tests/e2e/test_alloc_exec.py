"""`alloc exec`: its routes, its streams, its end and its refusals."""

import hashlib
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from harness.agent import drover_binary
from harness.case import AgentCase, Case
from harness.cli import nomad_binary
from harness.cluster import ClusterCase
from harness.jobs import SECOND, batch, hook, on, service, task
from harness.journal import SHELL_FUNCTIONS
from harness.remote_exec import Session
from harness.terminal import Terminal
from harness.waiting import outlast, wait_for_exit, wait_until

MIB = 2**20

# Ignores what signals it can, and so does its child.
CLINGING = "trap '' HUP INT TERM PIPE; (note child; idle) & note command; idle"


class Sessions:
    def connect(self, argv, via=None, **options):
        session = Session(via or self.api, self.alloc, argv, **options)
        self.addCleanup(session.close)
        return session

    def shell(self, script, via=None, **options):
        return self.connect(["/bin/bash", "-c", SHELL_FUNCTIONS + script], via, **options)

    def cling(self, via=None, **options):
        """Returns a session, and the processes of its command."""
        nth = len(self.journal.notes("main command")) + 1
        session = self.shell(CLINGING, via, **options)
        notes = (self.journal.wait_for(f"main {word}", nth) for word in ("command", "child"))
        return session, [note.process() for note in notes]

    def output_of(self, script, via=None):
        session = self.shell(script, via)
        self.assertEqual(session.finish(), 0, (session.output, session.reason))
        return session.output["stdout"].decode()


class Routes(Sessions, ClusterCase):
    def setUp(self):
        super().setUp()
        self.one, self.two = self.start_client("one"), self.start_client("two")
        self.alloc = self.api.run(service() | on("one"))
        self.journal.process()
        self.agents = self.one, self.server, self.two

    def assert_command_runs_by_any_agent(self, cli):
        for agent in self.agents:
            with self.subTest(agent.name):
                output = cli(
                    "alloc", "exec", f"-address={agent.api.address}", self.alloc["ID"][:8],
                    "sh", "-c", 'cat; echo "$E2E_NODE $0" >&2; exit 7', "-a b&é",
                    stdin="in", code=7)
                self.assertEqual((output.stdout, output.stderr), ("in", "one -a b&é\n"))

    def test_drover_by_any_agent(self):
        self.assert_command_runs_by_any_agent(self.drover)

    def test_nomad_by_any_agent(self):
        self.assert_command_runs_by_any_agent(self.nomad)

    def test_large_streams_wait_for_a_slow_reader(self):
        def feed():
            for _ in range(48):
                session.write(block)
            session.send(stdin={"close": True})

        block = random.randbytes(MIB)
        session = self.shell("cat; note end", self.two.api)
        with ThreadPoolExecutor() as pool:
            feeding = pool.submit(feed)
            outlast(2)
            held_up = not feeding.done()
            self.probe(self.one)
            self.assertEqual(session.finish(), 0)
            feeding.result()
        self.assertTrue(held_up, "the agents took all the input while nobody read the output")
        self.assertTrue(session.output["stdout"] == block * 48, "the output differs from the input")

    def test_hanging_up_leaves_nothing(self):
        def descriptors():
            return sum(agent.process.descriptors() for agent in self.agents)

        self.output_of("true", self.two.api)
        before = descriptors()
        for agent in self.agents:
            for tty in ("false", "true"):
                session, command = self.cling(agent.api, tty=tty)
                session.close()
                wait_for_exit(*command)
        wait_until(lambda: descriptors() < before + 4, lambda: f"{descriptors()} to be {before}")
        self.assert_undisturbed(self.alloc, self.journal.process())

    def test_loss_of_the_server_ends_the_command(self):
        session, command = self.cling(self.two.api)
        self.server.kill()
        self.assertIsNone(session.finish())
        wait_for_exit(*command)
        self.assertEqual(self.output_of("echo direct", self.one.api), "direct\n")
        self.server.start()

    def test_absent_node_is_named(self):
        self.one.kill()
        text = self.drover("alloc", "exec", self.alloc["ID"], "true", code=1).stderr
        self.one.start()
        self.assertRegex(text, f"one|{self.one.node_id[:8]}")

    def test_foreign_origin_and_plain_requests_are_refused(self):
        route = f"/v1/client/allocation/{self.alloc['ID']}/exec"
        for agent in self.agents:
            foreign = self.shell("note ran", agent.api, headers={"Origin": "http://other.example"})
            self.assert_refused(foreign.reply, status=403)
            plain = agent.api.request("GET", route, task="main", command='["true"]')
            self.assert_refused(plain, "websocket")
            own = self.shell("true", agent.api, headers={"Origin": agent.api.address})
            self.assertEqual(own.finish(), 0)
        self.assertEqual(self.journal.story(), ["main start"])


class Commands(Sessions, AgentCase):
    def setUp(self):
        super().setUp()
        main = task(Env={"COLOUR": "blue"}, KillTimeout=30 * SECOND)
        self.alloc = self.api.run(service(main, hook("true", "setup", "prestart")))
        self.main = self.journal.process()

    def test_command_has_the_environment_folder_and_cgroup_of_the_task(self):
        self.assertEqual(
            self.output_of("echo $COLOUR $NOMAD_ALLOC_ID $PWD").split(),
            ["blue", self.alloc["ID"], str(self.agent.alloc_dir(self.alloc) / "main")])
        self.assertEqual(self.output_of("cat /proc/self/cgroup"), self.main.read("cgroup"))
        self.assertEqual(self.output_of("ls /proc/self/fd").split(), ["0", "1", "2", "3"])
        self.assertEqual(self.api.logs(self.alloc), "")

    def test_sessions_are_apart(self):
        sessions = [self.shell(f"read -r line; echo $line; exit {n}") for n in range(8)]
        for n, session in reversed(list(enumerate(sessions))):
            session.send()  # A heartbeat.
            session.write(b"%d\n" % n)
            self.assertEqual((session.finish(), session.output["stdout"]), (n, b"%d\n" % n))

    def test_ends_of_a_command(self):
        self.assertEqual(self.shell("kill -TERM $$").finish(), 128 + signal.SIGTERM)
        self.assertEqual(self.shell("(note child; idle) & sleep 0.1; exit 3").finish(), 3)
        deaf = self.shell("exec <&-; echo closed; gate end")
        deaf.read_until(b"closed")
        deaf.write(bytes(MIB))
        self.journal.open_gate("end")
        self.assertEqual(deaf.finish(), 0)

    def test_large_streams_by_the_command_line(self):
        text = random.randbytes(2 * MIB).hex()
        output = self.drover(
            "alloc", "exec", "-task", "main", self.alloc["ID"],
            "sh", "-c", "tee local/copy; md5sum local/copy >&2", stdin=text)
        self.assertTrue(output.stdout == text, "the output differs from the input")
        self.assertIn(hashlib.md5(text.encode()).hexdigest(), output.stderr)

    def assert_terminal_is_followed(self, binary):
        script = "trap 'exit 5' INT; while :; do stty size; sleep 0.1; done"
        command = [binary, "alloc", "exec", "-task", "main", self.alloc["ID"], "sh", "-c", script]
        terminal = Terminal(command, self.sandbox.env | {"NOMAD_ADDR": self.api.address}, (30, 100))
        terminal.expect("30 100\r\n")
        terminal.resize((50, 132))
        terminal.expect("50 132\r\n")
        terminal.type("\x03")
        self.assertEqual(terminal.wait_for_exit(), 5)

    def test_drover_passes_on_the_size_of_its_terminal_and_interrupts(self):
        self.assert_terminal_is_followed(drover_binary())

    def test_nomad_passes_on_the_size_of_its_terminal_and_interrupts(self):
        self.assert_terminal_is_followed(nomad_binary())

    def test_stop_ends_commands_and_is_not_delayed(self):
        self.shell("note flood; yes")  # Nobody reads it.
        flood = self.journal.wait_for("main flood").process()
        session, command = self.cling()
        began = time.time()
        self.api.stop()
        self.api.wait_for_status(self.alloc, "complete")
        self.assert_on_time(wait_for_exit(flood, *command) - began, 0)
        self.assertEqual(session.finish(), 128 + signal.SIGKILL)

    def test_restart_of_the_agent_and_of_the_task(self):
        session, command = self.cling()
        self.agent.kill()
        self.assertIsNone(session.finish())
        wait_for_exit(*command)
        self.agent.start()
        self.assertEqual(self.output_of("echo $COLOUR"), "blue\n")
        self.assertTrue(self.main.alive())
        self.api.put(f"/v1/client/allocation/{self.alloc['ID']}/restart", {})
        self.journal.process(nth=2)
        self.assertEqual(self.output_of("echo $COLOUR"), "blue\n")

    def test_bad_requests_and_messages(self):
        for command in ("", "[]", "ls", '"ls"', r'["a\u0000b"]'):
            self.assert_refused(self.connect([], command=command).reply, "command", 400)
        for payload in (b"{", b'{"stdin": {"data": "%"}}', b'{"tty_size": {"height": -1}}'):
            session = self.shell("cat", tty="true")
            session.send_frame(payload)
            session.close()
        self.assertEqual(self.output_of("echo well"), "well\n")
        self.assertTrue(self.main.alive())

    def test_mistakes_are_explained_by_either_command(self):
        ended = self.api.run(batch(task("true"), name="ended"), "complete")["ID"]
        for cli in (self.drover, self.nomad):
            for name, alloc_id, mention in (
                ("absent", self.alloc["ID"], "absent"),
                ("setup", self.alloc["ID"], "not running"),
                ("main", ended, "not running"),
                ("main", "00000000", "00000000"),
            ):
                with self.subTest(mention):
                    output = cli("alloc", "exec", "-task", name, alloc_id, "true", code=1)
                    self.assertIn(mention, output.stderr)
            output = cli("alloc", "exec", "-task", "main", self.alloc["ID"], "nonesuch", code=126)
            self.assertIn("nonesuch", output.stderr)


class Disabled(Case):
    def test_node_refuses(self):
        self.start_agent(client="disable_remote_exec = true")
        alloc = self.api.run(service())
        for cli in (self.drover, self.nomad):
            output = cli("alloc", "exec", alloc["ID"], "touch", self.sandbox.tmp / "ran", code=1)
            self.assertIn("disable_remote_exec", output.stderr)
        self.assertFalse((self.sandbox.tmp / "ran").exists())
