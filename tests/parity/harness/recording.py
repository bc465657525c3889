"""The file that holds what a case saw on Nomad."""

import json

from .products import NOMAD_VERSION

WIDTH = 100


def render(value, indent="", used=0):
    """Sorted JSON, in which whatever fits on its line stays there."""
    flat = json.dumps(value, sort_keys=True, ensure_ascii=False)
    if not value or not isinstance(value, (dict, list)) or len(indent + flat) + used < WIDTH:
        return flat
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + render(item, inner) for item in value) + f"\n{indent}]"
    labels = {key: f"{render(key)}: " for key in sorted(value)}
    lines = [inner + label + render(value[key], inner, len(label)) for key, label in labels.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(render(value) + "\n", encoding="utf-8", errors="backslashreplace")


def store(entry, fingerprint, observations):
    write(entry.recording, {"inputs": fingerprint, "nomad": NOMAD_VERSION, "seen": observations})


def load(entry):
    """The observations. Fails unless they are of the case as it is now."""
    remedy = f"run tests/parity/run --record {entry.name}"
    if not entry.recording.exists():
        raise AssertionError(f"there is no recording: {remedy}")
    recorded = json.loads(entry.recording.read_bytes())
    if (recorded["inputs"], recorded["nomad"]) != (entry.fingerprint(), NOMAD_VERSION):
        raise AssertionError(f"the recording is stale: {remedy}")
    return recorded["seen"]
