"""A token is kept alive, and what happens to a task when it needs a new one."""

from e2e.harness.api import events

from ..common import WITH_VAULT, launch, lines_of, task, template

CLUSTER = WITH_VAULT
NAME = "vault-renewal"
SCRIPT = """
trap 'echo signal "$(cat secrets/vault_token)" >> local/notes' USR1
echo start "$VAULT_TOKEN" >> local/notes
while :; do sleep 0.1; done
"""
SHOWN = template('{{ env "VAULT_TOKEN" }}')
TASKS = {
    "kept": task(SCRIPT, Vault={"Role": NAME}),
    "restart": task(SCRIPT, Vault={"Role": NAME}),
    "signal": task(SCRIPT, Vault={"Role": NAME, "ChangeMode": "signal", "ChangeSignal": "SIGUSR1"}),
    "noop": task(SCRIPT, Vault={"Role": NAME, "ChangeMode": "noop"}),
    "template": task(SCRIPT, Vault={"Role": NAME, "ChangeMode": "noop"}, Templates=[SHOWN]),
    "expiring": task(SCRIPT, Vault={"Role": NAME, "AllowTokenExpiration": True}),
    "limited": task(SCRIPT, Vault={"Role": f"{NAME}-limited"}),
}
REVOKED = "restart", "signal", "noop", "template"
NOTED_TWICE = "restart", "signal", "template", "limited"


def run(case):
    vault = case.vault
    vault.put_role(NAME, token_period="6s")
    vault.put_role(f"{NAME}-limited", token_period="4s", token_explicit_max_ttl="6s")
    allocs = launch(case, NAME, TASKS, "running")
    first = {
        name: lines_of(case, alloc, "main/local/notes", 1)[0].split()[1]
        for name, alloc in allocs.items()}

    def in_file(name):
        return case.read(allocs[name], "main/secrets/vault_token")

    def age(name, token):
        return "first" if token == first[name] else "new"

    def outlived_its_period():
        known = vault.token(first["kept"])
        return not known or known.get("last_renewal_time", 0) > known["creation_time"] + 3

    for name in REVOKED:
        vault.revoke_token(first[name])
    for name in REVOKED:
        case.wait_until(lambda: in_file(name) not in (first[name], "", None), f"a token for {name}")
    case.observe("new tokens work", {name: bool(vault.token(in_file(name))) for name in REVOKED})
    for name in NOTED_TWICE:
        lines_of(case, allocs[name], "main/local/notes", 2)
    case.wait_until(lambda: not vault.token(first["expiring"]), "a token to expire")
    case.wait_until(outlived_its_period, "a late renewal")
    case.observe("the kept token works", bool(vault.token(first["kept"])))

    for name, alloc in allocs.items():
        notes = [line.split() for line in case.read(alloc, "main/local/notes").splitlines()]
        if name == "limited":
            del notes[2:]  # It goes on being restarted.
        case.observe(name, {
            "notes": [f"{what} with the {age(name, token)} token" for what, token in notes],
            "file": age(name, in_file(name))})

    def event_types(name, last):
        """Those since the first start, once the server has heard of `last`."""
        def reported():
            kinds = [event["Type"] for event in events(case.api.alloc(allocs[name]))]
            kinds = kinds[kinds.index("Started") + 1:]
            return kinds if last in kinds else None

        return case.wait_until(reported, f"the event {last}")

    case.observe("events", {
        "restart": event_types("restart", "Started"), "signal": event_types("signal", "Signaling")})
    case.api.stop(NAME)
