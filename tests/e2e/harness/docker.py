"""A Docker engine and registries of the test's own, from scripts/start-docker.

The test moves into new network and mount namespaces with an empty /run, so nothing that it starts
can reach another engine or registry.
"""

import ctypes
import hashlib
import http.client
import io
import json
import os
import shutil
import signal
import socket
import tarfile
import time
import unittest
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from . import processes
from .case import Case, needs_root
from .network import CLONE_NEWNET, execute
from .waiting import PATIENCE_SECONDS, wait_for_exit, wait_until

SCRIPT = Path(__file__).resolve().parents[3] / "scripts/start-docker"
CLONE_NEWNS = 0x20000

IMAGE = "localhost/busybox:test"
REGISTRY = "127.0.0.1:5000"
GUARDED_REGISTRY = "127.0.0.1:5001"  # The same images, for "user" with the password "secret".


def isolate():
    """Moves the test to its namespaces, or skips it."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    tools = "dockerd", "docker-registry", "busybox", "curl", "ip"
    if missing := [tool for tool in tools if not shutil.which(tool, path=path)]:
        raise unittest.SkipTest(f"needs {' and '.join(missing)}")
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | CLONE_NEWNS) != 0:
        raise unittest.SkipTest(f"cannot make namespaces: {os.strerror(ctypes.get_errno())}")
    execute("mount", "--make-rprivate", "/")
    execute("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", "/run")
    execute("ip", "link", "set", "dev", "lo", "up")


class Engine:
    def __init__(self, sandbox):
        self.folder = sandbox.path / "docker"
        self.endpoint = f"unix://{self.folder}/docker.sock"
        sandbox.mount_small_disk(self.folder, 512)  # The engine syncs often.

    def _script(self, *arguments):
        execute(str(SCRIPT), str(self.folder), *arguments)

    def daemon(self, name="dockerd"):
        """One of dockerd, containerd, registry and guarded, or None if it does not run."""
        file = self.folder / f"{name}.pid"
        found = file.exists() and processes.find(int(file.read_text()))
        return found if found in processes.descendants() else None

    def daemons(self):
        return set(map(self.daemon, ("dockerd", "containerd", "registry", "guarded"))) - {None}

    def start(self, *flags):
        self._script("engine", *flags)

    def start_registries(self):
        self._script("registry")

    def publish(self, name, version="one"):
        """Returns the image's full name. Its file /version holds `version`."""
        self._script("publish", name, version)
        return f"{REGISTRY}/{name}"

    def load_foreign_image(self):
        """Returns the name of a busybox that runs here, but claims to be for another processor."""
        name, layer, archive = "localhost/foreign:test", io.BytesIO(), io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as tar:
            tar.add(self.folder / "rootfs/bin", "bin")
        digest = f"sha256:{hashlib.sha256(layer.getvalue()).hexdigest()}"
        config = {
            "os": "linux", "architecture": "s390x", "config": {},
            "rootfs": {"type": "layers", "diff_ids": [digest]}}
        manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, content in {
                "layer.tar": layer.getvalue(), "config.json": json.dumps(config).encode(),
                "manifest.json": json.dumps(manifest).encode(),
            }.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
        self.request("POST", "/images/load", archive.getvalue())
        return name

    def end(self, name="dockerd", number=signal.SIGTERM):
        daemon = self.daemon(name)
        daemon.signal(number)
        wait_for_exit(daemon)

    def freeze(self, name="dockerd"):
        daemon = self.daemon(name)
        daemon.signal(signal.SIGSTOP)
        wait_until(lambda: daemon.status("State") == "T", f"{name} to freeze")

    def thaw(self):
        for daemon in self.daemons():
            daemon.signal(signal.SIGCONT)

    def close(self):
        self._script("stop")

    def request(self, verb, route, body=None, **query):
        """The text of a successful answer. A dict is sent as JSON."""
        body = json.dumps(body) if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(PATIENCE_SECONDS)
            connection.sock.connect(f"{self.folder}/docker.sock")
            connection.request(
                verb, f"{route}?{urlencode(query)}", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            text = response.read().decode()
        if response.status >= 300:
            raise AssertionError(f"the engine answered {route} with {response.status}: {text}")
        return text

    def get(self, route, **query):
        return json.loads(self.request("GET", route, **query))

    def containers(self):
        """Their names, whether they run or not."""
        return sorted(entry["Names"][0][1:] for entry in self.get("/containers/json", all=1))

    def images(self):
        return {name for entry in self.get("/images/json") for name in entry["RepoTags"] or []}

    def count_events(self, action):
        """Such as "pull" or "create", since the engine's start."""
        filters = json.dumps({"event": [action], "type": ["container", "image"]})
        return len(self.request(
            "GET", "/events", since=1, until=f"{time.time():.9f}", filters=filters).splitlines())

    def inspect(self, alloc):
        filters = json.dumps({"label": [f"drover.alloc_id={alloc['ID']}"]})
        # A helper with the same label outlives the task's start by a moment.
        (entry,) = (
            each for each in self.get("/containers/json", filters=filters)
            if "drover-join" not in each["Command"])
        return self.get(f"/containers/{entry['Id']}/json")

    def process(self, alloc):
        return processes.find(self.inspect(alloc)["State"]["Pid"])

    def shell(self, alloc, script):
        """Runs a script in the container, behind the agent's back, and returns all its output."""
        body = {"Cmd": ["sh", "-c", script], "Tty": True, "AttachStdout": True}
        made = self.request("POST", f"/containers/{self.inspect(alloc)['Id']}/exec", body)
        text = self.request("POST", f"/exec/{json.loads(made)['Id']}/start", {"Tty": True})
        return text.replace("\r\n", "\n").strip()

    def run(self, name, labels=None, image=IMAGE, start=True):
        """Makes a container behind the agent's back."""
        body = {"Image": image, "Cmd": ["sleep", "600"], "Labels": labels, "NetworkDisabled": True}
        self.request("POST", "/containers/create", body, name=name)
        if start:
            self.request("POST", f"/containers/{name}/start")


def running(script):
    """The lines of a task's config that run this script."""
    return f'command = "sh"\nargs = ["-c", {json.dumps(script)}]\n'


IDLE = running("trap 'exit 0' TERM; sleep 600 & wait")


def docker_file(
        config="", *, command=IDLE, image=IMAGE, name="app", kind="service", group="", task="",
        resources="cpu = 10\nmemory = 64", restart="attempts = 0"):
    """The HCL of a job with the given text at each level. It is never rescheduled, and has no
    deployment for `job run` to wait for."""
    reschedule = "" if kind == "system" else "reschedule {\nattempts = 0\nunlimited = false\n}"
    update = "update { max_parallel = 0 }" if kind in ("service", "system") else ""
    return f"""
job "{name}" {{
  type = "{kind}"
  {update}
  group "group" {{
    {reschedule}
    restart {{
      mode = "fail"
      {restart}
    }}
    {group}
    task "main" {{
      driver = "docker"
      {task}
      resources {{
        {resources}
      }}
      config {{
        image = "{image}"
        {command}
        {config}
      }}
    }}
  }}
}}
"""


@needs_root
class DockerCase(Case):
    """Has an engine. The test fails if a container of Drover's outlives the jobs."""

    engine_flags = ()

    def setUp(self):
        isolate()
        super().setUp()
        for name in [name for name in self.sandbox.env if name.startswith("DOCKER_")]:
            del self.sandbox.env[name]
        self.sandbox.env["HOME"] = str(self.sandbox.shared_folder("home"))
        self.engine = Engine(self.sandbox)
        self.addCleanup(self.engine.close)
        self.addCleanup(self._end_containers)
        self.engine.start(*self.engine_flags)

    def _end_containers(self):
        def left():
            return [name for name in self.engine.containers() if name.startswith("drover-")]

        self.engine.thaw()
        if not self.engine.daemon():
            self.engine.start(*self.engine_flags)
        for daemon in self._daemons:
            if daemon.running() and daemon.is_server:
                daemon.end_all_work()
        wait_until(lambda: not left(), lambda: f"no-leftovers: the removal of {left()}")

    def start_agent(self, plugin="", client="", endpoint=None, **options):
        """`plugin` is text for the plugin's config. An empty `endpoint` leaves that setting out."""
        endpoint = self.engine.endpoint if endpoint is None else endpoint
        plugin += f'\nendpoint = "{endpoint}"' if endpoint else ""
        super().start_agent(client=f'network_interface = "lo"\n{client}', **options, extra=f"""
            client {{ options = {{ "driver.allowlist" = "docker,raw_exec" }} }}
            plugin "docker" {{
              config {{
                {plugin}
              }}
            }}""")
        self.wait_for_health(self.engine.daemon() is not None)

    def wait_for_health(self, healthy):
        def driver():
            return self.api.node()["Drivers"]["docker"]

        wait_until(lambda: driver()["Healthy"] == healthy, lambda: f"a change in {driver()}")

    def submit(self, config="", **options):
        self.drover("job", "run", "-detach", "-", stdin=docker_file(config, **options))

    def launch(self, config="", status="running", name="app", **options):
        """Submits a job of one allocation, and returns that once it has the status."""
        self.submit(config, name=name, **options)
        return self.api.wait_for_alloc(status, name)

    def output(self, script, config="", **options):
        """What the script prints as a batch job, which must succeed."""
        alloc = self.launch(config, "complete", kind="batch", command=running(script), **options)
        return self.api.logs(alloc).strip()

    def assert_fails(self, config, *facts, **options):
        """`job run` exits with 1, and gives the cause."""
        text = self.drover("job", "run", "-", stdin=docker_file(config, **options), code=1).text
        for fact in facts:
            self.assertIn(fact, text)
