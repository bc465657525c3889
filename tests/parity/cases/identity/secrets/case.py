"""Where a `secret` block's values are filled in, and when they are read."""

from e2e.harness.api import events
from parity.harness import environment

DB = {
    "user": "ann", "password": "p@ss=w0rd", "tls.mode": "strict", "shell": "/bin/sh",
    "route": "regions"}


def places(case):
    job_id = case.submit("places.nomad.hcl")
    (alloc,) = case.wait_for_allocs(job_id, "pending")
    case.wait_until(
        lambda: any(
            "identity-secrets/db" in event["DisplayMessage"]
            for event in events(case.api.alloc(alloc))),
        "an event that names the missing variable")
    case.observe("with no variable", case.api.alloc(alloc)["ClientStatus"])

    case.api.put_variable("identity-secrets/db", **DB)
    case.observe("argument", case.wait_for_file(alloc, "main/local/starts"))
    env = environment(case.read(alloc, "main/local/env"))
    case.observe("environment", {
        name: value for name, value in env.items()
        if name.startswith(("S_", "secret")) or name == "NOMAD_META_user"})
    case.observe("template", case.read(alloc, "main/local/rendered"))
    case.observe("artifact", case.read(alloc, "main/local/fetched").strip())
    case.observe("tags", case.api.wait_for_instances(1, "identity-secrets")[0]["Tags"])
    case.observe("shown by the API", [
        route for route in ("allocation/" + alloc["ID"], "job/" + job_id)
        if DB["password"] in case.api.request("GET", f"/v1/{route}").text])

    def starts():
        return case.read(alloc, "main/local/starts").split()

    case.api.put_variable("identity-secrets/db", **DB | {"user": "bob"})
    case.cli("alloc", "restart", alloc["ID"], check=True)
    case.wait_until(lambda: len(starts()) > 1, "a second start")
    case.observe("arguments after a change and a restart", starts())


def levels(case):
    for level in "job", "group":
        case.api.put_variable(f"identity-secrets/{level}", level=level)
    case.observe("inherited", case.wait_for_file(case.start(), "main/local/levels"))


def run(case):
    places(case)
    levels(case)
    case.observe("a missing key in config", case.finish("no-key.nomad.hcl")["ClientStatus"])
