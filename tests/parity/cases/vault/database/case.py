"""Dynamic secrets: one for each task, renewed while it can be, and then replaced."""

import json
from datetime import datetime, timedelta

from e2e.harness.postgres import Postgres

from ..common import IDLE, WITH_VAULT, launch, lines_of, task, template

CLUSTER = WITH_VAULT
NAME = "vault-database"
TTL_SECONDS = 5


def user_of(role):
    whole = '{{ with secret "database/creds/%s" }}{{ toJSON . }}{{ end }}\n' % role
    name = '{{ with secret "database/creds/%s" }}{{ .Data.username }}{{ end }}' % role
    return task(
        f"cat local/out >> local/seen; {IDLE}", Vault={"Role": NAME},
        Templates=[template(whole), template(name, "local/name", ChangeMode="noop")])


def observe_leases(case, postgres):
    vault = case.vault
    vault.enable_database(postgres)
    vault.put_database_role("steady", ttl=f"{TTL_SECONDS}s")
    vault.put_database_role("ending", ttl=f"{TTL_SECONDS}s", max_ttl=f"{TTL_SECONDS}s")
    vault.put_role(NAME, {"database/creds/*": "read"})
    tasks = {"one": user_of("steady"), "two": user_of("steady"), "ending": user_of("ending")}
    allocs = launch(case, NAME, tasks, "running")

    def seen(name, count):
        return [json.loads(line) for line in lines_of(case, allocs[name], "main/local/seen", count)]

    def works(secret):
        return postgres.accepts(secret["Data"]["username"], secret["Data"]["password"])

    (one,), (two,) = seen("one", 1), seen("two", 1)
    case.alias(one["LeaseID"].rpartition("/")[2], "lease")
    for key, value in one["Data"].items():
        case.alias(value, key)
    case.observe("secret", one)
    case.observe("in another template", case.read(allocs["one"], "main/local/name"))
    case.observe("another task has another user", one["Data"] != two["Data"])

    def renewed_past_its_first_end():
        if not (lease := vault.lease(one["LeaseID"])):
            raise AssertionError("the lease ran out")
        issued = datetime.fromisoformat(lease["issue_time"])
        renewed = datetime.fromisoformat(lease["last_renewal"] or lease["issue_time"])
        return renewed - issued > timedelta(seconds=TTL_SECONDS)

    old, new = seen("ending", 2)
    case.observe("at its limit, a restart brings another user", old["Data"] != new["Data"])
    case.wait_until(lambda: not works(old), "the end of the old user")
    case.wait_until(renewed_past_its_first_end, "a late renewal")
    case.observe("renewed", {
        "works": works(one), "starts": case.read(allocs["one"], "main/local/seen").count("\n"),
        "leases": len(vault.leases("database/creds/steady"))})


def run(case):
    postgres = Postgres(case.sandbox)
    postgres.start()
    try:
        observe_leases(case, postgres)
    finally:
        case.api.request("DELETE", f"/v1/job/{NAME}")
        postgres.terminate()
