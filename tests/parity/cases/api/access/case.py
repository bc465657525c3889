"""Policies and tokens, and the capabilities that routes ask for."""

import json

from .. import jobs
from ..answers import Answers, each, only, without
from ..guarded import GUARDED, guarded_server, wait_for_keyring

CLUSTER = GUARDED
RULES = 'namespace "default" {\n  %s\n}\n'
GRANTS = [
    "list-jobs", "read-job", "list-jobs read-job", "list-scaling-policies", "read-scaling-policy",
    "read-job-scaling", "scale-job", "submit-job", "tag-job-version", "parse-job"]


def records(case, see):
    policy = {"Name": "read", "Description": "Reads", "Rules": RULES % 'policy = "read"'}
    see.put("make a policy", "/v1/acl/policy/read", policy)
    see.put("bad rules", "/v1/acl/policy/bad", {"Name": "bad", "Rules": RULES % 'policy = "x"'})
    see.get("policy", "/v1/acl/policy/read", view=without("RulesJSON"))
    see.get("policies", "/v1/acl/policies")
    see.get("no policy", "/v1/acl/policy/none")
    body = {"Name": "reader", "Type": "client", "Policies": ["read"], "ExpirationTTL": "1h"}
    token = see.put("make a token", "/v1/acl/token", body)
    route = f"/v1/acl/token/{token['AccessorID']}"
    see.put("a token with no policy", "/v1/acl/token", {"Type": "client"})
    see.put("rename a token", route, token | {"Name": "renamed"}, view=only("Name", "Policies"))
    see.get("token", route)
    see.get("tokens", "/v1/acl/tokens", prefix=token["AccessorID"][:8])
    see.get("no token", f"/v1/acl/token/{jobs.MISSING}")
    see.put("join token", "/v1/acl/identity/client-introduction-token", {"NodeName": "two"},
            view=lambda answer: bool(answer["JWT"]))

    reader = Answers(case, case.api.using(token["SecretID"]))
    reader.get("own token", "/v1/acl/token/self", view=only("Name", "SecretID"))
    reader.get("own policies", "/v1/acl/policy/self", view=each("Name"))
    reader.get("tokens for a reader", "/v1/acl/tokens")
    Answers(case).get("jobs for a bearer", "/v1/jobs", headers={
        "Authorization": f"Bearer {token['SecretID']}"})
    Answers(case).get("jobs for nobody", "/v1/jobs")
    see.delete("delete a token", route)
    reader.get("jobs for a deleted token", "/v1/jobs")
    see.delete("delete a policy", "/v1/acl/policy/read")


def holder(api, name, rule):
    api.put(f"/v1/acl/policy/{name}", {"Name": name, "Rules": RULES % rule})
    return api.using(api.put("/v1/acl/token", {"Type": "client", "Policies": [name]})["SecretID"])


def capabilities(see):
    api, text = see.api, jobs.source("scaled", "app")
    api.register(jobs.parse(api, text))
    policy = api.get("/v1/job/app")["TaskGroups"][0]["Scaling"].get("ID", jobs.MISSING)
    calls = {
        "list jobs": ("GET", "/v1/jobs"), "read the job": ("GET", "/v1/job/app"),
        "parse": ("PUT", "/v1/jobs/parse", {"JobHCL": text}),
        "list policies": ("GET", "/v1/scaling/policies"),
        "read the policy": ("GET", f"/v1/scaling/policy/{policy}"),
        "read the scale": ("GET", "/v1/job/app/scale"),
        "scale": ("PUT", "/v1/job/app/scale", {"Target": {"Group": "web"}}),
        "tag": ("PUT", "/v1/job/app/versions/first/tag", {"Version": 0}),
        "list actions": ("GET", "/v1/job/app/actions")}
    rules = {grant: f"capabilities = {json.dumps(grant.split())}" for grant in GRANTS}
    rules |= {f"policy {name}": f'policy = "{name}"' for name in ("read", "scale", "write")}
    for name, rule in rules.items():
        user = holder(api, name.replace(" ", "-"), rule)
        see.note(f"{name} may", [
            what for what, call in calls.items() if user.request(*call).status == 200])


def locks(case, see):
    for grant in "read", "write":
        rule = f'variables {{\n path "*" {{ capabilities = ["{grant}"] }}\n}}'
        user = Answers(case, holder(see.api, f"variables-{grant}", rule))
        user.put(f"lock with {grant}", f"/v1/var/{grant}", {"Items": {"a": "b"}},
                 view=only("Lock"), **{"lock-acquire": ""})
        see.api.put(f"/v1/var/held/{grant}", {"Items": {"a": "b"}}, **{"lock-acquire": ""})
        user.get(f"another's lock with {grant}", f"/v1/var/held/{grant}", view=only("Lock"))
        user.get(f"listed locks with {grant}", "/v1/vars", prefix="held", view=only("Lock"))


def run(case):
    with guarded_server(case):
        root = Answers(case).put("bootstrap", "/v1/acl/bootstrap")
        Answers(case).put("bootstrap again", "/v1/acl/bootstrap")
        see = Answers(case, case.api.using(root["SecretID"]))
        wait_for_keyring(case, see.api)
        records(case, see)
        capabilities(see)
        locks(case, see)
