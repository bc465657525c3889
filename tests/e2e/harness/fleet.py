"""A `drover fleet` process: many nodes that only pretend to run tasks."""

from .agent import Daemon, drover_binary


class Fleet(Daemon):
    """Its nodes are called `name`-0 and so on. Keyword arguments are the command's flags."""

    is_server = False

    def __init__(self, sandbox, api, count, name, meta=None, **flags):
        self._api = api
        self.names = [f"{name}-{number}" for number in range(count)]
        command = [drover_binary(), "fleet", "-address", api.address]
        for flag, value in ({"nodes": count, "name": name} | flags).items():
            command += [f"-{flag.replace('_', '-')}", str(value)]
        for key, value in (meta or {}).items():
            command += ["-meta", f"{key}={value}"]
        super().__init__(sandbox, name, command)

    def ready(self):
        ready = {node["Name"] for node in self._api.get("/v1/nodes") if node["Status"] == "ready"}
        return ready.issuperset(self.names)
