"""Stand-ins on loopback for the services that tell a machine of its own end.

They follow each cloud's documentation: EC2's user guide on interruption notices, rebalance
recommendations, scheduled events and IMDSv2; Compute Engine's pages on preemption and host
maintenance; and Azure's on Scheduled Events and the Instance Metadata Service.
"""

import json
import time
import uuid
from email.utils import formatdate
from urllib.parse import parse_qs, urlsplit

from .waiting import wait_until
from .web import Web, reply


def from_now(seconds):
    """The clouds state whole seconds."""
    return int(time.time()) + seconds


def as_json(value):
    return reply(200, json.dumps(value, indent=2).encode(), **{"Content-Type": "application/json"})


class MachineMetadata(Web):
    """`env` points an agent here."""

    # A request for this path counts as a reading. `trouble` answers only this one, so that errors
    # on other paths cannot hide what the agent makes of it.
    polled = None

    def __init__(self):
        super().__init__()
        self.trouble = None
        self.readings = 0
        self.otherwise = self._handle

    def _handle(self, request):
        target = urlsplit(request.path)
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        answer = self.answer(request, target.path, parse_qs(target.query), body)
        if (request.command, target.path) == ("GET", self.polled):
            answer = self.trouble or answer
            self.readings += 1
        answer(request)

    def answer(self, request, path, query, body):
        raise NotImplementedError

    def wait_for_readings(self, count=2):
        """By the second from now, the agent has acted on all that is served at present."""
        goal = self.readings + count
        wait_until(lambda: self.readings >= goal, f"{count} readings of {self.polled}")


class AwsMetadata(MachineMetadata):
    """Requires tokens, and lets them expire."""

    ROOT = "/latest/meta-data/"
    polled = ROOT + "spot/instance-action"

    def __init__(self):
        super().__init__()
        self.env = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url}
        self._expiries = {}
        self.withdraw()

    def answer(self, request, path, query, body):
        if (request.command, path) == ("PUT", "/latest/api/token"):
            return self._new_token(request.headers)
        if self._expiries.get(request.headers["X-aws-ec2-metadata-token"], 0) < time.monotonic():
            return reply(401)
        if request.command != "GET":
            return reply(405)
        item = self._items.get(path.removeprefix(self.ROOT))
        return reply(404) if item is None else as_json(item)

    def _new_token(self, headers):
        if "X-Forwarded-For" in headers:
            return reply(403)
        lifetime = headers.get("X-aws-ec2-metadata-token-ttl-seconds", "")
        if not lifetime.isdigit() or not 1 <= int(lifetime) <= 6 * 3600:
            return reply(400)
        token = uuid.uuid4().hex
        self._expiries[token] = time.monotonic() + int(lifetime)
        return reply(200, token.encode())

    @staticmethod
    def _iso_time(moment):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))

    @staticmethod
    def _event_time(moment):
        """The day has no leading zero."""
        return time.strftime("%-d %b %Y %H:%M:%S GMT", time.gmtime(moment))

    def interrupt(self, moment, action="terminate"):
        self._items["spot/instance-action"] = {"action": action, "time": self._iso_time(moment)}

    def advise(self):
        advice = {"noticeTime": self._iso_time(time.time())}
        self._items["events/recommendations/rebalance"] = advice

    def schedule(self, moment, code="system-reboot", state="active"):
        """Only an event after which the instance comes back has an end."""
        events = self._items["events/maintenance/scheduled"]
        mark = "" if state == "active" else f"[{state.title()}] "
        event = {
            "NotBefore": self._event_time(moment), "Code": code, "State": state,
            "Description": f"{mark}scheduled {code}",
            "EventId": f"instance-event-{len(events):017x}"}
        if code not in ("instance-stop", "instance-retirement"):
            event["NotAfter"] = self._event_time(moment + 1000)
        events.append(event)

    def withdraw(self):
        self._items = {"events/maintenance/scheduled": []}


