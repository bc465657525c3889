"""Sprig's functions of lists, maps, defaults and types."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
