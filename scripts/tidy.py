"""Runs clang-tidy on many files in a fraction of the time: tidy.py CLANG_TIDY BUILD FILE...

Most of its time goes to headers, which neighbours share. So neighbours are checked as one text.
If that is not clean, its halves are checked, down to single files. Only what is found in those
counts, so two files that give a private name to different things cost time and nothing else.
A file can lean on what a neighbour includes or uses. Name it alone to check that it does not.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

MOST_IN_A_BATCH = 10


def batches_of(files: list[Path]) -> list[list[Path]]:
    batches = []
    for _, group in groupby(sorted(files, key=lambda file: file.parent), lambda file: file.parent):
        neighbours = list(group)
        count = -(-len(neighbours) // MOST_IN_A_BATCH)
        batches += [neighbours[i * len(neighbours) // count:(i + 1) * len(neighbours) // count]
                    for i in range(count)]
    return sorted(batches, key=len, reverse=True)


def joined(files: list[Path]) -> str:
    """Not by #include, since some checks look only at the main file."""
    lines: list[str] = []
    for file in files:
        included = {line for line in lines if line.startswith("#include")}
        lines += [line for line in file.read_text().split("\n") if line not in included]
    return "\n".join(lines)


class Linter:
    def __init__(self, program: str, build: Path) -> None:
        self.program = program
        self.build = build
        entries = json.loads((build / "compile_commands.json").read_text())
        self.commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}

    def run(self, file: Path, compiled_like: Path) -> subprocess.CompletedProcess[str]:
        words = shlex.split(self.commands[compiled_like])
        return subprocess.run(
            [self.program, "--quiet", file, "--", *words[1:words.index("-o")]],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def findings(self, files: list[Path]) -> list[str]:
        if len(files) == 1:
            result = self.run(files[0], files[0])
            return [] if result.returncode == 0 else [f"{files[0]}:\n{result.stdout}"]
        # Inside the checkout, where .clang-tidy applies.
        with tempfile.NamedTemporaryFile("w", dir=self.build, suffix=".cpp") as batch:
            batch.write(joined(files))
            batch.flush()
            if self.run(Path(batch.name), files[0]).returncode == 0:
                return []
        half = len(files) // 2
        return self.findings(files[:half]) + self.findings(files[half:])


def main() -> int:
    program, build, *names = sys.argv[1:]
    linter = Linter(program, Path(build))
    batches = batches_of([Path(name).resolve() for name in names])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = [each for found in pool.map(linter.findings, batches) for each in found]
    print(*findings, sep="\n", end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
