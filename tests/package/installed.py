"""The base class of the tests, and the checks that every kind of installation must pass."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from harness import processes
from harness.api import Api, events
from harness.case import Case, needs_root
from harness.jobs import batch, task
from harness.waiting import wait_until
from harness.web import Web, reply
from machine import CHECKOUT, SYSTEMD, Machine, leave_network

PROGRAMS = "drover", "drover-fetch", "drover-join", "drover-lifecycle", "drover-shim"
UNITS = "drover.service", "drover-lifecycle.service"


def products():
    """The folder in which `run` left what is to be installed."""
    return Path(os.environ["DROVER_PRODUCTS"])


def product(pattern):
    (found,) = products().glob(pattern)
    return found


@dataclass
class Work:
    """The job that `drover job init` writes, running."""

    alloc: dict
    task: processes.Process
    shim: processes.Process


@needs_root
class InstalledCase(Case):
    """Has a `machine`, on which `install` has put Drover under `prefix`."""

    init = SYSTEMD
    prefix = None

    def install(self):
        raise NotImplementedError

    def setUp(self):
        leave_network()
        super().setUp()
        self.machine = Machine(self.sandbox, [products()])
        self.addCleanup(self.machine.close)
        self.machine.boot(self.init)
        self.assertEqual(self.machine.run("ls", "-A", CHECKOUT), "")
        self.api = Api(4646)
        self.install()

    def _keep_evidence(self):
        super()._keep_evidence()
        if hasattr(self, "machine"):
            self._evidence += "\n".join(self.machine.log().splitlines()[-30:])

    def drover(self, *arguments, **options):
        return self.machine.run(f"{self.prefix}/bin/drover", *arguments, **options)

    def systemctl(self, *arguments):
        return self.machine.run("systemctl", *arguments)

    def copy_configuration(self):
        self.machine.run("cp", "-rn", f"{self.prefix}/share/drover/etc/.", "/etc")

    def set_up_services(self):
        """As docs/install.md says to, for a prefix that systemd does not search."""
        self.copy_configuration()
        self.systemctl("link", *(f"{self.prefix}/lib/systemd/system/{unit}" for unit in UNITS))

    def programs(self):
        return [f"{self.prefix}/libexec/drover/{name}" for name in PROGRAMS]

    def linked_libraries(self):
        listing = self.machine.run("readelf", "--dynamic", *self.programs())
        self.assertNotRegex(listing, "RPATH|RUNPATH")
        return set(re.findall(r"Shared library: \[(.*)\]", listing))

    def start_service(self):
        """The first request is not retried: systemd must have waited for the agent to serve."""
        self.systemctl("start", "drover")
        token = json.loads(self.drover("acl", "bootstrap", "-json"))["SecretID"]
        self.machine.env["DROVER_TOKEN"] = token
        self.api = self.api.using(token)

    def start_work(self, driver="exec"):
        """The job is named after its driver."""
        example = self.sandbox.path / "example.nomad.hcl"
        example.unlink(missing_ok=True)
        self.drover("job", "init")
        text = example.read_text().replace('"raw_exec"', f'"{driver}"')
        example.write_text(text.replace('job "hello"', f'job "{driver}"'))
        self.drover("job", "run", "-detach", example)
        alloc = self.api.wait_for_alloc("running", driver)
        wait_until(lambda: "Hello" in self.api.logs(alloc, task="greet"), "the greeting")
        mark = f"NOMAD_ALLOC_ID={alloc['ID']}"
        main = next(p for p in processes.descendants() if mark in p.environment())
        return Work(alloc, main, main.parent())

    def assert_undisturbed(self, *works):
        for work in works:
            self.assertTrue(work.task.alive() and work.shim.alive(), work.alloc["Name"])

    def assert_stops_politely(self, work):
        """Which also shows that the agent has it in hand, and that nothing stopped it before."""
        self.assert_undisturbed(work)
        self.assertEqual(self.api.alloc(work.alloc)["DesiredStatus"], "run")
        self.drover("job", "stop", work.alloc["JobID"])
        alloc = self.api.wait_for_status(work.alloc, "complete")
        self.assertEqual([e["ExitCode"] for e in events(alloc, "greet", "Terminated")], [0])
        self.assertEqual(self.api.logs(alloc, task="greet").count("Goodbye"), 1)
        self.assertFalse(work.task.alive())


class Works:
    """For an `InstalledCase`."""

    zsh_functions = "share/zsh/site-functions"

    def test_runs_a_job(self):
        self.start_service()
        work = self.start_work()
        self.assertEqual(
            os.readlink(f"/proc/{work.shim.pid}/exe"), f"{self.prefix}/libexec/drover/drover-shim")
        self.assert_stops_politely(work)

    def test_finds_its_other_programs(self):
        self.assertIn("queue-name", self.drover("lifecycle", "serve", "-help"))
        self.start_service()
        web = Web()
        self.addCleanup(web.close)
        web.serve("/note", reply(200, b"fetched"))
        reader = task(
            Driver="exec", Config={"command": "/bin/cat", "args": ["local/note"]},
            Artifacts=[{"GetterSource": f"{web.url}/note"}])
        self.assertEqual(self.api.logs(self.api.run(batch(reader), "complete")), "fetched")

    def test_serves_its_page(self):
        self.start_service()
        page = Api(4646).request("GET", "/ui/")
        self.assertEqual((page.status, page.headers.get_content_type()), (200, "text/html"))
        assets = re.findall(r'(?:src|href)="(/ui/assets/[^"]+)"', page.text)
        kinds = set()
        for asset in assets:
            found = Api(4646).request("GET", asset)
            self.assertTrue(found.status == 200 and found.text, asset)
            kinds.add(found.headers.get_content_subtype())
        self.assertIn("javascript", kinds)

    def test_configuration_is_closed(self):
        self.start_service()
        listeners = self.machine.run("ss", "--no-header", "--listening", "--numeric", "-tu")
        self.assertEqual(
            {line.split()[4] for line in listeners.splitlines()},
            {"127.0.0.1:4646", "127.0.0.1:4647"})
        self.assert_refused(Api(4646).request("PUT", "/v1/jobs", {"Job": batch()}), status=403)
        wait_until(self.api.nodes, "the node")
        attributes = self.api.node()["Attributes"]
        self.assertEqual([attributes.get(f"driver.{d}") for d in ("exec", "raw_exec")], ["1", None])

    def test_units_are_sound(self):
        self.machine.env["MANPATH"] = f"{self.prefix}/share/man"
        for unit in UNITS:
            self.assertEqual(self.machine.run("systemd-analyze", "verify", unit), "")

    def test_manual_page(self):
        """man finds it from where the program is."""
        self.machine.env["PATH"] = f"{self.prefix}/bin:{self.machine.env['PATH']}"
        page = self.machine.run("man", "--warnings", "drover")
        self.assertNotRegex(page, r"(?m)^(troff|man|an\.tmac|an-old\.tmac):")
        for words in ("NAME", "SYNOPSIS", "job run", "node drain"):
            self.assertIn(words, page)

    def test_completions(self):
        script = f"{self.prefix}/share/bash-completion/completions/drover"
        loaded = self.machine.run("bash", "-c", 'source "$0" && complete -p drover', script)
        self.assertRegex(loaded, r"^complete .* drover\n$")
        probe = 'fpath+=("$0"); autoload compinit; compinit -D -u; print -r -- $_comps[drover]'
        folder = f"{self.prefix}/{self.zsh_functions}"
        self.assertEqual(self.machine.run("zsh", "-fc", probe, folder), "_drover\n")
