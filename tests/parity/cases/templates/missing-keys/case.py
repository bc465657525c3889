"""What error_on_missing_key changes."""

from ..sheets import ITEMS, observe_sheet


def run(case):
    observe_sheet(case, ITEMS, ErrMissingKey=True)
