"""The functions of consul-template for text, numbers, time and the node."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
