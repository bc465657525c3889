"""With ACLs off, a task reads every variable, and its socket takes any token but needs one."""

from parity.harness import Cluster

from ..task_api import statuses, task_api

CLUSTER = Cluster(alone=True)  # Other cases must not meet its namespace.
SHARED = "identity-no-acls/db"
ROUTES = "/v1/agent/health", "/v1/jobs", f"/v1/var/{SHARED}", "/.well-known/jwks.json"


def run(case):
    case.api.put("/v1/namespace/identity-far", {"Name": "identity-far"})
    case.api.put(f"/v1/var/{SHARED}", {"Items": {"place": "far"}}, namespace="identity-far")
    case.api.put_variable(SHARED, place="near")
    case.api.put_variable("nomad/jobs/identity-no-acls-2", place="next door")
    alloc = case.start()
    case.observe("template", case.read(alloc, "main/local/read").splitlines())
    case.observe("secret", case.wait_for_file(alloc, "main/local/secret"))

    api = task_api(case, alloc)
    case.observe("no token", statuses(api.using(None), *ROUTES))
    case.observe("any text as a token", statuses(api.using("text"), *ROUTES))
    case.observe("its token", statuses(api, *ROUTES))
    api.put_variable("identity-no-acls/written", by="the task")
    case.observe("a write", case.api.get("/v1/var/identity-no-acls/written")["Items"])
