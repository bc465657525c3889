"""Affinities and spreads: how they are stored, and what they add to a node's score."""

from parity.harness.findings import by_group

from ..node import NODE

CLUSTER = NODE


def score(alloc, kind):
    nodes = alloc["Metrics"].get("ScoreMetaData")
    return round(float(nodes[0]["Scores"].get(kind, 0)), 3) if nodes else None


def rules(case, job_id, key):
    job = case.api.get(f"/v1/job/{job_id}")
    return {"job": job[key]} | {
        group["Name"]: (group[key] or []) + (group["Tasks"][0].get(key) or [])
        for group in job["TaskGroups"]}


def run(case):
    job = case.submit()
    case.observe("affinities", rules(case, job, "Affinities"))
    case.observe("scores of affinities", [
        [name, score(alloc, "node-affinity")]
        for name, alloc in by_group(case, job, "complete").items()])

    job = case.submit("spread.nomad.hcl")
    case.observe("spreads", rules(case, job, "Spreads"))
    allocs = case.wait_for_allocs(job, "complete", count=2)
    case.observe("scores of spreads", [score(alloc, "allocation-spread") for alloc in allocs])
