"""Plays the chosen cases in order, and builds a new cluster whenever one is spoiled."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

from routing.case import Case, Scene
from routing.measure import measure
from routing.results import HEADING, Outcome, Results, Row
from routing.stage import Settings, Stage, fresh_stage


def choose(scene: Scene, pattern: re.Pattern[str] | None) -> list[Case]:
    """Those that match, with those that prepare for them and tidy up after them."""
    matches = [n for n, case in enumerate(scene.cases)
               if not pattern or pattern.search(scene.label(case))]
    return [case for n, case in enumerate(scene.cases)
            if matches and (n in matches or case.tidies or (case.prepares and n < matches[-1]))]


class Player:
    """A spoiled server is not merely restarted, since what it has stored could stall it again."""

    def __init__(self, settings: Settings, results: Results, cleanup: ExitStack) -> None:
        self._settings, self._results, self._cleanup = settings, results, cleanup
        self._stage: Stage | None = None

    def play(self, scene: Scene, cases: list[Case]) -> None:
        prepared: list[Case] = []
        lacking = ""
        for case in cases:
            row = Row(scene.label(case), case.route)
            if not self._stage and not lacking and not case.tidies:
                self._build()
                lacking = self._prepare_again(prepared)
            if self._stage and (case.tidies or not lacking):
                self._measure(case, row)
            else:
                row.note = f"it needs: {lacking}" if lacking else "its cluster is gone"
            self._results.add(row)
            if case.prepares and row.outcome is Outcome.ANSWERED:
                prepared.append(case)
            elif case.prepares:
                lacking = lacking or case.name

    def _build(self) -> None:
        start = monotonic()
        self._stage = self._cleanup.enter_context(fresh_stage(self._settings))
        print(f"{self._stage.testbed.node_count:,} nodes and {self._settings.allocations:,} "
              f"allocations stand after {monotonic() - start:.0f} s; server pid {self._stage.pid}")
        print(HEADING, flush=True)

    def _prepare_again(self, cases: list[Case]) -> str:
        """Returns the name of the one that failed, if any."""
        for case in cases:
            row = Row(case.name, case.route)
            self._measure(case, row)
            if row.outcome is not Outcome.ANSWERED:
                return case.name
        return ""

    def _measure(self, case: Case, row: Row) -> None:
        assert self._stage
        measure(self._stage, case, row)
        if row.outcome.spoils_cluster:
            self._cleanup.close()
            self._stage = None


def walk(
    settings: Settings, scenes: Sequence[Scene], pattern: re.Pattern[str] | None, results: Results
) -> None:
    with ExitStack() as cleanup:
        player = Player(settings, results, cleanup)
        for scene in scenes:
            player.play(scene, choose(scene, pattern))
