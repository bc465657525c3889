"""Where one log file ends and the next begins. Exact sizes depend on how a pipe is read."""

from parity.harness.findings import by_group

LIMIT = 2**20
SLACK = 2**16
EXACT = "fits-exactly", "one-byte-over"
MAY_BE_CUT = "lines-of-200000", "no-line-end"


def run(case):
    for name, alloc in by_group(case, case.submit(), "complete").items():
        folder = case.alloc_dir(alloc)
        paths = sorted(folder.glob("alloc/logs/main.stdout.*"))
        files = [path.read_bytes() for path in paths]
        seen = {
            "names": [path.name for path in paths],
            "whole": b"".join(files) == (folder / "main/out").read_bytes(),
            "nearly full": [LIMIT - SLACK <= len(file) <= LIMIT for file in files]}
        if name in EXACT:
            seen["sizes"] = [len(file) for file in files]
        if name not in MAY_BE_CUT:
            seen["end with a line"] = [file.endswith(b"\n") for file in files]
        case.observe(name, seen)
