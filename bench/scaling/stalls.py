"""Times a cheap request, from a process that nothing else blocks, to see the server's loop stall.

As a program it takes a port, and prints its longest wait once its standard input ends.
"""

import select
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic

from api import Api, BenchmarkError

PAUSE_SECONDS = 0.02
LONGEST_WAIT_SECONDS = 60


class StallProbe:
    def __init__(self, port: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(port)],
            cwd=Path(__file__).parent.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # out of Ctrl-C's reach
        )
        assert self.process.stdout
        self.process.stdout.readline()

    def finish(self) -> float:
        """The longest wait, in seconds."""
        return float(self.process.communicate()[0])


def main(port: int) -> None:
    api = Api(port, timeout=LONGEST_WAIT_SECONDS)
    longest = 0.0
    print("ready", flush=True)
    while True:
        asked = monotonic()
        with suppress(BenchmarkError, OSError):  # a refusal, too, shows that the loop turns
            api.request("GET", "/v1/agent/health")
        longest = max(longest, monotonic() - asked)
        if select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
            break
    print(longest)


if __name__ == "__main__":
    main(int(sys.argv[1]))
