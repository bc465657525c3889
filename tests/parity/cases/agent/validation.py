"""Asks `config validate` about one file, laid over a whole configuration."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor

BASE = """
data_dir = "/srv/agent/data"
server {
  enabled          = true
  bootstrap_expect = 1
}
client {
  enabled = true
}
"""
WITHOUT_SERVER = 'data_dir = "/srv/agent/data"\nclient {\n  enabled = true\n}\n'
TAKEN_FOR_A_SLIP = re.compile("Unsupported (argument|block)|is not an address")
AT_ONCE = 8
NUMBERS = itertools.count()


def validate(case, text, base=BASE):
    number = next(NUMBERS)
    files = {f"base-{number}.hcl": base, f"tried-{number}.hcl": text + "\n"}
    for name, content in files.items():
        (case.folder / name).write_text(content)
    return case.cli("config", "validate", *files)


def verdict(case, text, name=None, base=BASE):
    """A refusal is by name if it names the setting, and does not take that for a typing error."""
    result = validate(case, text, base)
    if result.code == 0:
        return "valid"
    messages = " ".join(re.findall(r"^.*error.*$", result.text, re.I | re.M))
    if name and name in messages and not TAKEN_FOR_A_SLIP.search(messages):
        return "refused by name"
    return f"refused with {result.code}"


def verdicts(case, trials):
    """Maps each title to the verdict on its arguments.

    Several run at once, since on a busy machine each mostly waits for a processor.
    """
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return dict(zip(trials, pool.map(lambda trial: verdict(case, *trial), trials.values())))


def samples(path):
    """The texts in a file, each by the title in the "## " line above it."""
    parts = re.split(r"^## (.*)\n", path.read_text(), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))
