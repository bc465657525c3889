"""When `load` reads its archive, where it looks for that, and how it fails."""

import gzip

from .. import archives, server, tasks

CLUSTER = tasks.DEFAULT


def archive(name):
    """NAME.tar holds the image localhost/NAME."""
    stem = name.partition(".")[0]
    if stem == "junk":
        return b"junk" * 500
    content = archives.image(f"localhost/{stem}:{'latest' if stem == 'latest' else 1}", name)
    return gzip.compress(content, 1) if name.endswith(".gz") else content


def run(case):
    for name in "present:1", "forced:1", "latest:latest":
        archives.install(case.engine, f"localhost/{name}", "engine")
    with server.serving(archive) as address:
        for group, alloc in tasks.outcomes(case, case.submit(server=address)).items():
            case.observe(group, tasks.outcome(case, alloc))
