"""Jobs with services, checks and an update block, and a base class for their tests."""

from .case import Case, ShowsFacts
from .jobs import SECOND, group
from .web import Web

# For the client block, so that checks go to the loopback address.
LOCAL = 'network_interface = "lo"\n'


def rolling(*tasks, name="app", update=None, **group_fields):
    """A job that changes by deployments. `update` adds to a quick update block."""
    quick = {"MaxParallel": 1, "MinHealthyTime": SECOND // 10}
    only = group(*tasks, Update=quick | (update or {}), **group_fields)
    return {"ID": name, "Type": "service", "TaskGroups": [only]}


def offer(*checks, name="web", **fields):
    """A service block."""
    return {"Name": name, "Provider": "nomad", "Checks": list(checks)} | fields


def check(kind, name="alive", **fields):
    """With the shortest interval allowed."""
    return {"Name": name, "Type": kind, "Interval": SECOND, "Timeout": 5 * SECOND} | fields


def http_check(web, path="/health", name="alive", **fields):
    """It asks the test's own web server, so the test decides how healthy the task is."""
    return check("http", name, PortLabel=str(web.port), Path=path) | fields


def script_check(script, name="alive", **fields):
    return check("script", name, Command="/bin/sh", Args=["-c", script], TaskName="main") | fields


class Serves(ShowsFacts):
    """Adds web servers to a case, and makes `drover` the client that `assert_shows` uses."""

    @property
    def cli(self):
        return self.drover

    def start_web(self, **options):
        web = Web(**options)
        self.addCleanup(web.close)
        return web


class ServiceCase(Serves, Case):
    """Has one durable agent, and a web server, `self.web`, for its checks."""

    def setUp(self):
        super().setUp()
        self.web = self.start_web()
        self.start_agent(client=LOCAL)
