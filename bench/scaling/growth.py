"""How the cost of placing big jobs grows with the size of the cluster."""

from dataclasses import replace
from pathlib import Path

from scaling.million import LATER_PHASES, million
from scaling.placement import Cost
from scaling.plot import plot
from scaling.report import Target
from scaling.testbed import Run

SHARES = (0.1, 0.25, 0.5, 1)
TENFOLD_COST = Target(most=12)


def growth(run: Run, whole: Cost | None, plot_file: Path | None) -> None:
    """`whole` is the cost at the run's own size, if that is known already."""
    report, part = run.report, run.report.part
    costs = []
    for share in SHARES:
        report.part = f"{part} at {share:g}"
        smaller = replace(run, size=run.size * share, skipped=LATER_PHASES)
        if not (cost := whole if whole and share == 1 else million(smaller)):
            return
        costs.append(cost)
    report.part = part
    tenth, whole = costs[0], costs[-1]
    report.begin("ratios", f"from {tenth.allocations:,} to {whole.allocations:,} allocations")
    for name, ratio in (
        ("time until placed", whole.placed_seconds / tenth.placed_seconds),
        ("time until running", whole.running_seconds / tenth.running_seconds),
        ("server peak memory", whole.memory_mib / tenth.memory_mib),
    ):
        report.add(name, ratio, "x", TENFOLD_COST)
    if plot_file:
        plot_file.write_text(plot(costs))
