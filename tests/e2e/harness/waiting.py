"""Waiting for conditions."""

import time

from . import processes

PATIENCE_SECONDS = 30


def wait_until(condition, what, timeout=PATIENCE_SECONDS):
    """Returns the first true result of `condition`. `what` may be a function, called on failure."""
    start = time.monotonic()
    while True:
        processes.reap()
        if result := condition():
            return result
        waited = time.monotonic() - start
        if waited > timeout:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(min(0.1, 0.01 + waited / 20))


def outlast(seconds):
    """Only for keeping up an outage whose length is what the test is about."""
    time.sleep(seconds)


def wait_for_exit(*awaited, timeout=PATIENCE_SECONDS):
    """Returns the time at which the last of the processes was seen to be gone."""
    wait_until(lambda: not any(p.alive() for p in awaited), f"the exit of {awaited}", timeout)
    processes.reap()
    return time.time()
