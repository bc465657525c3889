"""Templates that are made from seeds."""

from ..sheets import render
from ..trials import Trials
from .expressions import CORE, SPRIG, Generator


def run(case):
    trials = Trials(case)
    core, sprig = Generator(1, CORE), Generator(2, SPRIG)
    case.observe("core", render(trials, [core.line() for _ in range(200)]), raw=True)
    case.observe("sprig", render(trials, [sprig.line() for _ in range(120)]), raw=True)
    case.observe("spoiled", render(trials, [], [core.spoiled_line() for _ in range(30)]), raw=True)
