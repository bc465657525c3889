"""Scenarios for the exec and docker drivers."""

import json
import os
import random
import select
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import BinaryIO

from agent import DATACENTER, Agent, fresh_agent
from api import BenchmarkError, Json, job
from scenarios import SETTLE_SECONDS, Figure, Scenario, latencies, wait_for_tasks

IMAGE = "localhost/busybox:test"
COMMAND = ("/bin/sh", "-c", "trap exit INT TERM; echo > /signals/started; sleep 3600 & wait")
VOLUME = 'client {{\n host_volume "signals" {{\n path = "{}"\n }}\n}}\n'
DOCKER = """
client {{
  options = {{ "driver.allowlist" = "docker" }}
}}
plugin "docker" {{
  config {{
    endpoint = "{}"
  }}
}}
"""


def engine_address() -> str:
    address = os.environ.get("DROVER_BENCH_ENGINE", "")
    if not address.startswith("unix://"):
        raise BenchmarkError("set DROVER_BENCH_ENGINE to what scripts/start-docker prints")
    return address


def ask_engine(method: str, path: str, body: Json = None) -> Json:
    with closing(HTTPConnection("docker")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(engine_address().removeprefix("unix://"))
        connection.request(
            method, path, body and json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        text = response.read()
    if response.status >= 400:
        raise BenchmarkError(f"the engine refused {path}: {text!r}")
    return json.loads(text or b"null")


def driver_job(job_id: str, driver: str, count: int = 1) -> bytes:
    body = json.loads(job(job_id, COMMAND, [DATACENTER], count=count))
    (group,) = body["Job"]["TaskGroups"]
    (task,) = group["Tasks"]
    group["Volumes"] = {"signals": {"Name": "signals", "Type": "host", "Source": "signals"}}
    task["VolumeMounts"] = [{"Volume": "signals", "Destination": "/signals"}]
    task["Driver"] = driver
    task["Resources"]["MemoryMB"] = 64
    if driver == "docker":
        task["Config"]["image"] = IMAGE
    return json.dumps(body).encode()


@contextmanager
def agent_with_signal(binary: str, driver: str) -> Iterator[tuple[Agent, BinaryIO]]:
    """Each task writes one byte to the FIFO as its first instruction."""
    with TemporaryDirectory() as folder:
        fifo = Path(folder, "started")
        os.mkfifo(fifo)
        fifo.chmod(0o666)
        fifo.parent.chmod(0o755)
        extra = VOLUME.format(folder)
        if driver == "docker":
            extra += DOCKER.format(engine_address())
        with fifo.open("r+b", buffering=0) as started, fresh_agent(binary, extra=extra) as agent:
            agent.wait_for_node()
            yield agent, started


def time_start(started: BinaryIO, action: Callable[[], object]) -> float:
    begin = monotonic()
    action()
    if not select.select([started], [], [], 120)[0]:
        raise TimeoutError("the task did not start in 120 s")
    elapsed = monotonic() - begin
    started.read(1)
    return elapsed


def time_job(agent: Agent, started: BinaryIO, job_id: str, driver: str) -> float:
    def watch_for(status: str) -> None:
        agent.api.watch(
            f"/v1/job/{job_id}/allocations", lambda a: any(x["ClientStatus"] == status for x in a))

    body = driver_job(job_id, driver)
    elapsed = time_start(started, lambda: agent.api.register(body))
    watch_for("running")
    agent.api.stop(job_id)
    watch_for("complete")
    return elapsed


def time_bare_container(started: BinaryIO) -> float:
    spec = {
        "Image": IMAGE, "Cmd": COMMAND,
        "HostConfig": {"Binds": [f"{Path(started.name).parent}:/signals"]}}

    def create_and_start() -> None:
        ask_engine("POST", "/containers/create?name=drover-bench-bare", spec)
        ask_engine("POST", "/containers/drover-bench-bare/start")

    elapsed = time_start(started, create_and_start)
    ask_engine("DELETE", "/containers/drover-bench-bare?force=1")
    return elapsed


def exec_launch(binary: str, runs: int = 10) -> Iterator[Figure]:
    pauses = random.Random(0)
    starts = []
    with agent_with_signal(binary, "exec") as (agent, started):
        for run in range(runs):
            sleep(pauses.uniform(0.2, 0.6))
            starts.append(time_job(agent, started, f"exec-{run}", "exec"))
    yield from latencies("POST to first instruction", starts)


def docker_launch(binary: str, runs: int = 20) -> Iterator[Figure]:
    """Takes turns with the engine alone, so that both meet the same weather."""
    pauses = random.Random(0)
    starts, bare = [], []
    with agent_with_signal(binary, "docker") as (agent, started):
        for run in range(runs):
            sleep(pauses.uniform(0.4, 0.8))
            bare.append(time_bare_container(started))
            sleep(pauses.uniform(0.4, 0.8))
            starts.append(time_job(agent, started, f"docker-{run}", "docker"))
    yield Figure("the engine alone, median", median(bare) * 1000, "ms")
    yield from latencies("POST to first instruction", starts)
    yield Figure("added to the engine's, median", (median(starts) - median(bare)) * 1000, "ms")


def docker_density(binary: str, tasks: int = 30) -> Iterator[Figure]:
    """The engine and its containers are not the agent's descendants, so they do not count."""
    with agent_with_signal(binary, "docker") as (agent, _):
        sleep(SETTLE_SECONDS)
        empty = agent.pss_mib()
        agent.api.register(driver_job("density", "docker", tasks))
        wait_for_tasks(agent, "Running", tasks)
        sleep(SETTLE_SECONDS)
        yield Figure("PSS per container", (agent.pss_mib() - empty) / tasks, "MiB")
        agent.api.stop("density")
        wait_for_tasks(agent, "Complete", tasks)


DRIVERS: dict[str, Scenario] = {
    "exec-launch": exec_launch,
    "docker-launch": docker_launch,
    "docker-density": docker_density,
}
