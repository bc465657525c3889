"""An agent process."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from . import processes
from .api import NO_ANSWER, Api
from .sandbox import assert_no_sanitizer_report
from .waiting import wait_until

DURABLE = """
data_dir = "{data_dir}"
server {{
  enabled = true
}}
client {{
  enabled = true
  {client}
}}
plugin "raw_exec" {{
  config {{
    enabled = true
  }}
}}
"""


def drover_binary():
    return Path(os.environ["DROVER_BIN"]).resolve()


class Agent:
    """Durable unless `dev`. `client` is extra text for the client block; `user` a passwd entry."""

    def __init__(self, sandbox, *, dev=False, client="", flags=(), user=None):
        self.api = Api(sandbox.reserve_port())
        self.data_dir = None if dev else sandbox.path / "data"
        self._sandbox = sandbox
        self._user = user
        self._child = None
        self._log = sandbox.path / f"agent-{self.api.port}.log"
        text = f"ports {{\n  http = {self.api.port}\n}}\n"
        if not dev:
            text += DURABLE.format(data_dir=self.data_dir, client=client)
        config = sandbox.write(f"agent-{self.api.port}.hcl", text)
        binary = self._copy_binaries() if user else drover_binary()
        self._command = [binary, "agent", *(["-dev"] if dev else []), "-config", config, *flags]

    def _copy_binaries(self):
        """The build folder may be closed to other users."""
        folder = self._sandbox.shared_folder("bin")
        for source in (drover_binary(), drover_binary().with_name("drover-shim")):
            Path(shutil.copy(source, folder)).chmod(0o755)
        return folder / drover_binary().name

    @property
    def process(self):
        return processes.find(self._child.pid)

    def running(self):
        return self._child is not None and self._child.poll() is None

    def log(self):
        return self._log.read_text(errors="replace")

    def alloc_dir(self, alloc):
        return self.data_dir / "alloc" / alloc["ID"]

    def spawn(self):
        identity = {}
        if self._user:
            identity = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}
        with self._log.open("ab") as log:
            self._child = processes.spawn(
                self._command, cwd=self._sandbox.path, env=self._sandbox.env,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
                **identity)

    def start(self):
        """Starts the agent, or starts it again, and waits for its node."""
        def ready():
            if not self.running():
                raise AssertionError(f"the agent exited with {self._child.returncode}")
            with suppress(*NO_ANSWER):
                reply = self.api.request("GET", "/v1/nodes")
                return reply.status == 200 and any(n["Status"] == "ready" for n in reply.json())

        self.spawn()
        wait_until(ready, "a ready node")

    def wait_for_exit(self):
        wait_until(lambda: not self.running(), "the agent's exit")
        code, self._child = self._child.returncode, None
        assert_no_sanitizer_report(self.log())
        return code

    def kill(self):
        self._child.kill()
        self.wait_for_exit()

    def terminate(self):
        self._child.terminate()
        if code := self.wait_for_exit():
            raise AssertionError(f"the agent exited with {code} on SIGTERM")

    def close(self):
        """Ends every job, then the agent. Fails if it had died without the test knowing."""
        if self._child is None:
            return
        if not self.running():
            raise AssertionError(f"the agent had exited with {self.wait_for_exit()}")
        for job_id in self.api.job_ids():
            self.api.stop(job_id, now="true")

        def idle():
            statuses = {alloc["ClientStatus"] for alloc in self.api.get("/v1/allocations")}
            return statuses.isdisjoint({"pending", "running"})

        wait_until(idle, "every allocation to end")
        self.terminate()
