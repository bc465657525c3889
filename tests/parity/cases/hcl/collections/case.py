"""HCL's functions of lists, maps and types."""

from ..expressions import observe_expressions


def run(case):
    observe_expressions(case)
