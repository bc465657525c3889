"""Texts with references that are made from a seed."""

import random

from ..filling import Filler

KNOWN = [
    "${node.datacenter}", "${attr.kernel.name}", "${node.class}", "${NOMAD_GROUP_NAME}",
    "${NOMAD_ALLOC_INDEX}", "${NOMAD_META_key}", "${WORD}", "${BLANK}", "${DOLLAR}", "${p.q}"]
TEXT = ["a", "-", " ", "/", "é", '"', "'", "\\", "}", "$a", "%a", "WORD"]
ESCAPES = ["$${WORD}", "$${absent}", "%%{a}"]
UNKNOWN = ["${absent}", "${meta.absent}", "${WORD:-a}"]
BROKEN = ["$", "{", "${", "%{"]


def texts(chance, pieces, count):
    made = ("".join(chance.choices(pieces, k=chance.randint(2, 6))) for _ in range(count))
    return list(dict.fromkeys(made))


def run(case):
    chance, filler = random.Random(1), Filler(case)
    anything = KNOWN + TEXT + ESCAPES + UNKNOWN + BROKEN
    case.observe("env", filler.env(texts(chance, anything, 100)))
    case.observe("meta", filler.meta(texts(chance, anything, 60)))
    case.observe("tags", filler.tags(texts(chance, anything, 50)))
    case.observe("arguments", filler.arguments(
        texts(chance, KNOWN + TEXT + ESCAPES, 120), texts(chance, KNOWN + UNKNOWN, 8)))
