"""Every setting in Nomad's manual is valid, or is refused by its name."""

import re

from ..validation import WITHOUT_SERVER, verdicts

# Some blocks are refused as a whole, and so under the block's name.
NAMED_BY_BLOCK = "vault", "sentinel", "server_join"
PROVIDERS = {
    "provider=aws": "provider=aws tag_key=role tag_value=server",
    "provider=azure": "provider=azure tag_name=role tag_value=server",
    "provider=gce": "provider=gce tag_value=server",
    "exec=": "exec=list-servers --ready",
}


def settings(text):
    """Yields the enclosing blocks and the line of each."""
    for line in text.splitlines():
        if line.startswith("["):
            blocks = list(filter(None, line[1:-1].split(" / ")))
        elif not line.startswith("#"):
            yield blocks, line


def run(case):
    trials = {}
    for blocks, line in settings((case.folder / "keys.txt").read_text()):
        path = [step.replace('"', "") for step in (*blocks, re.split(" [={]", line)[0])]
        name = next((step for step in path if step in NAMED_BY_BLOCK), path[-1].split()[0])
        text = "".join(f"{block} {{\n" for block in blocks) + line + "\n}" * len(blocks)
        trials[".".join(path)] = text, name
    case.observe("keys", verdicts(case, trials))
    case.observe("joining", verdicts(case, {
        name: (f'client {{ server_join {{ retry_join = ["{entry}"] }} }}', name, WITHOUT_SERVER)
        for name, entry in PROVIDERS.items()}))
