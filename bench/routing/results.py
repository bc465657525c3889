"""Prints each case's figures as they come, and holds them against the bound."""

from dataclasses import dataclass, field
from enum import StrEnum

LONGEST_STALL_MS = 250
HEADING = f"{'stall ms':>9}{'cpu ms':>8}{'answer ms':>10}{'answer KiB':>11}{'memory MiB':>11}"


class Outcome(StrEnum):
    ANSWERED = "ok"
    REFUSED = "refused"
    SKIPPED = "skipped"
    WRONG = "WRONG"
    BROKEN = "BROKEN"
    TIMED_OUT = "TIMED OUT"
    DIED = "DIED"

    @property
    def spoils_cluster(self) -> bool:
        return self in (Outcome.BROKEN, Outcome.TIMED_OUT, Outcome.DIED)


@dataclass
class Row:
    label: str
    route: str
    outcome: Outcome = Outcome.SKIPPED
    note: str = ""
    stall_ms: float = 0
    cpu_ms: float = 0
    memory_mib: float = 0
    answers: int = 0
    answer_ms: float = 0
    answer_bytes: int = 0


@dataclass
class Results:
    cpu_only: bool
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print(self._line(row), flush=True)

    def tried(self) -> set[str]:
        return {row.route for row in self.rows if row.outcome is not Outcome.SKIPPED}

    def misses(self) -> list[str]:
        return [self._line(row) for row in self.rows
                if self._stalls(row) or row.outcome.spoils_cluster or row.outcome is Outcome.WRONG]

    def _stalls(self, row: Row) -> bool:
        return (row.cpu_ms if self.cpu_only else row.stall_ms) > LONGEST_STALL_MS

    def _line(self, row: Row) -> str:
        verdict = "STALLS" if self._stalls(row) and not row.outcome.isupper() else row.outcome
        figures = (f"{row.stall_ms:>9,.0f}{row.cpu_ms:>8,.0f}{row.answer_ms:>10,.0f}"
                   f"{row.answer_bytes / 1024:>11,.0f}{row.memory_mib:>11,.0f}")
        return f"{figures}  {verdict:<10}{row.label}  {row.note}".rstrip()
