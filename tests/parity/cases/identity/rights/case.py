"""What a task's token may do with ACLs on: by default, and with policies bound to it."""

from e2e.harness.api import events

from ...api.answers import Answers, only
from ...api.guarded import GUARDED
from ...api.jobs import MISSING
from ...commands.shell import Shell, words
from .. import signed
from ..guarded import guarded_node
from ..task_api import statuses, task_api

CLUSTER = GUARDED
OWN = "nomad/jobs/app"
PATHS = (
    "nomad/jobs", OWN, f"{OWN}/web", f"{OWN}/web/main", f"{OWN}/web/main/more", f"{OWN}/web/side",
    f"{OWN}2", "nomad/jobs/parent", "shared/reader")
ROUTES = (
    "services", "service/app", "jobs", "job/app", "job/app/services", "allocations",
    "evaluations", "deployments", "nodes", "namespace/default", "regions", "status/leader",
    "agent/health", "agent/self", "agent/members", "client/metadata", "acl/token/self",
    "acl/tokens", "operator/keyring/keys", "operator/scheduler/configuration")
READ = """namespace "%s" {
  variables {
    path "%s" {
      capabilities = ["read"]
    }
  }
}
"""
BINDINGS = {
    "namespace": "-namespace default",
    "job": "-namespace default -job app",
    "group": "-namespace default -job app -group web",
    "task": "-namespace default -job app -group web -task main",
    "parent": "-namespace default -job parent",
    "other-group": "-namespace default -job app -group db",
    "other-namespace": "-namespace far -job app",
    "unbound": ""}


def readable(api, paths, **query):
    found = statuses(api, *(f"/v1/var/{path}" for path in paths), **query)
    return {route.removeprefix("/v1/var/"): status for route, status in found.items()}


def listed(api, **query):
    return [f"{each['Path']}@{each['Namespace']}" for each in api.get("/v1/vars", **query)]


def names(api, route):
    return sorted(each["Name"] for each in api.get(route) or [])


def strangers(case, api):
    # The claims are the task's own, but no key signed them.
    damaged = api.token[:-8] + ("A" if api.token[-8] != "A" else "B") + api.token[-7:]
    route = f"/v1/var/{OWN}"
    case.observe("on the socket", {
        "no token": statuses(api.using(None), route, "/v1/agent/health"),
        "an unknown token": statuses(api.using(MISSING), route, "/v1/agent/health"),
        "a management token": statuses(api.using(case.api.token), "/v1/jobs"),
        "a bearer": api.using(None).request(
            "GET", route, headers={"Authorization": f"Bearer {api.token}"}).status,
        "a damaged token is refused": api.using(damaged).request("GET", route).status >= 400})
    case.observe("on the port", {
        "no token": statuses(case.api.using(None), route, signed.JWKS),
        "the task's token": statuses(case.api.using(api.token), route, "/v1/jobs"),
        "a damaged token": statuses(case.api.using(damaged), route)})


def defaults(case, alloc, api):
    case.observe("routes", statuses(api, *(f"/v1/{route}" for route in ROUTES)))
    case.observe("empty lists", {
        route: names(api, f"/v1/{route}")
        for route in ("namespaces", "node/pools", "acl/policies", "acl/policy/self")})
    case.observe("variables", readable(api, (*PATHS, "absent")))
    case.observe("far variables", readable(api, PATHS[:2], namespace="far"))
    case.observe("lists", {
        space: listed(api, namespace=space) for space in ("default", "far", "*")})
    case.observe("a template's list", case.read(alloc, "main/local/listed").split())
    (instance,) = api.wait_for_instances(1, "app")
    case.observe("far services", statuses(api, "/v1/services", "/v1/service/app", namespace="far"))
    case.observe("writes", {
        "a variable": api.request("PUT", f"/v1/var/{OWN}", {"Items": {"a": "b"}}).status,
        "its removal": api.request("DELETE", f"/v1/var/{OWN}").status,
        "a service's removal": api.request("DELETE", f"/v1/service/app/{instance['ID']}").status,
        "a rotation": api.request("PUT", "/v1/operator/keyring/rotate").status})
    named = api.using(case.read(alloc, "main/secrets/nomad_other.jwt"))
    case.observe("a named identity", readable(named, (OWN, f"{OWN}2")))


def bind(case, name, flags, rules):
    case.cli("acl", "policy", "apply", *flags.split(), name, "-", stdin=rules, check=True)


