"""Rotating and removing keys, and discovery with an issuer."""

import time

from parity.harness import Cluster

from ...api.answers import Answers, without
from ...commands.shell import Shell, words
from .. import signed

CLUSTER = Cluster(alone=True, config="""
server {
  oidc_issuer                 = "https://issuer.test:4646/cluster"
  root_key_gc_interval        = "20m"
  root_key_gc_threshold       = "2h"
  root_key_rotation_threshold = "1000h"
}
""")
KEYRING = "/v1/operator/keyring"
COMMAND = "operator root keyring"


class Keyring:
    """Gives each key a name, since their ids come in no order."""

    def __init__(self, case):
        self._case, self.ids = case, {}

    def states(self):
        return {key["KeyID"]: key["State"] for key in self._case.api.get(f"{KEYRING}/keys")}

    def name_newest(self, name):
        (self.ids[name],) = self.states().keys() - self.ids.values()
        self._case.alias_id(self.ids[name], name)

    def rotate(self, name, flags):
        printed = Shell(self._case).do(f"{COMMAND} rotate {flags}").stdout
        self.name_newest(name)
        self._case.observe(f"rotate {flags}", words(printed))

    def observe(self, when):
        self._case.wait_until(lambda: "rekeying" not in self.states().values(), "a rekeying")
        published = signed.published(self._case.api)
        self._case.observe(f"keys {when}", {
            key: {"state": state, "published": key in published}
            for key, state in self.states().items()})
        self._case.observe(f"count of published keys {when}", len(published))


def new_token(case, round_name):
    """The token of an allocation that replaces any earlier one."""
    def running():
        version = case.api.get(f"/v1/job/{job_id}")["Version"]
        return [
            alloc for alloc in case.api.allocs(job_id)
            if (alloc["JobVersion"], alloc["ClientStatus"]) == (version, "running")]

    job_id = case.submit(round=round_name)
    (alloc,) = case.wait_until(running, "a new allocation")
    return case.read(alloc, "main/secrets/nomad_token")


def mistakes(case, shell, keyring):
    shell.code(*(f"{COMMAND} {rest}" for rest in (
        "rotate", "rotate -full", "rotate -now -prepublish 1h", "rotate -prepublish 1h -full",
        "list more", "remove", "remove absent", f"remove {keyring.ids['first']}")))
    case.observe("a wrong verb", {
        route: case.api.request(verb, f"{KEYRING}/{route}").status
        for verb, route in (("GET", "rotate"), ("PUT", "keys"))})
    case.observe("a time that is no number is refused", case.api.request(
        "PUT", f"{KEYRING}/rotate", publish_time="soon").status >= 400)
    keyring.observe("after the mistakes")


def run(case):
    see, shell, keyring = Answers(case), Shell(case), Keyring(case)
    discovery = case.api.get(signed.DISCOVERY)
    algorithms = discovery.pop("id_token_signing_alg_values_supported")
    case.observe("discovery", discovery | {"offers RS256": "RS256" in algorithms})
    keyring.name_newest("first")
    see.get("keys", f"{KEYRING}/keys", view=without("Algorithm"))
    shell.text(f"{COMMAND} list", f"{COMMAND} list -verbose", view=words)
    case.api.put_variable("early", sealed="by the first key")
    old = new_token(case, "one")
    case.observe("token", signed.described(case.api, old))
    mistakes(case, shell, keyring)

    keyring.rotate("second", "-now")
    keyring.rotate("future", "-prepublish 1h -verbose")
    keyring.observe("after two rotations")
    case.observe("the old token verifies", signed.verifies(case.api, old))
    shell.code(f"{COMMAND} remove {keyring.ids['first']}", when="in use")
    new = new_token(case, "two")
    case.observe("signer of a new token", signed.header(new)["kid"])

    case.api.put_variable("late", sealed="by the second key")
    keyring.rotate("third", "-now -full")
    keyring.observe("after a full rotation")
    # The first key also signed the identity of Nomad's node, which could then stop nothing.
    case.api.stop("identity-keyring")
    case.wait_for_allocs("identity-keyring", "complete", count=2)
    shell.text(
        f"{COMMAND} remove {keyring.ids['future']}",
        f"{COMMAND} remove -force {keyring.ids['first']}")
    keyring.observe("after two removals")
    case.observe("verify at last", {
        "old": signed.verifies(case.api, old), "new": signed.verifies(case.api, new)})
    case.observe("variables", [case.api.get(f"/v1/var/{p}")["Items"] for p in ("early", "late")])

    view = without("Algorithm", "CreateIndex", "ModifyIndex")
    see.put("rotate by the API", f"{KEYRING}/rotate", view=view)
    later = time.time_ns() + 3600 * 10**9
    answer = see.put("prepublish by the API", f"{KEYRING}/rotate", view=view, publish_time=later)
    key = answer["Key"]
    case.observe("the time is kept", key["PublishTime"] == later)
    see.delete("remove by the API", f"{KEYRING}/key/{key['KeyID']}", view=lambda _: None)
