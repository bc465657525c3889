"""What a deployment makes of a check that never passes."""


def run(case):
    def ended():
        deployment = case.api.deployment(job)
        return deployment and deployment["Status"] in ("failed", "successful") and deployment

    def verdicts():
        found = {
            alloc["TaskGroup"]: (alloc.get("DeploymentStatus") or {}).get("Healthy")
            for alloc in case.api.allocs(job)}
        return None not in found.values() and found

    job = case.submit()
    deployment = case.wait_until(ended, "the deployment's end")
    case.observe("deployment", [deployment["Status"], deployment["StatusDescription"]])
    case.observe("healthy", case.wait_until(verdicts, "a verdict on each allocation"))
