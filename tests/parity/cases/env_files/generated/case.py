"""Env files that are made from a seed."""

import random

from ..loading import Loader

PLAIN = ["a", "Z9", " ", "  ", "=", ":", "/", "@", "$", "${A}", "%", ",", "é.", "世.", "{", ";"]
UNQUOTED = [*PLAIN, "\\", "\\n"]
SINGLE = [*UNQUOTED, '"', "#"]
DOUBLE = [*PLAIN, "'", "#", r"\"", r"\\", r"\/", r"\n", r"\t", r"\u00e9", r"\ud83d\ude00"]
SEGMENTS = [("", UNQUOTED), ("'", SINGLE), ('"', DOUBLE)]
ENDINGS = ["", "", "", " ", "\t", "\r", "#", " # note", "# it's \"odd"]
TROUBLE = ['"', "'", "\\", "\t", "\r", "\n", "#", "-", " ", "=", "\\u"]


def segment(chance):
    quote, pieces = chance.choice(SEGMENTS)
    return quote + "".join(chance.choices(pieces, k=chance.randrange(4))) + quote


def assignment(chance, number):
    """A name, and a line that sets it."""
    name = chance.choice(["V", "v_", "_", "a.b", "a/b"]) + str(number)
    start = chance.choice(["", "", " ", "\t", "export ", " export "])
    equals = chance.choice(["=", "=", " = ", "=\t", "\t="])
    value = "".join(segment(chance) for _ in range(chance.randrange(5)))
    return name, start + name + equals + value + chance.choice(ENDINGS)


def spoiled(chance, number):
    """A line with one more character. Some of these still load."""
    _, line = assignment(chance, number)
    place = chance.randrange(len(line) + 1)
    return line[:place] + chance.choice(TROUBLE) + line[place:]


def run(case):
    chance, loader = random.Random(1), Loader(case)
    pairs = [assignment(chance, number) for number in range(320)]
    case.observe("lines", loader.together({line: name for name, line in pairs}), raw=True)
    case.observe("spoiled", loader.apart([spoiled(chance, n) for n in range(40)]), raw=True)
