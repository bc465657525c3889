"""The agents that cases run on, in namespaces in which both products meet the same machine."""

import ctypes
import os
import platform
import signal
import socket
import unittest
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from e2e.harness import docker, processes
from e2e.harness.agent import Daemon
from e2e.harness.api import NO_ANSWER, Api
from e2e.harness.network import CLONE_NEWNET, execute
from e2e.harness.sandbox import LOOPBACK, Sandbox
from e2e.harness.vault import Vault
from e2e.harness.waiting import wait_until

from . import network

CLONE_NEWUTS = 0x04000000
HOSTNAME = "parity"
SCRATCH = Path("/run/parity")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
LIBRARIES = f"/lib/{platform.machine()}-linux-gnu"
HTTP_PORT, RPC_PORT, VAULT_PORT = 4646, 4647, 8200
JWKS_URL = f"http://{LOOPBACK}:{HTTP_PORT}/.well-known/jwks.json"
SANITIZER_VARIABLES = "ASAN_OPTIONS", "UBSAN_OPTIONS"

NODE = """
name     = "{name}"
data_dir = "{data_dir}"
ports {{
  http = {http}
}}
limits {{
  http_max_conns_per_client = 10000
}}
client {{
  enabled                  = true
  network_interface        = "lo"
  cpu_total_compute        = 100000
  memory_total_mb          = 100000
  gc_max_allocs            = 10000
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100
  options = {{
    "driver.allowlist"     = "{drivers}"
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
  }}
}}
plugin "raw_exec" {{
  config {{
    enabled = true
  }}
}}
"""
SERVER = """
server {
  enabled          = true
  bootstrap_expect = 1
  heartbeat_grace  = "1h"
}
"""
JOIN = f"""
client {{
  servers = ["{LOOPBACK}:{RPC_PORT}"]
}}
"""
# Nomad copies an exec task's root, which with all of /usr takes minutes.
SMALL_ROOT = f"""
client {{
  chroot_env {{
    "/bin"        = "/bin"
    "/etc/group"  = "/etc/group"
    "/etc/passwd" = "/etc/passwd"
    "{LIBRARIES}" = "{LIBRARIES}"
    "/lib64"      = "/lib64"
  }}
}}
"""
CNI = f"""
client {{
  cni_path       = "{SCRATCH}/plugins"
  cni_config_dir = "{SCRATCH}/cni"
}}
"""
DOCKER = """
plugin "docker" {{
  config {{
    endpoint = "{endpoint}"
    {settings}
  }}
}}
"""


@dataclass(frozen=True)
class Cluster:
    """What a case asks for. Cases that ask for the same share it, unless it is `alone`."""

    config: str = ""  # One more configuration file for the agent.
    docker: str | None = None  # Text for the plugin's config, even if empty, brings an engine.
    folders: tuple[str, ...] = ()  # Made under SCRATCH before the agent starts.
    files: tuple[tuple[str, str], ...] = ()  # Likewise, with these texts, and executable.
    networked: bool = False  # Brings more links, and CNI plugins.
    vault: bool = False  # Brings a Vault that trusts the cluster, and tells the agents of it.
    env: tuple[tuple[str, str], ...] = ()  # More variables for agents and commands.
    alone: bool = False
    agent: bool = True  # False leaves the start of any agent to the case.


class Agent(Daemon):
    """An agent of either product, with these texts as its configuration files."""

    def __init__(self, site, name, configs, port=HTTP_PORT, flags=()):
        self.api = Api(port)
        self.data_dir = site.data_dir(name)
        files = list(site.product.first_configs)
        for text in filter(None, configs):
            files.append(site.sandbox.new_file(f"{name}-{os.getpid()}-", ".hcl"))
            files[-1].write_text(text)
        command = [site.product.binary, "agent", *(f"-config={file}" for file in files), *flags]
        super().__init__(site.sandbox, name, command)
        self._drivers = site.drivers

    def start(self):
        """Nomad's node may register before its server has a key, and would then wait for 30 s."""
        def too_early():
            return "error registering" in self.log() and "initialized keyring" in self.log()

        self.spawn()
        wait_until(lambda: too_early() or not self.running() or self._has_node(), "a node")
        if too_early() and not self._has_node():
            self.kill()
            self.spawn()
        self.wait_until_ready()

    def _has_node(self):
        with suppress(*NO_ANSWER):
            return f'"{self.name}"' in self.api.request("GET", "/v1/nodes").text

    def ready(self):
        reply = self.api.request("GET", "/v1/nodes")
        return reply.status == 200 and any(
            node["Name"] == self.name and node["Status"] == "ready"
            and all((node["Drivers"].get(name) or {}).get("Healthy") for name in self._drivers)
            for node in reply.json())

    def stop_all_jobs(self):
        def busy():
            allocs = self.api.get("/v1/allocations", namespace="*")
            return [a["Name"] for a in allocs if a["ClientStatus"] in ("pending", "running")]

        for job in self.api.get("/v1/jobs", namespace="*"):
            if not job["Stop"]:
                self.api.request(
                    "DELETE", f"/v1/job/{job['ID']}", namespace=job["Namespace"],
                    no_shutdown_delay="true")
        wait_until(lambda: not busy(), lambda: f"the end of {busy()[:10]}")


