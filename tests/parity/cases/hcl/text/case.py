"""HCL's functions of text and times."""

from ..expressions import observe_expressions


def run(case):
    observe_expressions(case)
