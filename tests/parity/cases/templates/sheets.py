"""Renders lists of one-line templates, and notes each result under its template.

A sheet, `sheet.tmpl`, has a prelude that every line may use, an empty line, and then the lines.
Those that Nomad fails on, or Drover refuses, are in `mistakes.txt`.
"""

import re

from .trials import Trials, each_result, task, template

START, END = "\x1e", "\x1f"
ENVIRONMENT = {"WORD": "hello", "BLANK": ""}
ITEMS = {
    "name": "alice", "empty": "", "port": "8080", "odd": 'a<b>&"c"\té\n', "a.b": "dotted",
    "json": '{"k":[1,2]}', "yes": "true"}


def render(trials, lines, mistakes=(), prelude="", **fields):
    def text_of(batch):
        return prelude + "".join(f"{START}{line}{END}\n" for line in batch)

    def attempt(batches):
        tasks = [
            task(Env=ENVIRONMENT, Templates=[template(text_of(batch), **fields)])
            for batch in batches]
        return [
            None if text is None else re.findall(f"{START}(.*?){END}\n", text, re.S)
            for text in trials.run(tasks)]

    return each_result(attempt, lines, mistakes)


def render_sheet(case, items=None, **fields):
    prelude, _, lines = (case.folder / "sheet.tmpl").read_text().partition("\n\n")
    path = case.folder / "mistakes.txt"
    mistakes = path.read_text().splitlines() if path.exists() else []
    return render(Trials(case, items), lines.splitlines(), mistakes, prelude, **fields)


def observe_sheet(case, items=None, **fields):
    case.observe("renders", render_sheet(case, items, **fields), raw=True)
