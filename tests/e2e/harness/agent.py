"""An agent process."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from . import processes
from .api import NO_ANSWER, Api
from .sandbox import LOOPBACK, assert_no_sanitizer_report
from .waiting import wait_for_exit, wait_until

# No test depends on how full the machine's disk is, or reaches the machine's own Docker engine. A
# later file can override all of this.
COMMON = """
ports {{
  http = {http}
  rpc  = {rpc}
}}
client {{
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100
  options = {{ "driver.allowlist" = "raw_exec,exec" }}
}}
"""

SERVER = """
server {{
  enabled = true
  {}
}}
"""

CLIENT = """
client {{
  enabled = true
  {}
}}
plugin "raw_exec" {{
  config {{
    enabled = true
  }}
}}
"""


def drover_binary():
    return Path(os.environ["DROVER_BIN"]).resolve()


class Daemon:
    """A `drover` that runs until it is signalled, and can be started again."""

    def __init__(self, sandbox, name, command, **options):
        self.name = name
        self._sandbox = sandbox
        self._command = command
        self._options = options
        self._child = None
        self._log = sandbox.new_file(f"{name}-", ".log")

    @property
    def process(self):
        return processes.find(self._child.pid)

    def running(self):
        return self._child is not None and self._child.poll() is None

    def log(self):
        return self._log.read_text(errors="replace")

    def wait_for_log(self, pattern):
        wait_until(lambda: re.search(pattern, self.log(), re.I), f"{self.name} to log {pattern}")

    def spawn(self):
        with self._log.open("ab") as log:
            self._child = processes.spawn(
                self._command, cwd=self._sandbox.path,
                env=self._sandbox.env | {"E2E_NODE": self.name}, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, start_new_session=True, **self._options)

    def ready(self):
        raise NotImplementedError

    def start(self):
        """Starts it, or starts it again, and waits until it is of use."""
        self.spawn()
        self.wait_until_ready()

    def wait_until_ready(self):
        def ready():
            if not self.running():
                raise AssertionError(f"{self.name} exited with {self._child.returncode}")
            with suppress(*NO_ANSWER):
                return self.ready()

        wait_until(ready, f"{self.name} to be ready")

    def freeze(self):
        """Its connections stay open, and say nothing."""
        self._child.send_signal(signal.SIGSTOP)
        wait_until(lambda: self.process.status("State") == "T", f"{self.name} to freeze")

    def reload(self):
        before = self.log().count("reload")
        self._child.send_signal(signal.SIGHUP)
        wait_until(lambda: self.log().count("reload") > before, f"{self.name} to reload")

    def thaw(self):
        if self.running():
            self._child.send_signal(signal.SIGCONT)

    def wait_for_exit(self):
        wait_until(lambda: not self.running(), f"the exit of {self.name}")
        code, self._child = self._child.returncode, None
        assert_no_sanitizer_report(self.log())
        return code

    def kill(self):
        self._child.kill()
        self.wait_for_exit()

    def terminate(self):
        self._child.terminate()
        if code := self.wait_for_exit():
            raise AssertionError(f"{self.name} exited with {code} on SIGTERM")

    def expect_alive(self):
        """Fails if it has died without the test knowing."""
        if self._child is not None and not self.running():
            raise AssertionError(f"{self.name} had exited with {self.wait_for_exit()}")


class Agent(Daemon):
    """Durable unless `dev`.

    `server` and `client` are extra text for those blocks, or None to do without that half, and
    `extra` is text for the top level. `name` names the node and its data folder. `user` is a passwd
    entry, and `host` a `network.Host`. A server with a `token` bootstraps its ACLs with that.
    """

    def __init__(
            self, sandbox, *, name=None, dev=False, server="", client="", flags=(), user=None,
            host=None, extra="", token=None, tls=None, binary=None):
        self.api = Api(sandbox.reserve_port(), token=token, tls=tls)
        self.rpc_port = sandbox.reserve_port()
        self.rpc_address = f"{LOOPBACK}:{self.rpc_port}"
        self.data_dir = None if dev else sandbox.path / (name or "data")
        self.is_server, self.is_client = server is not None, client is not None
        self.witness = self.api  # Whom `start` asks whether the node is ready.

        text = f'name = "{name}"\n' if name else ""
        if not dev:
            text += f'data_dir = "{self.data_dir}"\n'
            text += SERVER.format(server) if self.is_server else ""
            text += CLIENT.format(client) if self.is_client else ""
        command = [binary or (copy_binaries(sandbox) if user else drover_binary()), "agent"]
        command += ["-dev"] if dev else []
        for part in (COMMON.format(http=self.api.port, rpc=self.rpc_port), text, extra):
            config = sandbox.new_file("agent-", ".hcl")
            config.write_text(part)
            command += ["-config", config]
        identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}
        prefix = host.prefix if host else []
        super().__init__(sandbox, name or "agent", [*prefix, *command, *flags], **identity)

    @property
    def node_id(self):
        return (self.data_dir / "client/client-id").read_text().strip()

    def alloc_dir(self, alloc):
        return self.data_dir / "alloc" / alloc["ID"]

    def ready(self):
        if self.is_server and self.api.token:
            self.api.request("PUT", "/v1/acl/bootstrap", {"BootstrapSecret": self.api.token})
        reply = self.witness.request("GET", "/v1/nodes")
        if reply.status != 200 or not self.is_client:
            return reply.status == 200
        ready = [node["ID"] for node in reply.json() if node["Status"] == "ready"]
        return self.node_id in ready if self.data_dir else ready

    def power_off(self):
        """Ends the agent, its shims and its tasks at one stroke, and forgets their cgroups."""
        def marked():
            mark = f"E2E_NODE={self.name}"
            found = {p for p in processes.descendants() if mark in p.environment()}
            parents = {processes.find(p.parent_pid) for p in found}
            return found | {p for p in parents if p and p.name == "drover-shim"}

        cgroups = set()
        while victims := marked():
            for process in victims:
                process.signal(signal.SIGSTOP)
                cgroups |= process.cgroups()
            for process in victims:
                process.kill()
            wait_for_exit(*victims)
        if self._child:
            self.wait_for_exit()
        for folder in cgroups - processes.find(os.getpid()).cgroups():
            with suppress(OSError):
                folder.rmdir()

    def end_all_work(self):
        for each in self.api.get("/v1/jobsets", namespace="*"):
            name, namespace = each["metadata"]["name"], each["metadata"]["namespace"]
            self.api.request("DELETE", f"/v1/jobset/{name}", now="true", namespace=namespace)
        for job in self.api.get("/v1/jobs", namespace="*"):
            route = f"/v1/job/{job['ID']}"
            reply = self.api.request("DELETE", route, now="true", namespace=job["Namespace"])
            if reply.status != 404:  # A deleted set's children go by themselves.
                reply.json()

        def busy():
            allocs = self.api.get("/v1/allocations", namespace="*")
            return [a["Name"] for a in allocs if a["ClientStatus"] in ("pending", "running")]

        wait_until(lambda: not busy(), lambda: f"the end of {busy()[:10]}")


def copy_binaries(sandbox):
    """The build folder may be closed to other users."""
    folder = sandbox.shared_folder("bin")
    names = "drover", "drover-shim", "drover-fetch", "drover-join"
    for source in map(drover_binary().with_name, names):
        Path(shutil.copy(source, folder)).chmod(0o755)
    return folder / drover_binary().name
