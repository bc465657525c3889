"""An agent's metrics, and `promtool`."""

import json
import re
import shutil
import subprocess
import unittest

from .waiting import wait_until

PREFIX = "drover_"
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def promtool(*arguments, stdin=""):
    """Fails if it finds fault."""
    if not shutil.which("promtool"):
        raise unittest.SkipTest("needs promtool")
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"promtool {arguments}:\n{done.stdout}{done.stderr}")


class Scrape:
    """One reading. Names are given without the prefix."""

    def __init__(self, api):
        self.reply = api.request("GET", "/v1/metrics", format="prometheus")
        if self.reply.status != 200:
            raise AssertionError(f"the scrape got {self.reply.status}: {self.reply.text}")
        self.types = dict(re.findall(rf"^# TYPE {PREFIX}(\w+) (\w+)$", self.reply.text, re.M))
        self.samples = [
            (name, {key: json.loads(f'"{text}"', strict=False)
                    for key, text in LABEL.findall(labels)}, float(value))
            for name, labels, value in re.findall(
                rf"^{PREFIX}(\w+)(.*) (\S+)$", self.reply.text, re.M)]

    def series(self):
        return [(name, labels) for name, labels, _ in self.samples]

    def value(self, name, **labels):
        """Of the one series that has these labels."""
        (found,) = (v for n, has, v in self.samples if n == name and labels.items() <= has.items())
        return found

    def by(self, name, label):
        """The values that are not zero."""
        return {labels[label]: value for n, labels, value in self.samples if n == name and value}


def wait_for_metric(api, name, expected, by=None):
    """Waits for a value, or with `by` for all that are not zero. Returns that scrape."""
    def read(scrape):
        return scrape.by(name, by) if by else scrape.value(name)

    def matching():
        scrape = Scrape(api)
        return scrape if read(scrape) == expected else None

    return wait_until(matching, lambda: f"{name} to be {expected}, not {read(Scrape(api))}")
