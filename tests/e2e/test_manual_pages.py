"""The manual's pages lead to one another, and list the API's routes."""

import re
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [*(ROOT / f"{name}.md" for name in ("README", "CHANGELOG", "CONTRIBUTING")),
         *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)


def blocks(page, *languages):
    found = FENCED.findall(page.read_text())
    return [textwrap.dedent(text) for language, text in found if language in languages]


def prose(page):
    return FENCED.sub("", page.read_text())


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def links(page):
    """Each relative link, as a file and an anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def documented_routes():
    """As the source writes them, with * for a name."""
    section = prose(DOCS / "api.md").split("\n## Routes\n")[1].split("\n## ")[0]
    table = "".join(re.findall(r"^\|.*", section, re.M))
    stem = ""
    for bold, route in re.findall(r"(\*\*)?`([^`]+)`", table):
        stem = route if bold else stem
        yield re.sub(r"[A-Z]+", "*", stem + route if route.startswith("/") else route)


class Pages(unittest.TestCase):
    maxDiff = None

    def test_links_and_anchors_resolve(self):
        broken = [
            f"{page.name}: {target}#{anchor}" for page in PAGES for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))]
        self.assertEqual(broken, [])

    def test_contents_list_every_page(self):
        listed = {target for target, _ in links(DOCS / "README.md")}
        self.assertEqual(set(PAGES) - listed, set())

    def test_named_files_exist(self):
        named = {
            (page.name, path) for page in PAGES
            for path in re.findall(
                r"(?<![\w/.-])(?:scripts|tests|examples|bench|src)/[\w/.*-]*[\w*]",
                page.read_text())}
        self.assertIn(("README.md", "scripts/test"), named)
        self.assertEqual({each for each in named if not any(ROOT.glob(each[1]))}, set())

    def test_guarantees_name_real_tests(self):
        spans = code_spans(DOCS / "guarantees.md")
        names = [span for span in spans if re.search(r"test_|\.txt|\.cpp", span)]
        files = {form for path in ROOT.glob("tests/**/*.*") for form in (path.name, path.stem)}
        self.assertIn("test_grace", names)
        self.assertEqual([name for name in names if name not in files and "/" not in name], [])

    def test_api_reference_lists_every_route(self):
        source = "".join(path.read_text() for path in ROOT.glob("src/agent/api/routes/*.cpp"))
        served = set(re.findall(r'k[A-Z]\w+,\s*"/v1/([^"]+)"', source))
        self.assertIn("job/*/plan", served)
        self.assertEqual(set(documented_routes()), served)
