"""Two groups that read each other's services come to rest, and a restart of one spares the other.

Whether a first start already knows its peer is a race, so starts are counted from then on.
"""

from parity.harness.findings import by_group
from parity.harness.web import web_on

OUTPUT = "alloc/logs/main.stdout.0"
TRIES = 5


def run(case):
    def starts():
        return {name: case.read(alloc, OUTPUT).splitlines() for name, alloc in allocs.items()}

    def rest():
        enough = len(left.visits) + TRIES
        case.wait_until(lambda: len(left.visits) >= enough, "more tries of a check")

    left, right = web_on(18304), web_on(18305)
    for web in left, right:
        web.serve("/", b"")
    allocs = by_group(case, case.submit(), "running")
    for alloc in allocs.values():
        case.wait_for_file(alloc, OUTPUT, "[183")
    rest()
    before = starts()
    case.observe("at most two starts each", max(map(len, before.values())) <= 2)
    case.cli("alloc", "restart", allocs["left"]["ID"], check=True)
    rest()
    for name, lines in starts().items():
        case.observe(f"later starts of {name}", lines[len(before[name]):])
