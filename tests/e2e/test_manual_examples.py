"""The manual's walk-throughs and the files in examples/ work, typed as they are written."""

import os
import re
import shutil
import subprocess
import unittest

from harness.agent import Daemon, copy_binaries
from harness.case import Case, needs_root, nobody, slow
from harness.cli import TIME_LIMIT_SECONDS
from harness.network import Network, execute
from harness.sandbox import assert_no_sanitizer_report
from harness.waiting import wait_until
from test_manual_pages import DOCS, ROOT, blocks

EXAMPLES = ROOT / "examples"


def block_with(page, language, text):
    (block,) = [block for block in blocks(page, language) if text in block]
    return block


class Background(Daemon):
    is_server = False

    def ready(self):
        return re.search("has started|ready to serve client requests", self.log())


@needs_root
class ShellCase(Case):
    """Has a network of its own, so the manual's addresses and ports reach nothing else."""

    def setUp(self):
        network = Network()
        self.addCleanup(network.close)
        network.enter()
        super().setUp()
        self.folder = self.sandbox.shared_folder("home")
        self.identity = {}
        self.sandbox.env |= {
            "PATH": f"{copy_binaries(self.sandbox).parent}:{os.defpath}",
            "DOCKER_HOST": f"unix://{self.sandbox.path}/no-engine.sock"}

    def attempt(self, script):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=self.sandbox.env, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            timeout=TIME_LIMIT_SECONDS, **self.identity)
        assert_no_sanitizer_report(done.stdout)
        return done

    def shell(self, script):
        done = self.attempt(script)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stdout}")
        return done.stdout

    def spawn(self, name, line):
        command = ["bash", "-c", f"cd {self.folder}; exec {line}"]
        daemon = self.keep(Background(self.sandbox, name, command, **self.identity))
        daemon.spawn()
        return daemon

    def wait_for_node(self):
        wait_until(lambda: " ready" in self.attempt("drover node status").stdout, "a ready node")

    def start_dev_agent(self, line="drover agent -dev"):
        self.spawn("agent", line).wait_until_ready()
        self.wait_for_node()


class WalkThroughs(ShellCase):
    def test_quick_start_without_root(self):
        self.identity = {"user": nobody().pw_uid, "group": nobody().pw_gid, "extra_groups": []}
        first, rest = block_with(ROOT / "README.md", "sh", "drover agent -dev").split("\n", 1)
        self.start_dev_agent(first.split("&")[0])
        output = self.shell(rest)
        for fact in ("Hello from hello.greeters[0]", "waits for nothing", "has stopped"):
            self.assertIn(fact, output)

    def test_variables(self):
        self.start_dev_agent()
        self.sandbox.write("home/password.txt", "sesame")
        output = self.shell(block_with(DOCS / "variables.md", "sh", "drover var put"))
        self.assertRegex(output, r"(?m)^shop")

    def test_job_set(self):
        self.start_dev_agent()
        (self.folder / "examples").symlink_to(EXAMPLES)
        output = self.shell(block_with(DOCS / "jobsets.md", "sh", "drover jobset run"))
        self.assertIn("The sum is", output)

    def test_manifest(self):
        self.start_dev_agent()
        page = DOCS / "manifests.md"
        self.sandbox.write("home/count.yaml", block_with(page, "yaml", "kind: Job"))
        output = self.shell(block_with(page, "sh", "count.yaml"))
        self.assertCountEqual(re.findall(r"This is part (\d)", output), "012")

    def test_joining_with_a_token(self):
        execute("ip", "address", "add", "10.0.0.1/32", "dev", "lo")
        for name in ("server", "node"):
            text = block_with(DOCS / "nodes.md", "hcl", f"# {name}.hcl")
            text = text.replace("/var/lib", f"{self.folder}/{name}")
            self.sandbox.write(f"home/{name}.hcl", text)
        script = block_with(DOCS / "nodes.md", "sh", "drover acl bootstrap")
        server, bootstrap, _, invite, node = re.findall(r"^[^#&\n]+", script, re.M)
        self.spawn("server", server).wait_until_ready()
        secret = re.search(r"Secret ID += (\S+)", self.shell(bootstrap))[1]
        self.sandbox.env["DROVER_TOKEN"] = secret
        self.sandbox.write("home/port.hcl", "ports { http = 4656 }")  # They share one machine.
        self.spawn("node", node.replace("...", self.shell(invite).strip()) + " -config port.hcl")
        self.wait_for_node()


