"""What an env file overrides, and what sees its values."""

from parity.harness import environment

NAMES = (
    "SHADOWED", "ONLY_FILE", "TWICE", "LITERAL", "REFERS", "SEEN_BY_TEMPLATE", "PATH",
    "NOMAD_TASK_NAME", "NOMAD_META_shadowed", "NOMAD_META_SHADOWED", "NOMAD_META_refers",
    "NOMAD_a/b", "NOMAD_a_b")


def run(case):
    alloc = case.finish()
    found = environment(case.read(alloc, "main/local/env"))
    case.observe("environment", {name: found.get(name) for name in NAMES})
    case.observe("argument", case.read(alloc, "main/local/argument"))
