"""Where a template block puts its file, with which owner and mode, and what it refuses."""

import stat

from ..trials import FAILS, Trials, task, template

FILES = [
    "alloc/source.in", "alloc/data/shared", "main/beside", *(f"main/local/{name}" for name in (
        "plain", "empty", "from-source", "from-relative-source", "deep", "deep/er",
        "deep/er/script", "private", "open", "named", "named/dc1", "secret", "absolute"))]
MISTAKES = {
    "no text": template(""),
    "no destination": template("text", ""),
    "a destination outside": template("text", "../../outside"),
    "a destination that is a folder": template("text", "local"),
    "a source that is absent": template("", SourcePath="local/absent"),
    "perms that are not octal": template("text", Perms="rw"),
    "an unknown change_mode": template("text", ChangeMode="reload"),
    "a signal mode without a signal": template("text", ChangeMode="signal"),
    "a script mode without a script": template("text", ChangeMode="script"),
    "a signal for an env file": template(
        "A=1", Envvars=True, ChangeMode="signal", ChangeSignal="SIGHUP"),
    "a negative splay": template("text", Splay=-1),
    "a wait whose min exceeds its max": template("text", Wait={"Min": 2 * 10**9, "Max": 10**9}),
}


def describe(path):
    if not path.exists():
        return None
    facts = path.stat()
    return {
        "mode": stat.filemode(facts.st_mode), "owner": f"{facts.st_uid}:{facts.st_gid}",
        "text": path.read_text() if path.is_file() else None}


def run(case):
    alloc = case.finish()
    case.observe("status", alloc["ClientStatus"])
    case.observe("files", {name: describe(case.alloc_dir(alloc) / name) for name in FILES})
    case.observe("from the env file", case.read(alloc, "main/local/env"))

    outside = case.folder / "outside"
    outside.write_text("not the task's")
    blocks = {name: [block] for name, block in MISTAKES.items()} | {
        "a source outside": [template("", SourcePath=str(outside))],
        "one destination twice": [template("one"), template("two")]}
    texts = Trials(case).run(
        [task("echo ran > local/ran", Templates=each) for each in blocks.values()], "local/ran")
    case.observe("mistakes", {name: text or FAILS for name, text in zip(blocks, texts)})
