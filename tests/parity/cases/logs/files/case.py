"""Which log files there are, whose they are, and what `alloc logs` reads from them."""

from parity.harness.findings import by_group, ownership


def run(case):
    for name, alloc in by_group(case, case.submit(), "complete").items():
        paths = (case.alloc_dir(alloc) / "alloc/logs").glob("main.*")
        seen = {"files": {path.name: ownership(path) for path in paths}}
        if not name.startswith("keeps-"):
            for stream in ("stdout", "stderr"):
                result = case.cli("alloc", "logs", f"-{stream}", alloc["ID"])
                seen[stream] = [result.code, result.stdout]
        case.observe(name, seen)
