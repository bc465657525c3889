"""Two peers that find each other through the catalog, and are healthy only once they have."""


def run(case):
    def verdict():
        status = (case.api.deployment(job) or {}).get("Status")
        return status in ("successful", "failed") and status

    job = case.submit()
    case.observe("deployment", case.wait_until(verdict, "the deployment's end"))
    allocs = case.api.allocs(job)
    case.observe("peers known", [case.read(a, "main/local/peers").count(":") for a in allocs])
