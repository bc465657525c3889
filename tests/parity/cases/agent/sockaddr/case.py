"""The language of address templates. A job can ask many questions, and an agent's file only few."""

from e2e.harness.private_machine import add_links
from parity.harness import Cluster

CLUSTER = Cluster(alone=True)


def run(case):
    add_links()
    pipelines = (case.folder / "pipelines.txt").read_text().splitlines()
    alloc = case.finish(pipelines=pipelines)
    answers = case.wait_for_file(alloc, "main/local/answers").splitlines()
    case.observe("answers", dict(zip(pipelines, answers, strict=True)))
