"""The socket that a task finds among its secrets."""

from e2e.harness.task_api import TaskApi


def task_api(case, alloc, task="main"):
    """It sends the task's default token, if that is in a file."""
    return TaskApi(
        case.alloc_dir(alloc) / task / "secrets", case.read(alloc, f"{task}/secrets/nomad_token"))


def statuses(api, *routes, **query):
    return {route: api.request("GET", route, **query).status for route in routes}
