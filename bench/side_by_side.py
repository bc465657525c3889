"""Runs scenarios on one or two binaries, and prints their figures side by side."""

import argparse
import json
import shutil
import sys
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from time import monotonic

import processes
from api import FAILURES
from scenarios import Figure, Scenario, number


@dataclass
class Result:
    scenario: str
    binary: str
    figures: list[Figure] = field(default_factory=list)
    error: str | None = None


def _run(name: str, scenario: Scenario, binary: str) -> Result:
    print(f"{name}: {binary}", file=sys.stderr)
    result = Result(name, binary)
    start, foreign_start = monotonic(), processes.foreign_cpu_seconds()
    try:
        for figure in scenario(binary):
            result.figures.append(figure)
    except FAILURES as error:
        result.error = f"{type(error).__name__}: {error}"
        print(f"{name}: FAILED: {result.error}", file=sys.stderr)
    elapsed = monotonic() - start
    foreign = max(0.0, processes.foreign_cpu_seconds() - foreign_start)
    result.figures.append(Figure("(scenario run time)", elapsed, "s"))
    result.figures.append(Figure("(CPU of other programs)", foreign / elapsed * 100, "% core"))
    return result


def _print_table(binaries: list[str], rounds: list[list[Result]]) -> None:
    header = ["scenario", "figure", "unit", "A", "load"]
    rows = [header + ["B", "load", "B/A"] if len(binaries) == 2 else header]
    for results in rounds:
        columns = [{f.name: f for f in result.figures} for result in results]
        for known in max((result.figures for result in results), key=len):
            row = [results[0].scenario, known.name, known.unit]
            figures = [column.get(known.name) for column in columns]
            for figure in figures:
                row += [number(figure.value), f"{figure.load:.1f}"] if figure else ["failed", ""]
            if len(figures) == 2:
                a, b = figures
                row.append(number(b.value / a.value) if a and b and a.value else "-")
            rows.append(row)
    for label, binary in zip("AB", binaries):
        print(f"{label} = {binary}")
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(f"{cell:{'<' if i < 3 else '>'}{widths[i]}}" for i, cell in enumerate(row)))


def new_parser(description: str, scenarios: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", action="append", required=True, help="once for A, again for B")
    names = ", ".join(scenarios)
    parser.add_argument("--only", metavar="NAME,...", default="", help=f"prefixes of: {names}")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return parser


def choose(parser: argparse.ArgumentParser, scenarios: Collection[str]) -> list[str]:
    """The names that the command line asks for. Exits if it has a mistake."""
    options = parser.parse_args()
    prefixes = tuple(options.only.split(","))
    if len(options.binary) > 2:
        parser.error("at most two binaries")
    for binary in options.binary:
        if not shutil.which(binary):
            parser.error(f"not an executable: {binary}")
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in scenarios):
            parser.error(f"no such scenario: {prefix}")
    return [name for name in scenarios if name.startswith(prefixes)]


def measure(scenarios: dict[str, Scenario], options: argparse.Namespace) -> int:
    """Returns the exit code."""
    processes.unwind_on_signals()
    processes.adopt_orphans()
    rounds = [[_run(*named, binary) for binary in options.binary] for named in scenarios.items()]
    results = [result for results in rounds for result in results]
    if options.json:
        print(json.dumps([asdict(result) for result in results], indent=2))
    else:
        _print_table(options.binary, rounds)
    return int(any(result.error for result in results))