class Site:
    """A cluster that exists. Its first node is "one", which is also the server."""

    def __init__(self, product, cluster, sandbox, engine, vault):
        self.product, self.cluster, self.sandbox, self.engine = product, cluster, sandbox, engine
        self.vault = vault
        self.drivers = ["raw_exec", "exec", *(["docker"] if engine else [])]
        self.agent = self._node("one", HTTP_PORT, SERVER, cluster.config) if cluster.agent else None

    def data_dir(self, name):
        return self.sandbox.path / name

    def client(self, name, config):
        return self._node(name, self.sandbox.reserve_port(), JOIN, config)

    def _node(self, name, port, role, config):
        text = NODE.format(
            name=name, data_dir=self.data_dir(name), http=port, drivers=",".join(self.drivers))
        if self.vault:
            text = text.replace("consul,vault", "consul")
        plugin = self.engine and DOCKER.format(
            endpoint=self.engine.endpoint, settings=self.cluster.docker)
        cni = CNI if self.cluster.networked else ""
        vault = self.vault and self.vault.config(more="")
        return Agent(self, name, [text, role, plugin, cni, vault, config], port)


def _unshare(flags):
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:
        raise unittest.SkipTest(f"cannot make namespaces: {os.strerror(ctypes.get_errno())}")


def _isolate(cluster):
    """From here on there is only loopback, with every port free, and /run is empty."""
    if os.geteuid() != 0:
        raise unittest.SkipTest("needs root")
    if cluster.docker is not None:
        docker.isolate()
    else:
        _unshare(CLONE_NEWNET | docker.CLONE_NEWNS)
        execute("mount", "--make-rprivate", "/")
        execute("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
        execute("ip", "link", "set", "dev", "lo", "up")
    _unshare(CLONE_NEWUTS)
    socket.sethostname(HOSTNAME)
    for folder in (SCRATCH, *(SCRATCH / name for name in ("home", *cluster.folders))):
        folder.mkdir(parents=True)
        folder.chmod(0o777)
    if cluster.networked:
        network.furnish(SCRATCH)
    for name, text in cluster.files:
        (SCRATCH / name).write_text(text)
        (SCRATCH / name).chmod(0o755)


def _sandbox(cluster):
    """Tasks inherit the agent's environment, so that holds nothing of the caller's."""
    sandbox = Sandbox()
    kept = {name: sandbox.env[name] for name in ("TMPDIR", *SANITIZER_VARIABLES)}
    fixed = {"PATH": PATH, "HOME": str(SCRATCH / "home"), "LC_ALL": "C", "TZ": "UTC"}
    sandbox.env = kept | fixed | dict(cluster.env)
    return sandbox


def _shut_down(agent):
    """Only the agent can remove its tasks' cgroups. The sandbox ends whatever stays."""
    if agent.running():
        with suppress(AssertionError, *NO_ANSWER):
            agent.stop_all_jobs()
            agent.api.request("PUT", "/v1/client/gc")
        agent.process.signal(signal.SIGTERM)
        agent.wait_for_exit()


@contextmanager
def started(product, cluster):
    """Moves this process into namespaces for good, and gives a `Site` there."""
    _isolate(cluster)
    processes.adopt_orphans()
    with ExitStack() as stack:
        sandbox = _sandbox(cluster)
        stack.callback(sandbox.close)
        engine = None
        if cluster.docker is not None:
            engine = docker.Engine(sandbox)
            stack.callback(engine.close)
            engine.start()
        if cluster.networked:
            network.add_links()
        vault = None
        if cluster.vault:
            vault = Vault(sandbox, VAULT_PORT)
            vault.start()
        site = Site(product, cluster, sandbox, engine, vault)
        if site.agent:
            stack.callback(_shut_down, site.agent)
            try:
                site.agent.start()
            except AssertionError as error:
                raise AssertionError(f"{error}\n{site.agent.log()[-2000:]}") from None
            if vault:
                vault.trust(JWKS_URL)
        yield site
