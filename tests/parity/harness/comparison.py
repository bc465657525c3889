"""Judges Drover's observations by Nomad's and by the case's pins."""

import difflib
import json
import re

from .products import CHECKOUT

ABSENT = "<absent>"
DIFFERENCES_PAGE = CHECKOUT / "docs/from-nomad.md"
MOST_LINES = 24


def documented_rows():
    """The first cell of each row from "Differs" on, without its links' targets."""
    section = DIFFERENCES_PAGE.read_text().partition("\n## Differs\n")[2]
    cells = re.findall(r"^\| (.*?) \|", section, re.M)
    return {re.sub(r"\[(.*?)\]\(.*?\)", r"\1", cell) for cell in cells}


def load_pins(entry):
    return json.loads(entry.pins.read_bytes()) if entry.pins.exists() else {}


def _same(one, other):
    """Unlike ==, tells 1 from true."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _differences(nomad, drover, pins, path=()):
    """Yields a path and both values. It descends through objects, but not below a pin."""
    name = " > ".join(path)
    if _same(nomad, drover):
        return
    if isinstance(nomad, dict) and isinstance(drover, dict) and name not in pins:
        for key in sorted(nomad.keys() | drover.keys()):
            yield from _differences(
                nomad.get(key, ABSENT), drover.get(key, ABSENT), pins, (*path, key))
    else:
        yield name, nomad, drover


def _lines(value):
    items = value.splitlines(keepends=True) if isinstance(value, str) else value
    return [json.dumps(item, sort_keys=True, ensure_ascii=False) for item in items]


def _show(title, **sides):
    """Two values side by side if they are short, and otherwise their diff."""
    texts = dict(zip(sides, _lines(list(sides.values()))))
    first, second = sides.values()
    if max(map(len, texts.values())) > 90 and {type(first), type(second)} in ({str}, {list}):
        lines = list(difflib.unified_diff(_lines(first), _lines(second), *sides, n=1, lineterm=""))
    else:
        lines = [f"{side + ':':8}{text}" for side, text in texts.items()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more lines"]
    return "\n".join([title, *(f"  {line[:400]}" for line in lines)])


def problems(nomad, drover, pins):
    """A text for each thing that is wrong."""
    found = {name: sides for name, *sides in _differences(nomad, drover, pins)}
    for name, (theirs, ours) in found.items():
        if name not in pins:
            yield _show(name, nomad=theirs, drover=ours)
            continue
        for side, value in ("nomad", theirs), ("drover", ours):
            if not _same(value, pins[name][side]):
                yield _show(f"{name} is not as pinned", pinned=pins[name][side], **{side: value})
    rows = documented_rows()
    for name, pin in pins.items():
        if name not in found:
            yield f"{name} is pinned, but does not differ"
        if pin["row"] not in rows:
            yield f"{name} is pinned to a row that {DIFFERENCES_PAGE.name} lacks: {pin['row']}"
