"""Sprig's functions of digests, ciphers and certificates."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
