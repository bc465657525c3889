"""Running a command while holding a variable's lock."""

from ...api.answers import only
from ..shell import Shell

PATH = "cli-lock"


def run(case):
    shell = Shell(case)
    shell.text(
        f"var lock {PATH}/a echo ran", f"var lock {PATH}/a 'echo $((1 + 1)); exit 3'",
        f"var lock -shell=false {PATH}/a /bin/echo 'a  b' '$c'",
        f"var lock -shell=false {PATH}/a /none", f"var lock {PATH}/a",
        f"var lock -ttl 1s {PATH}/a true", f"var lock -ttl soon {PATH}/a true")
    shell.json(f"var get -out json {PATH}/a", only("Path", "Lock"))
    inside = case.cli(
        "var", "lock", "-ttl", "20s", "-delay", "1s", "-shell=false", f"{PATH}/a", str(case.binary),
        "var", "get", "-out", "json", f"{PATH}/a", check=True)
    shell.note("the lock while it is held", inside.json()["Lock"])

    case.api.put(f"/v1/var/{PATH}/held", {"Lock": {"TTL": "1h"}}, **{"lock-acquire": ""})
    shell.text(f"var lock -early-return {PATH}/held echo ran")
    shell.code(f"var put -force {PATH}/held a=b", f"var purge {PATH}/held")

    shell.do(f"var put {PATH}/items key=value")
    shell.do(f"var lock {PATH}/items true")
    shell.note("items after a lock", case.api.get(f"/v1/var/{PATH}/items").get("Items") or {})
