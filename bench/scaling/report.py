"""Prints each figure beside its target as it comes, and keeps it."""

from dataclasses import dataclass, field

from scenarios import number


@dataclass(frozen=True)
class Target:
    least: float = 0
    most: float = float("inf")

    def __str__(self) -> str:
        if self.least == self.most:
            return number(self.most)
        return f"at least {number(self.least)}" if self.least else f"at most {number(self.most)}"


ZERO = Target(most=0)


@dataclass(frozen=True)
class Row:
    part: str
    phase: str
    name: str
    value: float | None  # None if the measurement failed, for the reason in `note`
    unit: str
    target: str | None
    met: bool | None
    note: str

    def __str__(self) -> str:
        value = "" if self.value is None else number(self.value)
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        target = f"(target: {self.target})" if self.target else ""
        remarks = " ".join(filter(None, (verdict, target, self.note)))
        return f"{self.name:<48}{value:>10} {self.unit:<4} {remarks}".rstrip()


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    part: str = ""
    phase: str = ""

    def begin(self, phase: str, remark: str) -> None:
        self.phase = phase
        print(f"{self.part}: {phase} ({remark})", flush=True)

    def add(
        self, name: str, value: float, unit: str = "", target: Target | None = None, note: str = ""
    ) -> None:
        met = target.least <= value <= target.most if target else None
        wording = str(target) if target else None
        self._keep(Row(self.part, self.phase, name, value, unit, wording, met, note))

    def fail(self, name: str, reason: str) -> None:
        self._keep(Row(self.part, self.phase, name, None, "", None, False, reason))

    def misses(self) -> list[Row]:
        return [row for row in self.rows if row.met is False]

    def _keep(self, row: Row) -> None:
        self.rows.append(row)
        print(f"  {row}", flush=True)