def records(case):
    see, shell, rules = Answers(case), Shell(case), READ % ("default", "none")
    see.get("policy", "/v1/acl/policy/task", view=only("Name", "JobACL"))
    see.get("policies", "/v1/acl/policies", view=only("Name", "JobACL"))
    shell.text("acl policy info job", view=lambda text: [
        line for line in words(text) if line and "Index" not in line])
    shell.code(*(f"acl policy apply {flags} bad -" for flags in (
        "-job app", "-namespace default -group web", "-namespace default -job app -task main")),
        stdin=rules)
    for name, bound in (
            ("namespace", {"JobID": "app"}), ("job", {"Namespace": "default", "Group": "web"}),
            ("group", {"Namespace": "default", "JobID": "app", "Task": "main"})):
        policy = {"Name": "bad", "Rules": rules, "JobACL": bound}
        see.put(f"a binding with no {name}", "/v1/acl/policy/bad", policy)


def bindings(case, holders):
    for name, flags in BINDINGS.items():
        case.api.put_variable(f"bound/{name}", place="near")
        bind(case, name, flags, READ % ("default", f"bound/{name}"))
    for holder, api in holders.items():
        case.observe(f"bound to {holder}", {
            "reads": readable(api, (f"bound/{name}" for name in BINDINGS)),
            "lists": listed(api, prefix="bound"), "own policies": names(api, "/v1/acl/policy/self"),
            "policies": names(api, "/v1/acl/policies"),
            "texts": statuses(api, "/v1/acl/policy/task", "/v1/acl/policy/unbound")})
    records(case)
    bind(case, "job", BINDINGS["job"], 'namespace "default" {\n  policy = "read"\n}\n')
    case.observe("after a change", statuses(holders["main"], "/v1/job/app", "/v1/var/bound/job"))
    case.api.request("DELETE", "/v1/acl/policy/job")
    case.observe("after a removal", statuses(holders["main"], "/v1/job/app"))


def readers(case, job_id):
    def groups():
        return {alloc["TaskGroup"]: alloc for alloc in case.api.allocs(job_id)}

    def is_waiting(alloc):
        return any("shared/reader" in event["DisplayMessage"] for event in events(alloc))

    (allowed,) = case.wait_for_allocs(job_id, "complete")
    case.observe("a bound reader", case.read(allowed, "main/local/seen").splitlines())
    case.wait_until(
        lambda: all(is_waiting(groups()[f"denied-{way}"]) for way in ("template", "secret")),
        "events that name the denied variable")
    case.observe("readers", {name: alloc["ClientStatus"] for name, alloc in groups().items()})


def ending(case, alloc, api, neighbour):
    """`neighbour` is the socket of a task that still runs."""
    route, port = "/v1/var/nomad/jobs/parent", case.api.using(api.token)
    case.observe("a child", [
        api.request("GET", path).status
        for path in (route, f"/v1/var/nomad/jobs/{alloc['JobID']}")])
    case.api.stop(alloc["JobID"])
    case.wait_for_file(alloc, "main/local/state", "stopping")
    case.observe("during the grace", [each.request("GET", route).status for each in (api, port)])
    (case.alloc_dir(alloc) / "main/local/leave").touch()
    case.wait_for_allocs(alloc["JobID"], "complete")
    case.observe("after the end", statuses(port, route, "/v1/services"))
    case.observe("after the end, a socket refuses it", neighbour.using(api.token).request(
        "GET", route).status >= 400)


def run(case):
    with guarded_node(case):
        case.api.put("/v1/namespace/far", {"Name": "far"})
        for space, place in ("default", "near"), ("far", "far"):
            for path in (*PATHS, "shared/hidden"):
                case.api.put(f"/v1/var/{path}", {"Items": {"place": place}}, namespace=space)
        bind(case, "reader", "-namespace default -job reader -group allowed",
             READ % ("*", "shared/reader"))
        reader = case.submit("reader.nomad.hcl")
        parent = case.submit("child.nomad.hcl")
        child_id = case.api.put(f"/v1/job/{parent}/dispatch", {})["DispatchedJobID"]
        alloc = case.start()
        (child,) = case.wait_for_allocs(child_id, "running")
        case.wait_for_file(child, "main/local/state")
        case.wait_until(lambda: all(
            state["State"] == "running" for state in case.api.alloc(alloc)["TaskStates"].values()),
            "both tasks")
        holders = {
            "main": task_api(case, alloc), "side": task_api(case, alloc, "side"),
            "child": task_api(case, child)}
        strangers(case, holders["main"])
        defaults(case, alloc, holders["main"])
        readers(case, reader)
        bindings(case, holders)
        ending(case, child, holders["child"], holders["main"])
