"""Runs the one test named on the command line.

It prints a JSON list: the verdict, its explanation, and the optional programs that were asked for.
"""

import json
import signal
import sys
import unittest

from . import programs

TIME_LIMIT_SECONDS = 150


def abort(number, _frame):
    # Unlike KeyboardInterrupt, an ordinary exception lets unittest run the test's clean-ups.
    raise RuntimeError(f"ended by {signal.Signals(number).name}")


def main():
    for number in (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, abort)
    signal.alarm(TIME_LIMIT_SECONDS)
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(sys.argv[1]).run(result)
    if problems := result.failures + result.errors:
        report = "failed", "\n".join(f"{test.id()}\n{trace}" for test, trace in problems)
    elif result.skipped:
        report = "skipped", result.skipped[0][1]
    else:
        report = "passed", ""
    print(json.dumps([*report, sorted(programs.asked_for)]))


if __name__ == "__main__":
    main()
