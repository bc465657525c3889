"""Scenarios for checks, and for the templates that follow them."""

import json
import selectors
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue
from statistics import median
from time import monotonic, sleep

from agent import DATACENTER, fresh_agent
from api import LOOPBACK, BenchmarkError, job, wait_until
from scenarios import SETTLE_SECONDS, SLEEP, Figure, Scenario, Stopwatch, wait_for_tasks

SECOND = 10**9
ANSWERS = {
    True: b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
    False: b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
}
TEMPLATE = 'ports:{{ range service "checked" }} {{ .Port }}{{ end }}'


class CheckedServer:
    """Answers checks from a thread of this program, so that its CPU is never the agent's."""

    def __init__(self, ports: int) -> None:
        self.answers = 0
        self._healthy = self._last_answer = True
        self._changes: SimpleQueue[float] = SimpleQueue()
        self._closing = False
        self._selector = selectors.DefaultSelector()
        listeners = [socket.create_server((LOOPBACK, 0), backlog=1024) for _ in range(ports)]
        self.ports: list[int] = [listener.getsockname()[1] for listener in listeners]
        for listener in listeners:
            self._selector.register(listener, selectors.EVENT_READ, (listener, self._accept))
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        for key in self._selector.get_map().values():
            key.data[0].close()
        self._selector.close()

    def turn(self, healthy: bool) -> float:
        """Waits for the next check, and returns the time just before it got the new answer."""
        self._healthy = healthy
        try:
            return self._changes.get(timeout=10)
        except Empty:
            raise TimeoutError("no check in 10 s") from None

    def _serve(self) -> None:
        while not self._closing:
            for key, _ in self._selector.select(0.1):
                ready, handle = key.data
                with suppress(ConnectionError):
                    handle(ready)

    def _accept(self, listener: socket.socket) -> None:
        connection, _ = listener.accept()
        self._selector.register(connection, selectors.EVENT_READ, (connection, self._answer))

    def _answer(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        with connection:
            if connection.recv(4096):
                healthy, now = self._healthy, monotonic()
                connection.sendall(ANSWERS[healthy])
                self.answers += 1
                if healthy != self._last_answer:
                    self._last_answer = healthy
                    self._changes.put(now)


def checked_job(job_id: str, port: int, checks: int) -> bytes:
    """Its task only sleeps: its port, where each check goes once a second, is a CheckedServer's."""
    body = json.loads(job(job_id, SLEEP, [DATACENTER]))
    (group,) = body["Job"]["TaskGroups"]
    check = {"Type": "http", "Interval": SECOND, "Timeout": 5 * SECOND}
    group["Networks"] = [{"ReservedPorts": [{"Label": "http", "Value": port}]}]
    group["Services"] = [{
        "Name": job_id,
        "Provider": "nomad",
        "PortLabel": "http",
        "Checks": [check | {"Name": f"check-{n}", "Path": f"/{n}"} for n in range(checks)],
    }]
    return json.dumps(body).encode()


def consumer_job(datacenter: str) -> bytes:
    body = json.loads(job("consumer", SLEEP, [datacenter]))
    body["Job"]["TaskGroups"][0]["Tasks"][0]["Templates"] = [
        {"EmbeddedTmpl": TEMPLATE, "DestPath": "local/ports", "ChangeMode": "noop", "Splay": 0}
    ]
    return json.dumps(body).encode()


def check_load(binary: str, tasks: int = 50, each: int = 20, seconds: int = 20) -> Iterator[Figure]:
    """Each agent runs its own checks, so the two do the same work. Helpers run none of them.

    An agent that falls behind makes fewer checks, so read its CPU beside the server's count.
    """
    def passing() -> int:
        allocations = agent.api.get("/v1/allocations")
        results = (agent.api.get(f"/v1/client/allocation/{a['ID']}/checks") for a in allocations)
        return sum(check["Status"] == "success" for found in results for check in found.values())

    wanted = tasks * each
    with closing(CheckedServer(tasks)) as server, fresh_agent(binary) as agent:
        agent.wait_for_node()
        for number, port in enumerate(server.ports):
            agent.api.register(checked_job(f"checked-{number}", port, each))
            sleep(1 / tasks)  # real tasks do not all start at one instant
        wait_for_tasks(agent, "Running", tasks)
        wait_until(lambda: passing() == wanted, f"{wanted} passing checks")
        sleep(SETTLE_SECONDS)
        (process,) = (p for p in agent.tree() if p.pid == agent.process.pid)
        with Stopwatch(agent) as run:
            answers, cpu = server.answers, process.cpu_seconds()
            sleep(seconds)
            answers, cpu = server.answers - answers, process.cpu_seconds() - cpu
    if not answers:
        raise BenchmarkError("the checks stopped")
    yield Figure(f"checks that came, of {wanted}", answers / run.wall, "/s")
    yield Figure("CPU of the agent", cpu / run.wall * 100, "% core")
    yield Figure("CPU of the agent per check", cpu / answers * 1e6, "µs")
    yield Figure("CPU with its helpers", run.cpu / run.wall * 100, "% core")


def health_to_template(binary: str, flips: int = 20) -> Iterator[Figure]:
    """From the first changed answer to a check until a file has changed on another node.

    That leaves out the wait for the check to fall due. The file is read every millisecond.
    """
    def is_rendered(healthy: bool) -> bool:
        wanted = f"ports: {server.ports[0]}" if healthy else "ports:"
        return file.exists() and file.read_text() == wanted

    waits: dict[bool, list[float]] = {False: [], True: []}
    with closing(CheckedServer(1)) as server, fresh_agent(binary) as agent:
        agent.wait_for_node()
        data = agent.start_second_node("second")
        agent.api.register(checked_job("checked", server.ports[0], 1))
        agent.api.register(consumer_job("second"))
        wait_for_tasks(agent, "Running", 2)
        (consumer,) = agent.api.get("/v1/job/consumer/allocations")
        file = data / "alloc" / consumer["ID"] / "task/local/ports"
        wait_until(partial(is_rendered, True), "first rendering")
        for healthy in (False, True) * flips:
            answered = server.turn(healthy)
            wait_until(partial(is_rendered, healthy), "change of the template", timeout=10)
            waits[healthy].append(monotonic() - answered)
    for name, healthy in (("failing to withdrawn", False), ("passing to listed", True)):
        yield Figure(f"{name}, median", median(waits[healthy]) * 1000, "ms")
        yield Figure(f"{name}, worst of {flips}", max(waits[healthy]) * 1000, "ms")


CHECKS: dict[str, Scenario] = {"checks": check_load}
# Nomad's catalog lists an instance whatever its checks say, so its templates would never change.
HEALTH: dict[str, Scenario] = {"health-to-template": health_to_template}
