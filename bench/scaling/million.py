"""A million allocations in big jobs, and a hundred thousand in jobs of one."""

from scaling import upheavals
from scaling.pages import every_listing, jobs_listing, time_pages
from scaling.placement import Cost, SmallJobs, place
from scaling.report import Target
from scaling.testbed import Run, fresh_testbed
from scaling.workload import Workload

BIG_JOBS = 1000
BIG_JOB_COUNT = 1000
SMALL_JOBS = 100_000
PLACED_SECONDS = Target(most=60)
LATER_PHASES = ("pages", "restart", "zone", "drain", "collect")


def million(run: Run) -> Cost | None:
    """Returns what the placement cost; None if it ran out of time, which ends the part."""
    workload = Workload("big", run.scaled(BIG_JOBS), BIG_JOB_COUNT)
    with fresh_testbed(run) as testbed:
        small_jobs = SmallJobs(testbed.api.port)
        if not testbed.join_fleet():
            return None
        if not (cost := place(testbed, workload, target=PLACED_SECONDS, small_jobs=small_jobs)):
            return None
        if "pages" not in run.skipped:
            time_pages(testbed, every_listing(workload))
        if "restart" not in run.skipped and not upheavals.restart(testbed, workload):
            return cost
        if "zone" not in run.skipped:
            upheavals.lose_zone(testbed, workload)
        if "drain" not in run.skipped:
            upheavals.drain(testbed, workload)
        if "collect" not in run.skipped:
            upheavals.collect(testbed, workload, small_jobs.ids)
        return cost


def small_jobs(run: Run) -> None:
    workload = Workload("one", run.scaled(SMALL_JOBS), 1)
    with fresh_testbed(run) as testbed:
        if not testbed.join_fleet():
            return
        place(testbed, workload, target=PLACED_SECONDS, connections=64)
        if "pages" not in run.skipped:
            time_pages(testbed, [jobs_listing(workload)])
