"""HCL's functions of encodings and digests."""

from ..expressions import observe_expressions


def run(case):
    observe_expressions(case)
