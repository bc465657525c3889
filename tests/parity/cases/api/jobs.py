"""The job files that these cases share, each under an id of the case's choice."""

from pathlib import Path

MISSING = "00000000-0000-0000-0000-000000000000"
LAUNCHERS = {"periodic": 'periodic {\n crons = ["0 0 1 1 *"]\n}', "parameterized": """
parameterized {
  payload       = "optional"
  meta_required = ["who"]
}"""}


def source(kind, job_id):
    text = (Path(__file__).parent / f"{kind}.nomad.hcl").read_text()
    return text.replace(f'"{kind}"', f'"{job_id}"')


def launcher(kind, job_id):
    """The text of a periodic or a parameterized job."""
    return source("once", job_id).replace('type = "batch"', f'type = "batch"\n{LAUNCHERS[kind]}')


def parse(api, text, **variables):
    assigned = "".join(f'{name} = "{value}"\n' for name, value in variables.items())
    return api.put("/v1/jobs/parse", {"JobHCL": text, "Variables": assigned})


def register(case, kind, job_id, **variables):
    """Returns the job as it was sent."""
    job = parse(case.api, source(kind, job_id), **variables)
    case.api.register(job)
    return job


def wait_for_deployment(case, job_id, version, status="successful"):
    def reached():
        found = case.api.get(f"/v1/job/{job_id}/deployment")
        return found and (found["JobVersion"], found["Status"]) == (version, status) and found

    return case.wait_until(reached, f"version {version} of {job_id} to be {status}")


def deploy(case, kind, job_id, **variables):
    """Registers a new job, and returns its first allocation once all is at rest."""
    register(case, kind, job_id, **variables)
    return wait_for_rest(case, job_id)


def wait_for_rest(case, job_id):
    wait_for_deployment(case, job_id, 0)
    case.wait_until(lambda: case.api.get(f"/v1/job/{job_id}")["Stable"], "a stable job")
    alloc = case.wait_for_allocs(job_id, "running")[0]
    case.alias_alloc(alloc)
    return alloc


def running(case, job_id):
    return [
        alloc for alloc in case.api.allocs(job_id)
        if (alloc["DesiredStatus"], alloc["ClientStatus"]) == ("run", "running")]


def wait_for_count(case, job_id, count):
    case.wait_until(lambda: len(running(case, job_id)) == count, f"{count} of {job_id} to run")
    return running(case, job_id)


def scaling_blocks(job):
    return {group["Name"]: {
        "Count": group.get("Count"), "Scaling": group.get("Scaling"),
        "of its task": group["Tasks"][0].get("ScalingPolicies")} for group in job["TaskGroups"]}
