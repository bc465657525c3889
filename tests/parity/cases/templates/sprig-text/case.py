"""Sprig's functions of text, patterns, paths and URLs."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
