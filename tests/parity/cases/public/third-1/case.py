"""Every third public job, from the second on."""

from .. import survey

CLUSTER = survey.CLUSTER


def run(case):
    survey.run(case, 1)
