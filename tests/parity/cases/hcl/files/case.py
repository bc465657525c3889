"""HCL's functions of files and paths."""

from ..expressions import observe_expressions


def run(case):
    (case.folder / "binary").write_bytes(b"\xff\x00")
    (case.folder / "windows").write_bytes(b"\xef\xbb\xbfa\r\nb\r\n")
    observe_expressions(case)
