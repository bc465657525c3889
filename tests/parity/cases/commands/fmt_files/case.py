"""Which files `fmt` takes, and what it then prints and writes."""

import shutil

from ..shell import Shell

UNTIDY = "a=1\n"
FILES = {
    "a.hcl": UNTIDY, "b.nomad": UNTIDY, ".hidden.hcl": UNTIDY, "c.txt": UNTIDY,
    "tidy.hcl": "a = 1\n", "below/d.hcl": UNTIDY, "broken/e.hcl": "a = {\n", "broken/f.hcl": UNTIDY}
ARGUMENTS = [
    "tree", "-check tree", "-check tree/tidy.hcl", "-check -list=false tree/a.hcl",
    "-write=false tree", "-write=false -list=false tree/a.hcl", "-list=false tree",
    "-recursive tree", "tree/broken", "tree/a.hcl tree/below", "tree/c.txt", "none.hcl"]
INPUTS = {
    "untidy": UNTIDY, "tidy": "a = 1\n", "broken": "a =\n", "repeated": "a=1\na=2\n", "empty": "",
    "with no last newline": "a=1  ", "with a byte order mark": "\ufeffa=1\n"}


def run(case):
    shell, tree = Shell(case), case.folder / "tree"
    for arguments in ARGUMENTS:
        shutil.rmtree(tree, ignore_errors=True)
        for name, text in FILES.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        result = shell.run(f"fmt {arguments}")
        shell.note(f"fmt {arguments}", {"code": result.code, "stdout": result.stdout, "written": [
            name for name, text in FILES.items() if (tree / name).read_text() != text]})
    for name, text in INPUTS.items():
        shell.text("fmt -", "fmt -check -", stdin=text, when=name)
