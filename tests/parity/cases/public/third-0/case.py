"""Every third public job, from the first on."""

from .. import survey

CLUSTER = survey.CLUSTER


def run(case):
    survey.run(case, 0)
