"""HCL's functions of numbers and networks."""

from ..expressions import observe_expressions


def run(case):
    observe_expressions(case)
