"""What every driver must do alike. The scripts suit both Bash and BusyBox."""

import time

from harness import processes
from harness.agent import drover_binary
from harness.api import events
from harness.case import SLACK_SECONDS, Case, needs_root
from harness.cli import nomad_binary
from harness.docker import IMAGE, DockerCase
from harness.jobs import SECOND, restarts, service, task
from harness.journal import SHELL_FUNCTIONS
from harness.services import offer, script_check
from harness.terminal import Terminal
from harness.waiting import wait_for_exit, wait_until

MIB = 2**20
STUBBORN = "trap 'note INT' INT; trap 'note TERM' TERM; note start; idle"
DAEMON = "(setsid sh -c \"trap '' INT TERM HUP; exec sleep 600\" < /dev/null > /dev/null 2>&1 &);"


def numbers(last):
    return "".join(f"{n}\n" for n in range(1, last + 1))


class Conformance:
    """`fields` gives what sets a driver's tasks apart, and `signal` is its default kill_signal."""

    signal = "INT"

    def setUp(self):
        super().setUp()
        self.start_agent(client=f"""
            max_kill_timeout = "3s"
            host_volume "journal" {{ path = "{self.sandbox.env['E2E_JOURNAL']}" }}""")

    def fields(self, script):
        return {
            "Env": {"E2E_JOURNAL": "/journal", "E2E_NODE": "agent"},
            "VolumeMounts": [{"Volume": "journal", "Destination": "/journal"}],
        }

    def start(self, script, attempts=0, **fields):
        """Returns the task's main process."""
        self.alloc = self.api.run(service(
            task(script, **self.fields(script), **fields), RestartPolicy=restarts(attempts),
            Volumes={"journal": {"Name": "journal", "Type": "host", "Source": "journal"}}))
        return self.process()

    def process(self, nth=1):
        """A note has the pid that the task sees."""
        def inner_pid(process):
            return int(process.read("status").split("\nNSpid:")[1].split("\n")[0].split()[-1])

        pid = self.journal.wait_for("main start", nth).pid
        members = (p for p in processes.descendants() if "NOMAD_TASK_NAME=main" in p.environment())
        found = next(p for p in members if p.name in ("bash", "sh") and inner_pid(p) == pid)
        self.cgroups = found.cgroups() - self.agent.process.cgroups()
        self.assertTrue(self.cgroups)
        return found

    def leftovers(self):
        return [
            *(p for p in processes.descendants() if p != self.agent.process),
            *(folder for folder in self.cgroups if folder.exists()),
            *(point for point in self.sandbox.mounts() if self.agent.data_dir in point.parents)]

    def assert_ends(self, status, code):
        """And leaves nothing behind."""
        alloc = self.api.wait_for_status(self.alloc, status)
        self.assert_exit_code(alloc, code)
        wait_until(lambda: not self.leftovers(), lambda: f"the end of {self.leftovers()}")
        return alloc

    def test_exit_code_and_logs_of_each_run(self):
        script = "note start; gate exit; seq 100000; printf 'no newline' >&2; exit 42"
        self.start(DAEMON + script, attempts=1, KillTimeout=SECOND // 2)
        self.journal.open_gate("exit")
        alloc = self.assert_ends("failed", 42)
        self.assertTrue(self.api.logs(alloc) == numbers(100000) * 2, "the log differs")
        self.assertEqual(self.api.logs(alloc, "stderr"), "no newline" * 2)

    def test_signal_restart_and_stop(self):
        last_words = "note $signal; echo bye; exit 7"
        first = self.start(
            f"signal={self.signal}; trap '{last_words}' $signal; trap 'note HUP' HUP;"
            "note start; idle")
        self.drover("alloc", "signal", "-s", "SIGHUP", self.alloc["ID"])
        self.journal.wait_for("main HUP")
        self.drover("alloc", "restart", self.alloc["ID"])
        self.process(nth=2)
        self.assertFalse(first.alive())
        self.api.stop()
        self.assertEqual(self.api.logs(self.assert_ends("complete", 7)), "bye\n" * 2)
        words = [note.word for note in self.journal.notes()]
        self.assertEqual(words, ["start", "HUP", self.signal, "start", self.signal])

    def test_delay_then_kill_signal_then_grace_then_kill(self):
        process = self.start(
            f"{DAEMON} trap 'note USR1' USR1; {STUBBORN}",
            KillSignal="SIGUSR1", ShutdownDelay=SECOND, KillTimeout=600 * SECOND)
        asked = time.time()
        self.api.stop()
        self.assert_on_time(wait_for_exit(process) - asked, 1 + 3)
        self.assert_on_time(self.journal.wait_for("main USR1").time - asked, 1)
        self.assertEqual(self.journal.story(), ["main start", "main USR1"])
        (end,) = events(self.assert_ends("complete", 137), kind="Terminated")
        self.assertNotEqual(end["Details"].get("oom_killed"), "true")

    def test_kill_deadline_holds_without_an_agent(self):
        process = self.start(STUBBORN, KillTimeout=2 * SECOND)
        asked = time.time()
        self.api.stop()
        self.journal.wait_for(f"main {self.signal}")
        self.agent.kill()
        self.assert_on_time(wait_for_exit(process) - asked, 2)
        self.agent.start()
        self.assert_ends("complete", 137)

    def test_adoption_loses_and_repeats_no_output(self):
        process = self.start("""note start; n=0
            until [ -e $E2E_JOURNAL/gate-exit ]; do
              seq $((n + 1)) $((n + 50)); n=$((n + 50)); note wrote; sleep 0.05
            done; echo $n >&2; exit 42""")

        def wait_for_output():
            self.journal.wait_for("main wrote", len(self.journal.notes("main wrote")) + 2)

        for end_agent in (self.agent.kill, self.agent.terminate):
            end_agent()
            wait_for_output()
            self.agent.start()
            wait_for_output()
        self.agent.kill()
        self.journal.open_gate("exit")
        wait_for_exit(process)
        self.agent.start()
        alloc = self.assert_ends("failed", 42)
        last = int(self.api.logs(alloc, "stderr"))
        self.assertTrue(self.api.logs(alloc) == numbers(last), "the log differs")
        self.assertEqual(len(self.journal.notes("main start")), 1)

    def test_killed_shim_takes_its_task_along(self):
        def kill_shim():
            shim = next(p for p in processes.descendants() if p.name == "drover-shim")
            shim.kill()
            wait_for_exit(shim)

        first = self.start(DAEMON + STUBBORN, attempts=2)
        kill_shim()
        second = self.process(nth=2)
        self.assertFalse(first.alive())
        self.agent.kill()
        kill_shim()
        self.agent.start()
        self.process(nth=3)
        self.assertFalse(second.alive())
        self.api.stop(now="true")
        for end in events(self.assert_ends("complete", 137), kind="Terminated")[:2]:
            self.assertIn("shim", end["DisplayMessage"])

    def test_out_of_memory_is_reported_as_such(self):
        self.start(
            "note start; gate eat; x=x; for n in $(seq 28); do x=$x$x; done",
            Resources={"CPU": 10, "MemoryMB": 32})
        self.journal.open_gate("eat")
        (end,) = events(self.assert_ends("failed", 137), kind="Terminated")
        self.assertIn("OOM Killed", end["DisplayMessage"])
        self.assertEqual(end["Details"]["oom_killed"], "true")

    def test_usage(self):
        def usage():
            stats = self.api.get(f"/v1/client/allocation/{self.alloc['ID']}/stats")
            return stats["Tasks"]["main"]["ResourceUsage"]

        self.start(
            "x=x; for n in $(seq 23); do x=$x$x; done; sleep 600 & sleep 600 & note start;"
            "until [ -e $E2E_JOURNAL/gate-rest ]; do :; done; wait")
        wait_until(lambda: usage()["CpuStats"]["Percent"] > 2, usage)
        self.journal.open_gate("rest")
        wait_until(lambda: usage()["CpuStats"]["Percent"] < 2, usage)
        resting = usage()
        self.assertTrue(8 * MIB < resting["MemoryStats"]["RSS"] < 128 * MIB, resting)
        self.assertIn(resting["Processes"], (3, 4))  # Under exec, the shim may be one of them.
        for cli in (self.drover, self.nomad):
            text = cli("alloc", "status", "-stats", self.alloc["ID"]).text
            self.assertRegex(text, r"\d MiB ?/ ?128 MiB")

    def check_exec(self, cli, binary):
        self.start(STUBBORN)
        command = "alloc", "exec", "-task", "main", self.alloc["ID"], "/bin/sh"
        output = cli(*command, "-c", "echo $NOMAD_JOB_ID; echo trouble >&2; exit 9", code=9)
        self.assertEqual((output.stdout, output.stderr), ("app\n", "trouble\n"))
        text = numbers(50000) + "é"
        self.assertTrue(cli(*command, "-c", "cat", stdin=text).stdout == text, "cat differs")

        env = self.sandbox.env | {"NOMAD_ADDR": self.api.address}
        terminal = Terminal([binary, *command], env, (31, 97))
        terminal.expect(r"[#$] ")
        for rows, columns in ((31, 97), (40, 120)):
            terminal.resize((rows, columns))
            terminal.type(
                f"until [ \"$(stty size)\" = '{rows} {columns}' ]; do sleep 0.1; done;"
                f"echo rows=$(({rows}))\n")
            terminal.expect(f"rows={rows}")
        terminal.type("sh -c 'echo asleep=$((1)); exec sleep 600'\n")
        terminal.expect("asleep=1")
        terminal.type("\x03")
        terminal.expect(r"(?s)asleep=1.*[#$] ")
        terminal.type("exit 5\n")
        self.assertEqual(terminal.wait_for_exit(), 5)
        self.assertEqual(self.journal.story(), ["main start"])

    def test_exec_with_drover(self):
        self.check_exec(self.drover, drover_binary())

    def test_script_checks_run_in_the_task_and_end_at_their_timeout(self):
        fine = script_check('echo "$NOMAD_TASK_NAME"; ls "$E2E_JOURNAL"', "fine")
        hung = script_check("tail -f /dev/null", "hung", Timeout=SECOND, Interval=600 * SECOND)
        self.start(STUBBORN, KillTimeout=SECOND // 10, Services=[offer(fine, hung)])
        results = self.api.wait_for_checks(self.alloc, fine="success", hung="failure")
        self.assertEqual(results["fine"]["Output"].split(), ["main", "notes"])
        wait_until(
            lambda: "tail" not in [p.name for p in processes.descendants()], "the script's end",
            SLACK_SECONDS)

    def test_exec_with_nomad(self):
        self.check_exec(self.nomad, nomad_binary())

    def test_exec_gives_its_code_though_a_child_lingers(self):
        self.start(STUBBORN)
        script = "tail -f /dev/null & exit 3"
        self.drover("alloc", "exec", self.alloc["ID"], "/bin/sh", "-c", script, code=3)
        if not isinstance(self, DockerCase):  # The engine leaves it until the container ends.
            self.assertEqual([p for p in processes.descendants() if p.name == "tail"], [])

    def test_exec_shares_the_lot_of_its_task(self):
        def commands():
            return [p for p in processes.descendants() if p.name == "tail"]

        process = self.start(STUBBORN)
        self.agent.kill()
        self.agent.start()
        client = self.drover.spawn(
            "alloc", "exec", self.alloc["ID"], "tail", "-f", "/dev/null",
            output=self.sandbox.new_file("exec-", ".log"))
        (command,) = wait_until(commands, "the command")
        self.assertEqual(command.cgroups(), process.cgroups())
        self.assertEqual(command.read("mountinfo"), process.read("mountinfo"))
        for key in ("Uid", "Gid", "CapEff", "CapBnd", "NoNewPrivs"):
            self.assertEqual(command.status(key), process.status(key), key)
        self.api.stop(now="true")
        self.assert_ends("complete", 137)
        self.assertNotIn(client.poll(), (None, 0))
        self.assertIn("running", self.drover("alloc", "exec", self.alloc["ID"], "ls", code=1).text)


@needs_root
class RawExec(Conformance, Case):
    def fields(self, script):
        return {}


@needs_root
class Exec(Conformance, Case):
    def fields(self, script):
        return super().fields(script) | {"Driver": "exec"}


class Docker(Conformance, DockerCase):
    signal = "TERM"

    def fields(self, script):
        arguments = ["-c", f"BASHPID=$$\n{SHELL_FUNCTIONS}{script}"]
        config = {"image": IMAGE, "command": "sh", "args": arguments}
        return super().fields(script) | {"Driver": "docker", "Config": config}

    def leftovers(self):
        own = self.engine.daemons()
        return [item for item in super().leftovers() if item not in own] + self.engine.containers()