class Production(ShellCase):
    """docs/servers.md and examples/production, with all machines' addresses on this one."""

    ADDRESSES = ["10.0.0.1", "10.0.0.2", "10.0.0.3"]

    def start_etcd(self):
        if not shutil.which("etcd"):
            raise unittest.SkipTest("needs etcd")
        settings = block_with(DOCS / "servers.md", "sh", "ETCD_NAME")
        members = []
        for number, address in enumerate(self.ADDRESSES, 1):
            execute("ip", "address", "add", f"{address}/32", "dev", "lo")
            own = settings.replace("=m1\n", f"=m{number}\n").replace("/etc/etcd", "etcd")
            own = own.replace("URLS=https://10.0.0.1", f"URLS=https://{address}")
            members.append(self.spawn(
                f"etcd-{number}", f"env {' '.join(own.split())} {shutil.which('etcd')}"))
            self.addCleanup(members[-1].kill)
        for member in members:
            member.wait_until_ready()

    def start_role(self, role, name, *own):
        """`own` are pairs of a text in the example and what this machine has in its place."""
        text = (EXAMPLES / f"production/{role}.hcl").read_text()
        paths = ("/etc/drover", str(self.folder)), ("/var/lib/drover", f"{self.folder}/{name}")
        for old, new in (*paths, *own):
            text = text.replace(old, new)
        config = self.sandbox.write(f"{name}.hcl", text)
        agent = self.spawn(name, f"drover agent -node {name} -config {config}")
        agent.wait_until_ready()
        self.addCleanup(agent.terminate)

    def test_three_servers_and_a_node(self):
        self.shell(block_with(DOCS / "servers.md", "sh", "variables.key"))
        self.start_etcd()
        for number, address in enumerate(self.ADDRESSES, 1):
            self.start_role(
                "server", f"server-{number}",
                ('rpc = "10.0.0.1"', f'rpc = "{address}"'), ("0.0.0.0", address))
        self.start_role("client", "node-1")
        script = block_with(DOCS / "servers.md", "sh", "drover acl bootstrap")
        script = script.replace("acl bootstrap", "acl bootstrap > token")
        script = script.replace("=...", "=$(awk '/Secret ID/ { print $4 }' token)")
        output = self.shell(script + "env | grep ^DROVER_")
        self.sandbox.env |= dict(re.findall(r"(?m)^(DROVER_\w+)=(.*)", output))
        wait_until(lambda: self.shell("drover server members").count("alive") == 3, "three servers")
        self.wait_for_node()


class Examples(ShellCase):
    """Each file's first comment lists the commands that try it."""

    def follow(self, name):
        self.start_dev_agent()
        header = (EXAMPLES / name).read_text().split("\n\n")[0]
        commands = re.findall(r"^# [\w ]+: +(drover .*)", header, re.M)
        script = "\n".join(commands).replace("FILE", str(EXAMPLES / name))
        return self.shell(script.replace(" -f ", " "))  # Nobody is here to press Ctrl-C.

    def test_hello(self):
        self.assertIn("Hello from", self.follow("hello.nomad.hcl"))

    @slow
    def test_service(self):
        output = self.follow("service.nomad.hcl")
        self.assertEqual(len(re.findall(r"(?m)^shop +127\.0\.0\.1:\d+", output)), 2, output)
        self.assertEqual(len(re.findall(r"Deployment \S+ successful:", output)), 2, output)

    def test_report(self):
        self.sandbox.env["NOMAD_VAR_folder"] = str(self.folder)
        self.assertIn(f"The total is {sum(range(3001))}", self.follow("report.jobset.hcl"))

    def test_sum(self):
        self.assertIn(f"The sum is {sum(range(3_000_001))}", self.follow("sum.jobset.yaml"))


class Coverage(unittest.TestCase):
    def test_every_example_job_has_a_test(self):
        files = [*EXAMPLES.glob("*.nomad.*"), *EXAMPLES.glob("*.jobset.*")]
        self.assertEqual(
            {f"test_{path.name.split('.')[0]}" for path in files},
            {name for name in vars(Examples) if name.startswith("test_")})
