"""Times a cheap request, as scaling.stalls does, but also in the CPU time of the server's thread.

One process serves many cases, and can tell of a wait that is not over yet. As a program it takes a
port and a pid. For each line of input, it prints the worst that it has seen since the last.
"""

import select
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from api import LOOPBACK
from processes import peak_memory_mib
from scaling.bulk import Request

PAUSE_SECONDS = 0.01
HEALTH = Request("GET", "/v1/agent/health")


class Worst(NamedTuple):
    stall_ms: float = 0
    cpu_ms: float = 0
    memory_mib: float = 0


class Probe:
    def __init__(self, port: int, pid: int) -> None:
        self._pid = pid
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(port), str(pid)],
            cwd=Path(__file__).parent.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of Ctrl-C's reach
        )

    def reset(self) -> None:
        Path(f"/proc/{self._pid}/clear_refs").write_text("5")  # the kernel forgets the peak RSS
        self.take()

    def take(self) -> Worst:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(b"\n")
        if not (figures := self._process.stdout.readline().split()):
            raise ChildProcessError("the probe has exited")
        return Worst(*map(float, figures))


def thread_cpu_ms(pid: int) -> float:
    """Of the main thread, which runs the loop."""
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e6


class Watch:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._worst = Worst()

    def note(self, *seen: float) -> None:
        self._worst = Worst(*map(max, self._worst, seen))

    def time_answer(self, connection: socket.socket) -> bool:
        """False once the server is gone. It looks often, since a dead server cannot be asked."""
        cpu_before, asked = thread_cpu_ms(self._pid), monotonic()
        connection.sendall(HEALTH.encode())
        while True:
            ready = select.select([connection, sys.stdin], [], [], PAUSE_SECONDS)[0]
            self.note((monotonic() - asked) * 1000, thread_cpu_ms(self._pid) - cpu_before,
                      peak_memory_mib(self._pid))
            if connection in ready:
                return bool(connection.recv(65536))
            self.tell_if_asked(0)

    def tell_if_asked(self, seconds: float | None) -> None:
        if not select.select([sys.stdin], [], [], seconds)[0]:
            return
        if not sys.stdin.readline():
            sys.exit()
        print(*self._worst, flush=True)
        self._worst = Worst()


def main(port: int, pid: int) -> None:
    watch = Watch(pid)
    with suppress(OSError, IndexError), socket.create_connection((LOOPBACK, port)) as connection:
        while watch.time_answer(connection):
            watch.tell_if_asked(PAUSE_SECONDS)
    while True:
        watch.tell_if_asked(None)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
