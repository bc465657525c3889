"""Observes JSON answers by what a reader of Nomad's would miss.

A field that only Drover has is left out, and so is one that Nomad leaves empty and Drover omits.
The case api/additions pins that rule.
"""

import json

NEVER = "0001-01-01T00:00:00Z"
NUMBER = "<number>"
EARLIEST_NANOSECONDS = 10**18
# These describe Nomad's Raft, gossip, keyring and signed identities, or repeat a header.
INTERNAL = {
    "ComputedClass", "DelegateCur", "DelegateMax", "DelegateMin", "Hash", "Identity",
    "IdentitySigningKeyID", "KnownLeader", "LastAllocUpdateIndex", "LastContact", "NodeIdentityTTL",
    "NomadTokenID", "ProtocolCur", "ProtocolMax", "ProtocolMin", "RaftProtocol", "RequestTime",
    "SigningKeyID", "SnapshotIndex"}
# Users choose the keys of these, so one more key is a difference.
MAPS = {"Env", "Items", "Meta", "Policy", "Target"}
# Those that Nomad's Go client reads.
WRITE_HEADERS = ("X-Nomad-Index",)
READ_HEADERS = *WRITE_HEADERS, "X-Nomad-KnownLeader", "X-Nomad-LastContact"


def settled(value, key=""):
    """Hides indexes and times. Lists of objects get keys, so that a failure names the field."""
    if isinstance(value, dict):
        return {k: settled(item, k) for k, item in value.items() if k not in INTERNAL}
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return {f"[{position}]": settled(item) for position, item in enumerate(value)}
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is int and value:
        counted = key.endswith(("Index", "UpdatedAt"))
        return NUMBER if counted or value > EARLIEST_NANOSECONDS else value
    return "<never>" if value == NEVER else value


def _empty(value):
    if isinstance(value, dict):
        return all(map(_empty, value.values()))
    return not value or value == "<never>"


def _as_seen_from(nomad, drover, key=""):
    if isinstance(nomad, dict) and isinstance(drover, dict):
        if key in MAPS:
            return drover
        omitted = {k: item for k, item in nomad.items() if k not in drover and _empty(item)}
        return omitted | {
            k: _as_seen_from(nomad.get(k), item, k) if k in nomad else item
            for k, item in drover.items() if k in nomad or not k[:1].isupper()}
    # A script cannot loop over a null, so that may not stand for an empty list or object.
    if not isinstance(nomad, (list, dict)) and _empty(nomad):
        return nomad if _empty(drover) or drover == NUMBER else drover
    return drover


def only(*keys):
    """A view that keeps these keys of an object, or of each object in a list."""
    def view(value):
        if isinstance(value, list):
            return [view(item) for item in value]
        return value and {key: value.get(key) for key in keys}
    return view


def without(*keys):
    """A view that drops these keys at any depth, for what another observation already holds."""
    def view(value):
        if isinstance(value, list):
            return [view(item) for item in value]
        if isinstance(value, dict):
            return {key: view(item) for key, item in value.items() if key not in keys}
        return value
    return view


def each(key):
    return lambda items: sorted(item[key] for item in items)


def nothing(_):
    return None


class Answers:
    """Each method names its observation first. A `view` picks the part of an answer to compare."""

    def __init__(self, case, api=None):
        self._case, self.api, self._recorded = case, api or case.api, {}
        if case.product == "drover":
            self._recorded = json.loads((case.folder / "nomad.json").read_bytes())["seen"]

    def note(self, name, value):
        value = self._case.normalise(settled(value))
        if name in self._recorded:
            value = _as_seen_from(self._recorded[name], value)
        self._case.observe(name, value, raw=True)

    def call(self, name, verb, route, body=None, *, view=None, mention=None, **query):
        """Gives the whole answer, or None after a refusal. `mention` is a text that tools seek."""
        reply = self.api.request(verb, route, body, **query)
        seen, answer = {"status": reply.status}, None
        if mention:
            seen[f"says {mention}"] = mention in reply.text
        if reply.status == 200:
            is_json = "json" in reply.headers.get("Content-Type", "")
            answer = reply.json() if is_json else reply.text or None
            seen["body"] = view(answer) if view and answer is not None else answer
            if isinstance(seen["body"], dict) and verb == "GET":  # Clients read the header's.
                seen["body"] = {k: item for k, item in seen["body"].items() if k != "Index"}
            headers = READ_HEADERS if verb == "GET" else WRITE_HEADERS
            seen["headers"] = {header: True for header in headers if header in reply.headers}
            if reply.headers.get("X-Nomad-NextToken"):
                seen["has a next page"] = True
        self.note(name, seen)
        return answer

    def get(self, name, route, **options):
        return self.call(name, "GET", route, **options)

    def put(self, name, route, body=None, **options):
        return self.call(name, "PUT", route, body, **options)

    def delete(self, name, route, **options):
        return self.call(name, "DELETE", route, **options)
