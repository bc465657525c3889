"""The command line as a person meets it: help, colour, the Tab key and the man page."""

import re
import shlex
import shutil
import subprocess

from harness.agent import drover_binary
from harness.case import AgentCase, Case
from harness.jobs import POLITE, batch, service, task, unplaceable
from harness.terminal import Terminal
from harness.waiting import wait_until

COLOUR = re.compile(r"\x1b\[\d+m")
# What a terminal obeys, and the marks that reorder text.
HARMFUL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Help(Case):
    def helps(self, *family):
        """Each command's help, found from the lists that a user would follow."""
        text = self.drover(*family, "-help").stdout
        if "\nCommands:\n" not in text:
            return {" ".join(family): text}
        listed = re.findall(r"^  (\S+) ", text.split("Commands:\n")[1].split("\n\n")[0], re.M)
        return {name: text for word in listed for name, text in self.helps(*family, word).items()}

    def test_every_command_has_true_examples_and_is_in_the_man_page(self):
        if not shutil.which("man"):
            self.skipTest("needs man")
        helps = self.helps()
        self.assertLessEqual({"job run", "node pool apply", "lifecycle serve"}, set(helps))
        for name, text in helps.items():
            examples = re.findall(r"^  # .*\n  (.*)$", text, re.M)
            self.assertTrue(examples, name)
            for line in examples:
                call = re.search(rf"drover {name}(?: ([^|)]*)|$)", line)
                self.assertTrue(call, (name, line))
                used = {w.split("=")[0] for w in shlex.split(call[1] or "") if w.startswith("-")}
                self.assertLessEqual(used, set(re.findall(r"^  (-[\w-]+)", text, re.M)), line)

        page = subprocess.run(
            ["man", "--warnings=w", "--local-file", "-"], input=self.drover("man").stdout,
            env=self.sandbox.env | {"MANWIDTH": "100"}, capture_output=True, text=True, check=True)
        self.assertEqual(page.stderr, "")
        headings = re.findall(r"^   drover ([a-z -]*[a-z])(?: |$)", page.stdout, re.M)
        self.assertCountEqual(headings, helps)

    def test_did_you_mean(self):
        # As with Nomad, an unknown first word exits with 127.
        for typed, code, meant in (
            ("jbo status", 127, '"job"'), ("drain", 127, '"node drain"'),
            ("job stauts", 1, '"status"'), ("job list", 1, '"status"'),
            ("node cordon", 1, '"eligibility"'), ("job stop -prge app", 1, "purge"),
            ("lifecycle serv", 1, '"serve"'),
        ):
            result = self.drover(*typed.split(), code=code)
            self.assertRegex(result.stderr, f"Did you mean.*{meant}")
        self.assertNotIn("Did you mean", self.drover("xylophone", code=127).stderr)
        self.assertEqual(self.drover("help", "job", "run"), self.drover("job", "run", "-h"))


class TerminalCase(AgentCase):
    def open_terminal(self, *command, **env):
        inherited = {k: v for k, v in self.sandbox.env.items() if k != "NO_COLOR"}
        own = {
            "TERM": "xterm", "NOMAD_ADDR": self.api.address, "HOME": str(self.sandbox.path),
            "PATH": f"{drover_binary().parent}:{inherited['PATH']}"}
        return Terminal(command, inherited | own | env, (50, 200))


