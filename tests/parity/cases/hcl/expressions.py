"""Evaluates each expression that a case's job lists, and notes its value under its text.

The job has one expression on each line of `local.results`. Those that fail on Nomad are in
`mistakes.txt`.
"""

import json
import re

from ..templates.trials import FAILS, each_result

LIST = re.compile(r"(?<=^  results = \[\n).*?(?=^  \]$)", re.M | re.S)


def observe_expressions(case):
    source = (case.folder / "job.nomad.hcl").read_text()

    def evaluate(batch):
        lines = "".join(f'try(jsonencode({each}), "{FAILS}"),\n' for each in batch)
        (case.folder / "trial.hcl").write_text(LIST.sub(lambda _: lines, source))
        result = case.cli("job", "run", "-output", "trial.hcl")
        return json.loads(result.json()["Job"]["Meta"]["results"]) if result.code == 0 else None

    expressions = [line.strip().removesuffix(",") for line in LIST.search(source)[0].splitlines()]
    expressions += (case.folder / "mistakes.txt").read_text().splitlines()
    values = each_result(lambda batches: map(evaluate, batches), expressions)
    case.observe("values", values, raw=True)
