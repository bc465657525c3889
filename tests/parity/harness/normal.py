"""Takes out of an observation what differs between any two runs."""

import hashlib
import json
import re

from .cluster import SANITIZER_VARIABLES

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ADDRESS = re.compile(r"\d+(\.\d+){3}|[0-9a-f:]*::[0-9a-f:]+")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)")


def plain(value):
    """The value as it will be read back from a recording."""
    return json.loads(json.dumps(value))


def digest(value):
    return "sha256:" + hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def shape(value):
    """Keeps an object's keys and a list's first item, and only the type of any other value."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    kinds = {str: "<string>", bool: "<boolean>", int: "<number>", float: "<number>"}
    return kinds.get(type(value))


def environment(text, separator="\0"):
    """The variables that `env -0` printed, less those that depend on the build under test."""
    pairs = (entry.split("=", 1) for entry in text.split(separator) if entry)
    return {name: value for name, value in pairs if name not in SANITIZER_VARIABLES}


class Normaliser:
    def __init__(self):
        self._labels = {}

    def alias(self, value, label):
        self._labels[str(value)] = f"<{label}>"

    def __call__(self, value):
        if isinstance(value, dict):
            normal = {self._text(key): self(item) for key, item in value.items()}
            if len(normal) != len(value):
                raise AssertionError(f"these keys need aliases to stay apart: {list(value)}")
            return normal
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, str):
            return self._text(value)
        if type(value) is int and str(value) in self._labels:
            return self._labels[str(value)].replace(">", " as a number>")
        return value

    def _text(self, text):
        for value in sorted(self._labels, key=len, reverse=True):
            if value in text:
                pattern = re.escape(value)
                if value.isdigit():
                    pattern = rf"(?<![0-9a-f]){pattern}(?![0-9a-f])"
                elif ADDRESS.fullmatch(value):
                    pattern += "(?![0-9a-f])"
                text = re.sub(pattern, self._labels[value], text)
        return TIME.sub("<time>", UUID.sub("<id>", text))
