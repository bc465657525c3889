"""Roles, and the tokens that hold them."""

from ...api.answers import Answers, each, only
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ..office import open_office, role

CLUSTER = GUARDED
ROLE, TOKEN = "/v1/acl/role", "/v1/acl/token"
LINKS = only("Policies", "Roles")


def records(office):
    see = office.see
    see.get("no roles", "/v1/acl/roles")
    dev = see.put("make", ROLE, role("dev", "jobs", "jobs") | {"Description": "Builds"})
    ops = office.api.put(ROLE, role("ops", "nodes"))
    route = f"{ROLE}/{dev['ID']}"
    see.get("by id", route)
    see.get("by name", f"{ROLE}/name/dev")
    see.get("list", "/v1/acl/roles", view=each("Name"))
    see.get("list by prefix", "/v1/acl/roles", prefix=dev["ID"][:8])
    see.get("unknown id", f"{ROLE}/{MISSING}")
    see.get("unknown name", f"{ROLE}/name/none")
    for name, body in {
            "a name in use": role("dev", "jobs"), "a bad name": role("a b", "jobs"),
            "no name": role("", "jobs"), "no policy": role("new"),
            "an unknown policy": role("new", "none"),
            "an unknown id": role("new", "jobs") | {"ID": MISSING},
            "a long description": role("new", "jobs") | {"Description": "x" * 257}}.items():
        see.put(f"make with {name}", ROLE, body)
    see.put("update with another's id", route, ops)
    office.refuses("update to a name in use", "PUT", route, dev | {"Name": "ops"})
    office.refuses("delete an unknown one", "DELETE", f"{ROLE}/{MISSING}")
    return dev, ops


def tokens(office, dev, ops):
    for name, fields in {
            "a role's id": {"Roles": [{"ID": dev["ID"]}]},
            "a role twice": {"Roles": [{"ID": dev["ID"]}, {"Name": "dev"}]},
            "an id and another's name": {"Roles": [{"ID": ops["ID"], "Name": "dev"}]},
            "a role and a policy": {"Roles": [{"Name": "dev"}], "Policies": ["nodes"]},
            "an unknown name": {"Roles": [{"Name": "none"}]},
            "an unknown id": {"Roles": [{"ID": MISSING}]},
            "management": {"Roles": [{"Name": "dev"}], "Type": "management"}}.items():
        body = {"Type": "client"} | fields
        if token := office.see.put(f"a token with {name}", TOKEN, body, view=LINKS):
            office.see.note(f"a token with {name} may", office.may(token))


def readers(case, token, dev, ops):
    for who, secret in ("a holder", token["SecretID"]), ("nobody", None), ("a stranger", MISSING):
        see = Answers(case, case.api.using(secret))
        see.get(f"list for {who}", "/v1/acl/roles", view=each("Name"))
        for name, route in {
                "dev by id": f"role/{dev['ID']}", "dev by name": "role/name/dev",
                "ops by id": f"role/{ops['ID']}", "ops by name": "role/name/ops",
                "dev's policy": "policy/jobs", "ops's policy": "policy/nodes"}.items():
            see.get(f"{name} for {who}", f"/v1/acl/{route}", view=only("Name"))
        see.get(f"own policies for {who}", "/v1/acl/policy/self", view=each("Name"))
        see.put(f"update for {who}", f"{ROLE}/{dev['ID']}", dev | role("dev", "nodes"))
        see.delete(f"delete for {who}", f"{ROLE}/{dev['ID']}")


def changes(case, office, token, dev):
    def note(when):
        holder.get(f"the token {when}", f"{TOKEN}/self", view=LINKS)
        see.note(f"the token {when} may", office.may(token))

    see, route = office.see, f"{ROLE}/{dev['ID']}"
    holder = Answers(case, case.api.using(token["SecretID"]))
    note("at first")
    see.put("update", route, dev | role("builders", "jobs", "nodes"))
    note("after an update")
    see.get("the old name", f"{ROLE}/name/dev")
    see.delete("delete a policy", "/v1/acl/policy/nodes")
    see.get("with a deleted policy", route, view=only("Policies"))
    note("after a policy has gone")
    see.delete("delete", route)
    office.api.put(ROLE, role("builders", "jobs"))
    note("after its role was deleted and made anew")


def run(case):
    with open_office(case) as office:
        dev, ops = records(office)
        case.alias(ops["ID"], "ops")
        tokens(office, dev, ops)
        token = office.api.put(TOKEN, {"Type": "client", "Roles": [{"Name": "dev"}]})
        readers(case, token, dev, ops)
        changes(case, office, token, dev)
