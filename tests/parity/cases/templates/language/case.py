"""The syntax of Go's templates, and its own functions."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
