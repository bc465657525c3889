"""Every third public job, from the third on."""

from .. import survey

CLUSTER = survey.CLUSTER


def run(case):
    survey.run(case, 2)
