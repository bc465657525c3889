"""What nomadVar gives, and how its items behave."""

from ..sheets import ITEMS, observe_sheet


def run(case):
    observe_sheet(case, ITEMS)
