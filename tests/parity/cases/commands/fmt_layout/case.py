"""The layout that `fmt` gives to the corners of the syntax, and to mangled job files."""

from random import Random

from .mangle import mangle

SEEDS = range(12)


def run(case):
    corners = (case.folder / "corners.hcl").read_text()
    case.observe("corners", case.cli("fmt", "-", stdin=corners, check=True).stdout)

    mangled = case.folder / "mangled"
    mangled.mkdir()
    for source in sorted(case.folder.glob("*.hcl")):
        for seed in SEEDS:
            text = mangle(source.read_text(), Random(f"{source.name} {seed}"))
            # The last seed also has the line ends of Windows.
            (mangled / f"{seed}-{source.name}").write_text(
                text, newline="\r\n" if seed == SEEDS[-1] else "\n")
    case.cli("fmt", "mangled", check=True)
    for path in sorted(mangled.iterdir()):
        case.observe(path.name, path.read_bytes().decode(), raw=True, digest=True)
    case.observe("a second pass", case.cli("fmt", "-check", "mangled").code)
