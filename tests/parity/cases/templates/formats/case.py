"""JSON, YAML and TOML in templates."""

from ..sheets import observe_sheet


def run(case):
    observe_sheet(case)