class Output(TerminalCase):
    def screen(self, *arguments, **env):
        terminal = self.open_terminal(drover_binary(), *arguments, **env)
        terminal.wait_for_exit()
        return terminal.screen().replace("\r\n", "\n")

    def test_colour_is_only_for_a_terminal_that_wants_it(self):
        self.api.run(service())
        plain = self.drover("job", "status").stdout
        coloured = self.screen("job", "status")
        self.assertIn("\x1b[32mrunning\x1b[0m", coloured)
        self.assertEqual(COLOUR.sub("", coloured), plain)
        self.assertEqual(self.screen("job", "status", "-no-color"), plain)
        for env in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
            self.assertEqual(self.screen("job", "status", **env), plain)
        self.assertRegex(self.screen("job", "status", "absent"), COLOUR)
        self.assertNotRegex(self.screen("job", "status", "-no-color", "absent"), COLOUR)

    def test_what_a_job_says_cannot_drive_the_terminal(self):
        name, text = "mark\x9b2J\u202e", "mark\x1b]0;title\x07\r\x7f\x9b2J\u202e"
        absent = task(Config={"command": f"/{text}"})
        alloc = self.api.run(batch(absent, name=name) | {"Meta": {"note": text}}, "failed")
        self.api.put_variable("note", note=text)
        for arguments in (
            ["job", "status"], ["job", "status", "-verbose", name], ["why", name],
            ["alloc", "status", alloc["ID"]], ["var", "get", "note"], ["job", "inspect", name],
            ["alloc", "status", "-json", alloc["ID"]],
        ):
            with self.subTest(arguments):
                shown = self.screen(*arguments, NO_COLOR="1")
                self.assertIn("mark", shown)
                self.assertEqual(HARMFUL.findall(shown), [])
        self.assertEqual(self.drover("job", "inspect", "-json", name).json()["ID"], name)

    def test_a_log_is_harmless_on_a_terminal_and_exact_in_a_pipe(self):
        alloc = self.api.run(service(task(rf"printf 'mark\e]0;title\a\n'; {POLITE}")))
        wait_until(lambda: self.api.logs(alloc), "the log")
        for arguments in ["job", "logs", "app"], ["alloc", "logs", alloc["ID"]]:
            with self.subTest(arguments):
                shown = self.screen(*arguments, NO_COLOR="1")
                self.assertIn("mark", shown)
                self.assertEqual(HARMFUL.findall(shown), [])
        self.assertEqual(self.drover("alloc", "logs", alloc["ID"]).stdout, "mark\x1b]0;title\a\n")

    def test_a_log_keeps_its_colours_and_its_letters_however_it_is_cut_up(self):
        script = r"printf '\e[31m€€€\e[0m\r\n%.0s' {1..20000}; note start; idle"
        alloc = self.api.run(service(task(script, KillSignal="SIGKILL")))
        wait_until(lambda: self.api.logs(alloc).count("\n") == 20000, "the log")
        for arguments in ["job", "logs", "app"], ["alloc", "logs", alloc["ID"]]:
            with self.subTest(arguments):
                shown = self.screen(*arguments)
                self.assertEqual((shown.count("\x1b[31m€€€"), shown.count("\ufffd")), (20000, 0))


class Completion:
    """Once the shell has completed a line, it runs that with `say` before it."""

    def setUp(self):
        if not shutil.which(self.shell[0]):
            self.skipTest(f"needs {self.shell[0]}")
        super().setUp()
        self.terminal = self.open_terminal(*self.shell, HISTFILE="/dev/null")
        self.addCleanup(self.terminal.close)
        self.terminal.type(
            f"cd; {self.prelude}; source <(drover completion {self.shell[0]}); "
            "say() { printf '<%s>' $((++lines)) \"${@:2}\" end; echo; }; say\n")
        self.terminal.expect("<1><end>")
        self.lines = 1

    def assert_completes(self, typed, *words):
        self.lines += 1
        self.terminal.type(f"drover {typed}\t\x01say \n")
        (said,) = self.terminal.expect(f"<{self.lines}>(.*)<end>").groups()
        self.assertEqual(said, "".join(f"<{word}>" for word in words))

    def test_commands_flags_ids_and_files(self):
        alloc = self.api.run(service(name="website"))
        self.api.put("/v1/namespace/other", {"Name": "other"})
        self.api.register(unplaceable("weather") | {"Namespace": "other"})
        self.sandbox.write("shop.nomad.hcl", "")
        self.assert_completes("depl\tprom", "deployment", "promote")
        self.assert_completes("lifec\tser\t-queue-n", "lifecycle", "serve", "-queue-name")
        self.assert_completes("stop -pur\twe", "stop", "-purge", "website")
        self.assert_completes("stop -namespace=other we", "stop", "-namespace=other", "weather")
        self.assert_completes(f"logs {alloc['ID'][:4]}", "logs", alloc["ID"])
        self.assert_completes("logs -job we", "logs", "-job", "website")
        self.assert_completes("run sho", "run", "shop.nomad.hcl")

    def test_an_awkward_name_stays_text(self):
        names = "a$(>made)`>made`;'\"*!\\", "b&one", "b&two", "c:one=two", "d@home"
        for name in names:
            self.api.register(unplaceable(name))
        self.assert_completes("stop a", "stop", names[0])
        self.assert_completes("stop b\tt", "stop", "b&two")
        self.assert_completes("stop c:o", "stop", "c:one=two")
        self.assert_completes("stop d@", "stop", "d@home")
        self.assertFalse((self.sandbox.path / "made").exists())


class Bash(Completion, TerminalCase):
    shell = "bash", "--norc", "--noprofile"
    prelude = "set -o emacs"


class Zsh(Completion, TerminalCase):
    shell = "zsh", "--no-rcs"
    prelude = "bindkey -e; unsetopt auto_list auto_menu; autoload compinit; compinit -u -D"
