"""Tags of job versions, and what they keep from collection."""

from parity.harness import Cluster

from .. import jobs
from ..answers import Answers, only

CLUSTER = Cluster(alone=True)  # It forces a collection.
JOB = "/v1/job/tagged"


def tags(answer):
    return {str(job["Version"]): job.get("VersionTag") for job in answer["Versions"]}


def run(case):
    see = Answers(case)

    def register(version):
        job = jobs.parse(case.api, jobs.source("once", "tagged"))
        job["TaskGroups"][0]["Count"] = 0
        case.api.register(job | {"Meta": {"version": str(version)}})

    def tag(name, label, version, **body):
        see.put(name, f"{JOB}/versions/{label}/tag", {"Version": version} | body)

    def diffs(name, **query):
        see.get(name, f"{JOB}/versions", diffs="true", **query, view=lambda answer: [
            [diff["Type"], *([f["Old"], f["New"]] for f in diff.get("Fields") or [])]
            for diff in answer["Diffs"]])

    for version in range(3):
        register(version)
    tag("tag", "first", 0, Description="The first")
    tag("describe anew", "first", 0, Description="Anew")
    tag("a name in use", "first", 1)
    tag("no version", "none", 9)
    tag("tag the latest", "draft", 2)
    tag("rename", "with a space", 2)
    see.get("versions", f"{JOB}/versions", view=tags)
    see.get("job", JOB, view=only("Version", "VersionTag"))
    diffs("against a tag", diff_tag="first")
    diffs("against a version", diff_version=1)
    diffs("against no tag", diff_tag="none")
    diffs("against no version", diff_version=9)
    see.delete("unset", f"{JOB}/versions/with a space/tag")
    see.delete("unset no tag", f"{JOB}/versions/none/tag")
    see.put("tag no job", "/v1/job/none/versions/first/tag", {"Version": 0})
    see.get("read a tag", f"{JOB}/versions/first/tag")

    case.api.put(f"{JOB}/revert", {"JobID": "tagged", "JobVersion": 0})
    see.get("reverted", JOB, view=only("Version", "VersionTag", "Meta"))
    for version in range(4, 10):
        register(version)
    see.get("many versions", f"{JOB}/versions", view=tags)

    def collected(job_id):
        case.api.put("/v1/system/gc")
        return case.api.request("GET", f"/v1/job/{job_id}").status == 404

    case.api.stop("tagged")
    jobs.register(case, "once", "plain")
    case.wait_until(lambda: collected("plain"), "a collection")
    see.get("after a collection", JOB, view=only("Stop"))
    see.delete("unset the last", f"{JOB}/versions/first/tag")
    case.wait_until(lambda: collected("tagged"), "the job's collection")
