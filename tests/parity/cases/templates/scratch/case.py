"""The scratch pad, and the functions that merge and nest maps."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
