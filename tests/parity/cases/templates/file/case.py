"""Which files `file` may read, and that it watches them."""

from ..trials import FAILS, Trials, task, template

PREPARE = r"""
mkdir -p ../main/local && cd ../main/local &&
printf ' one\r\n' > note && ln -s note link && ln -s "$OUTSIDE" outside &&
echo shared > "$NOMAD_ALLOC_DIR/shared"
"""
AT_ONCE = {"Splay": 0, "Wait": {"Min": 10_000_000, "Max": 20_000_000}}


def run(case):
    outside = case.folder / "outside"
    outside.write_text("not the task's")
    env = {"OUTSIDE": str(outside)}
    first = task(PREPARE, Name="first", Env=env, Lifecycle={"Hook": "prestart"})
    lines = (case.folder / "sheet.tmpl").read_text().splitlines()
    trials = Trials(case)
    texts = trials.run(
        [task(Env=env, Templates=[template(f"[{line}]")]) for line in lines], beside=[first])
    case.observe("renders", {line: text or FAILS for line, text in zip(lines, texts)})

    reader = task(
        "cat local/out >> local/seen; exec sleep 600", Templates=[template(lines[0], **AT_ONCE)])
    with trials.running(first, reader) as alloc:
        case.wait_for_file(alloc, "main/local/seen", "one")
        (case.alloc_dir(alloc) / "main/local/note").write_text("and two\n")
        case.observe("at each start", case.wait_for_file(alloc, "main/local/seen", "two"))
