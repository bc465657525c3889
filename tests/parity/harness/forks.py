"""Calls functions at once, each in a process of its own.

Threads would not do: namespaces and the reaping of children belong to a whole process.
"""

import os
import signal
import sys
import traceback
from multiprocessing import Pipe, connection

from e2e.harness import processes


def _start(function, item):
    reader, writer = Pipe(duplex=False)
    sys.stdout.flush()
    if pid := os.fork():
        writer.close()
        return reader, processes.find(pid)
    try:
        os.setpgid(0, 0)  # An interrupt then arrives once, from the parent, and spares a clean-up.
        writer.send(function(item))
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0)


def _receive(reader):
    with reader:
        try:
            return reader.recv()
        except EOFError:
            return None


def each(function, items, limit):
    """Returns pairs of an item and its result, which is None if the process died."""
    waiting, running, results = list(items), {}, []
    try:
        while waiting or running:
            while waiting and len(running) < limit:
                item = waiting.pop(0)
                reader, process = _start(function, item)
                running[reader] = item, process
            for reader in connection.wait(list(running), timeout=0.1):
                results.append((running.pop(reader)[0], _receive(reader)))
            processes.reap()
    finally:
        for _, process in running.values():
            if process:
                process.signal(signal.SIGTERM)
        for reader in running:
            _receive(reader)
    return results
