"""Where a task finds its tokens, what they claim, and the keys that verify them."""

import re

from parity.harness import SMALL_ROOT, Cluster, environment
from parity.harness.findings import ownership

from .. import signed

CLUSTER = Cluster(config=SMALL_ROOT)
TASKS = "none", "main", "user", "exec"


def files(folder):
    return [
        path for pattern in ("secrets/nomad_*", "local/*.jwt") for path in folder.glob(pattern)]


def mode_and_user(path):
    return ownership(path).partition(":")[0]


def tokens_of(case, alloc, task):
    env = environment(case.wait_for_file(alloc, f"{task}/local/env"))
    folder = case.alloc_dir(alloc) / task
    tokens = {name: value for name, value in env.items() if name.startswith("NOMAD_TOKEN")}
    tokens |= {str(path.relative_to(folder)): path.read_text() for path in files(folder)}
    case.observe(f"tokens of {task}", {
        place: signed.described(case.api, token) for place, token in tokens.items()})
    case.observe(f"address for {task}", env.get("NOMAD_UNIX_ADDR"))
    if task != "exec":  # What matters there is that the task's user can reach them.
        case.observe(f"files of {task}", {
            path.name: mode_and_user(path)
            for path in (*files(folder), folder / "secrets/api.sock")})
    return tokens


def children(case):
    for kind, action in ("dispatched", "dispatch"), ("periodic", "periodic/force"):
        parent = case.submit(f"{kind}.nomad.hcl")
        case.api.put(f"/v1/job/{parent}/{action}", {})
        (child,) = case.wait_until(lambda: case.api.job_ids(prefix=f"{parent}/"), "a child")
        (alloc,) = case.wait_for_allocs(child, "complete")
        case.alias_alloc(alloc, kind)
        case.observe(kind, signed.described(case.api, case.read(alloc, "main/local/copy")))


def keys(case):
    reply = case.api.request("GET", signed.JWKS)
    case.observe("keys", [
        key | {"n": signed.number(key["n"]).bit_length()} for key in reply.json()["keys"]])
    case.observe("headers of the keys", {
        "type": reply.headers["Content-Type"],
        "may be cached": bool(re.fullmatch(r"max-age=\d+", reply.headers["Cache-Control"] or ""))})
    case.observe("a write to the keys", case.api.request("POST", signed.JWKS).status)
    case.observe("discovery with no issuer", case.api.request("GET", signed.DISCOVERY).status)


def run(case):
    alloc = case.start()
    tokens = {task: tokens_of(case, alloc, task) for task in TASKS}
    main, isolated = tokens["main"], tokens["exec"]
    case.observe("are the same token", {
        "default": main["NOMAD_TOKEN"] == main["secrets/nomad_token"],
        "named": main["NOMAD_TOKEN_one"] == main["secrets/nomad_one.jwt"],
        "in a template": main["NOMAD_TOKEN_one"] == case.read(alloc, "main/local/rendered"),
        "read under exec": isolated["NOMAD_TOKEN_one"] == case.read(alloc, "exec/local/copy")})
    case.observe("the socket under exec", case.read(alloc, "exec/local/socket"))
    case.observe("distinct ids", len({signed.claims(token)["jti"] for token in main.values()}))
    shown = case.api.request("GET", f"/v1/allocation/{alloc['ID']}").text
    case.observe("tokens in the API", [place for place, token in main.items() if token in shown])
    children(case)
    keys(case)
