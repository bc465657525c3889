"""The functions that dump a value."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
