"""Runs cases: a process for each cluster, and below it one for each case."""

import os
import signal
import textwrap
import time
import traceback
import unittest
from collections import Counter, defaultdict
from dataclasses import dataclass

from . import cluster, comparison, forks, normal, recording
from .case import Case

CLUSTERS_AT_ONCE = {"nomad": 1, "drover": 4}
CASE_LIMIT_SECONDS = 900
MOST_PROBLEMS = 60
# These mostly wait for timers. They start first, so that their waits overlap the others' work.
WAITING = "api/locks", "catalog/", "docker/", "lifecycle/", "public/", "vault/"


@dataclass
class Verdict:
    name: str
    label: str  # ok, FAIL or SKIP
    detail: str = ""


def announce(name, label, detail="", seconds=0):
    if label == "SKIP" and os.environ.get("DROVER_NO_SKIP") == "1":
        label, detail = "FAIL", f"DROVER_NO_SKIP forbids this skip: {detail}"
    reason = f": {detail}" if label == "SKIP" else ""
    print(f"{label:4} {seconds:5.1f}s  {name}{reason}\n", end="", flush=True)  # In one write.
    return Verdict(name, label, detail)


def explain(error):
    """The label and the detail for an exception. Of its stack, only a case's lines are kept."""
    if isinstance(error, unittest.SkipTest):
        return "SKIP", str(error)
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, AssertionError):
        frames = [frame for frame in frames if "/parity/cases/" in frame.filename]
    return "FAIL", "".join(traceback.format_list(frames) + traceback.format_exception_only(error))


def overdue(*_):
    raise AssertionError(f"the case took more than {CASE_LIMIT_SECONDS} s")


class Runner:
    """Records if the product is Nomad, and otherwise compares."""

    def __init__(self, product, parallel, dump_folder):
        self._product, self._parallel, self._dump_folder = product, parallel, dump_folder
        self._records = product.name == "nomad"

    def run(self, entries):
        """Returns the exit code."""
        verdicts, groups = [], defaultdict(list)
        for entry in sorted(entries, key=lambda entry: not entry.name.startswith(WAITING)):
            try:
                groups[entry.cluster, entry.cluster.alone and entry.name].append(entry)
            except Exception as error:
                verdicts.append(announce(entry.name, *explain(error)))
        longest_first = sorted(
            groups.values(), key=lambda group: (group[0].name.startswith(WAITING), len(group)),
            reverse=True)
        limit = CLUSTERS_AT_ONCE[self._product.name]
        for group, found in forks.each(self._run_group, longest_first, limit):
            verdicts += found or [announce(e.name, "FAIL", "its cluster died") for e in group]
        for verdict in sorted(verdicts, key=lambda verdict: verdict.name):
            if verdict.label == "FAIL":
                print(f"\n=== {verdict.name}\n{textwrap.indent(verdict.detail.rstrip(), '    ')}")
        totals = Counter(verdict.label for verdict in verdicts)
        print(
            f"\n{totals['ok']} {'recorded' if self._records else 'passed'}, "
            f"{totals['FAIL']} failed, {totals['SKIP']} skipped")
        return 1 if totals["FAIL"] else 0

    def _run_group(self, entries):
        verdicts = []
        try:
            with cluster.started(self._product, entries[0].cluster) as site:
                results = forks.each(lambda e: self._run_case(e, site), entries, self._parallel)
                verdicts = [found or announce(e.name, "FAIL", "it died") for e, found in results]
                if site.agent:
                    self._dump_log(entries[0], site.agent)
                    site.agent.expect_alive()
        except Exception as error:
            names = [f"the cluster of {entries[0].name}"] if verdicts else [e.name for e in entries]
            verdicts += [announce(name, *explain(error)) for name in names]
        return verdicts

    def _run_case(self, entry, site):
        signal.signal(signal.SIGALRM, overdue)
        signal.alarm(CASE_LIMIT_SECONDS)
        start = time.monotonic()
        try:
            problems = self._record(entry, site) if self._records else self._replay(entry, site)
            if len(problems) > MOST_PROBLEMS:
                problems[MOST_PROBLEMS:] = [f"and {len(problems) - MOST_PROBLEMS} more"]
            outcome = "FAIL" if problems else "ok", "\n".join(problems)
        except Exception as error:
            outcome = explain(error)
        return announce(entry.name, *outcome, time.monotonic() - start)

    def _record(self, entry, site):
        fingerprint = entry.fingerprint()
        recording.store(entry, fingerprint, self._observe(entry, site))
        return []

    def _replay(self, entry, site):
        expected, pins = recording.load(entry), comparison.load_pins(entry)
        return list(comparison.problems(expected, self._observe(entry, site), pins))

    def _observe(self, entry, site):
        case = Case(entry, site)
        try:
            entry.module.run(case)
        finally:
            case.close()
            if self._dump_folder:
                recording.write(self._dump_path(entry, "json"), case.observations)
        if not case.observations:
            raise AssertionError("the case observed nothing")
        return {
            name: normal.digest(value) if name in case.digested else value
            for name, value in case.observations.items()}

    def _dump_log(self, entry, agent):
        if self._dump_folder:
            self._dump_path(entry, "log").write_text(agent.log())

    def _dump_path(self, entry, suffix):
        path = self._dump_folder / f"{entry.name}.{self._product.name}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
