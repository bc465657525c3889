"""Sprig's functions of numbers, times and versions."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
