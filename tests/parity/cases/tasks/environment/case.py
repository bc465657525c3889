"""A task's whole environment."""

from parity.harness import environment


def run(case):
    alloc = case.finish()
    case.observe("environment", environment(case.read(alloc, "main/local/env")))
