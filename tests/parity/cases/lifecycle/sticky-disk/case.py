"""Which folders a replacement takes over."""

from parity.harness.findings import by_group


def release(case, number):
    allocs = by_group(case, case.submit(release=number), "running")
    for alloc in allocs.values():
        case.wait_for_file(alloc, "alloc/logs/main.stdout.0", "ready")
    return allocs


def run(case):
    release(case, "1")
    for name, alloc in release(case, "2").items():
        folder = case.alloc_dir(alloc)
        case.observe(name, {
            str(path.parent.relative_to(folder)): path.read_text().split()
            for path in folder.rglob("releases")})
