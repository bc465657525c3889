"""Whether a smaller max_file_size takes effect in a job that runs."""

WRITTEN = 1500000


def run(case):
    first = case.start(megabytes=10)
    job_id = case.submit(megabytes=1)

    def updated():
        return [
            alloc for alloc in case.api.allocs(job_id)
            if alloc["JobVersion"] == 1 and alloc["ClientStatus"] == "running"
            and (alloc.get("DeploymentStatus") or {}).get("Healthy")]

    # Only a node that has the new version can report it healthy.
    alloc = case.wait_until(updated, "the new version")[0]
    folder = case.alloc_dir(alloc)

    def sizes():
        return [path.stat().st_size for path in folder.glob("alloc/logs/main.stdout.*")]

    (folder / "main/write").touch()
    case.wait_until(lambda: sum(sizes()) == WRITTEN, sizes)
    case.observe("the allocation stays", alloc["ID"] == first["ID"])
    case.observe("the new size holds", max(sizes()) <= 2**20)
