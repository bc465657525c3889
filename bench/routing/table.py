"""Reads the product's route tables from its source, so that a new route cannot be overlooked."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
METHODS = {"kRead": "GET", "kAct": "GET", "kQuestion": "PUT", "kWrite": "PUT", "kDelete": "DELETE"}
ENTRY = re.compile(r'\{\s*(?:Verb::)?(k[A-Z]\w*),\s*"(/[^"]*)",')


def read_routes() -> set[str]:
    """Each is as in "GET /v1/job/*"."""
    return {f"{METHODS.get(verb, verb)} {pattern}"
            for file in SOURCE.glob("**/api/**/*.cpp")
            for verb, pattern in ENTRY.findall(file.read_text())}


def mismatches(routes: set[str], with_cases: set[str]) -> list[str]:
    """A case with no route may also mean that the tables are now written in another way."""
    return ([f"there is no case for {route}" for route in sorted(routes - with_cases)]
            + [f"no table has the route {route}" for route in sorted(with_cases - routes)])