class GcpMetadata(MachineMetadata):
    ROOT = "/computeMetadata/v1/instance/"
    polled = ROOT + "maintenance-event"

    def __init__(self):
        super().__init__()
        self.env = {"GCE_METADATA_HOST": self.url.removeprefix("http://")}
        self.withdraw()

    def answer(self, request, path, query, body):
        if request.headers["Metadata-Flavor"] != "Google" or "X-Forwarded-For" in request.headers:
            return reply(403)
        if request.command != "GET":
            return reply(405)
        if not (value := self._values.get(path.removeprefix(self.ROOT))):
            return reply(404)
        return reply(200, value.encode(), **{"Metadata-Flavor": "Google"})

    def preempt(self):
        self._values["preempted"] = "TRUE"

    def maintain(self, policy, window=None):
        """`policy` is MIGRATE or TERMINATE. Only some machines are told the `window`'s start."""
        start = window and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(window))
        self._values["upcoming-maintenance"] = start and json.dumps({"windowStartTime": start})
        self._values["maintenance-event"] = f"{policy}_ON_HOST_MAINTENANCE"

    def withdraw(self):
        self._values = {"preempted": "FALSE", "maintenance-event": "NONE"}


class AzureMetadata(MachineMetadata):
    """An instance of a scale set. An approved event stays scheduled, as on a shared host.

    `approvals` has the time at which each event was first approved, by its id.
    """

    NAME, NEIGHBOUR = "Workers_1", "Workers_10"
    polled = "/metadata/scheduledevents"

    # Older versions of the two APIs lack event types or fields, so they are not imitated.
    EVENTS_VERSIONS = ["2020-07-01"]
    INSTANCE_VERSIONS = ["2021-02-01", "2021-12-13", "2023-07-01", "2025-04-07"]

    def __init__(self):
        super().__init__()
        self.env = {"DROVER_AZURE_METADATA_ENDPOINT": self.url}
        self.approvals = {}
        self.first_delay = 0  # The first question turns the service on.
        self._events, self._incarnation = [], 1

    def answer(self, request, path, query, body):
        versions = self.EVENTS_VERSIONS if path == self.polled else self.INSTANCE_VERSIONS
        if (request.headers["Metadata"] != "true" or "X-Forwarded-For" in request.headers
                or query.get("api-version") not in [[version] for version in versions]):
            return reply(400)
        if (request.command, path) == ("GET", "/metadata/instance/compute/name"):
            return reply(200, self.NAME.encode()) if query.get("format") == ["text"] else reply(400)
        if (request.command, path) == ("POST", self.polled):
            return self._approve(body)
        if (request.command, path) != ("GET", self.polled):
            return reply(404)
        delay, self.first_delay = self.first_delay, 0
        self.closed.wait(delay)
        return as_json({"DocumentIncarnation": self._incarnation, "Events": self._events})

    def _approve(self, body):
        try:
            ids = {each["EventId"] for each in json.loads(body)["StartRequests"]}
        except (ValueError, KeyError, TypeError):
            return reply(400)
        if not ids <= {event["EventId"] for event in self._events}:
            return reply(400)
        self.approvals = dict.fromkeys(ids, time.time()) | self.approvals
        return reply(200)

    def schedule(self, moment, kind="Preempt", machines=(NAME,)):
        """Returns the event's id. With no moment it has started, as after a hardware failure."""
        event = {
            "EventId": str(uuid.uuid4()).upper(), "EventType": kind,
            "EventStatus": "Scheduled" if moment else "Started",
            "NotBefore": formatdate(moment, usegmt=True) if moment else "",
            "ResourceType": "VirtualMachine", "Resources": list(machines),
            "Description": "", "EventSource": "Platform", "DurationInSeconds": -1}
        self._publish([*self._events, event])
        return event["EventId"]

    def withdraw(self):
        self._publish([])

    def _publish(self, events):
        self._events, self._incarnation = events, self._incarnation + 1
