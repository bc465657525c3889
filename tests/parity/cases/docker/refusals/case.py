"""What a node with the default settings does not start, and whether it tries again."""

from e2e.harness.api import describe

from .. import archives, tasks

CLUSTER = tasks.DEFAULT


def run(case):
    archives.install(case.engine)
    allocs = tasks.outcomes(case, case.submit())
    for group, alloc in allocs.items():
        case.observe(group, tasks.outcome(case, alloc))
    # The engine's disk has no quotas, so only its complaint shows that the option arrived.
    case.observe("the engine got storage_opt", "--storage-opt" in describe(allocs["storage"]))
