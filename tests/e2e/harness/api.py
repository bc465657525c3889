"""A client for the HTTP API."""

import http.client
import json
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from .sandbox import LOOPBACK
from .waiting import PATIENCE_SECONDS, wait_until

NO_ANSWER = (OSError, http.client.HTTPException)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        if self.status != 200:
            raise AssertionError(f"expected 200, got {self.status}: {self.text[:500]}")
        return json.loads(self.text or "null")

    @property
    def index(self):
        return int(self.headers["X-Nomad-Index"])


def events(alloc, task="main", kind=None):
    """A task's events, oldest first: all of them, or those of one type."""
    state = (alloc.get("TaskStates") or {}).get(task) or {}
    return [event for event in state.get("Events") or [] if kind in (None, event["Type"])]


def describe(alloc):
    history = {
        task: [event["DisplayMessage"] for event in events(alloc, task)]
        for task in alloc.get("TaskStates") or {}
    }
    return f"{alloc['Name']} {alloc['DesiredStatus']}/{alloc['ClientStatus']} {history}"


class Api:
    """Keyword arguments that a method does not name become query parameters.

    `tls` is an `ssl.SSLContext`.
    """

    def __init__(self, port, host=LOOPBACK, token=None, tls=None):
        self.port, self.host, self.token, self.tls = port, host, token, tls
        self.address = f"{'https' if tls else 'http'}://{host}:{port}"

    def using(self, token):
        return Api(self.port, self.host, token, self.tls)

    def connect(self, timeout=PATIENCE_SECONDS):
        if self.tls:
            return http.client.HTTPSConnection(
                self.host, self.port, timeout=timeout, context=self.tls)
        return http.client.HTTPConnection(self.host, self.port, timeout=timeout)

    def headers(self):
        return {"X-Nomad-Token": self.token} if self.token else {}

    def request(self, verb, route, body=None, headers=None, timeout=PATIENCE_SECONDS, **query):
        """Accepts any status. A dict is sent as JSON, and an iterator in chunks."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        target = quote(route) + (f"?{urlencode(query)}" if query else "")
        with closing(self.connect(timeout)) as connection:
            connection.connect()
            with suppress(BrokenPipeError, ConnectionResetError):  # A refusal may come early.
                connection.request(verb, target, body, self.headers() | (headers or {}))
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
            return Reply(response.status, response.headers, text)

    def get(self, route, **query):
        return self.request("GET", route, **query).json()

    def put(self, route, body=None, **query):
        return self.request("PUT", route, body, **query).json()

    def register(self, job):
        return self.put("/v1/jobs", {"Job": job})

    def stop(self, job_id="app", **query):
        return self.request("DELETE", f"/v1/job/{job_id}", **query).json()

    def parse(self, source):
        return self.request("PUT", "/v1/jobs/parse", {"JobHCL": source, "Canonicalize": True})

    def job_ids(self, **query):
        return [job["ID"] for job in self.get("/v1/jobs", **query)]

    def node(self):
        (stub,) = self.get("/v1/nodes")
        return self.get(f"/v1/node/{stub['ID']}")

    def nodes(self):
        """The list's entries, by name."""
        return {node["Name"]: node for node in self.get("/v1/nodes")}

    def set_eligible(self, node_name, eligible):
        node_id = self.nodes()[node_name]["ID"]
        body = {"NodeID": node_id, "Eligibility": "eligible" if eligible else "ineligible"}
        self.put(f"/v1/node/{node_id}/eligibility", body)

    def set_meta(self, node_name, **meta):
        """None removes a key."""
        body = {"NodeID": self.nodes()[node_name]["ID"], "Meta": meta}
        return self.request("POST", "/v1/client/metadata", body).json()

    def purge_node(self, node_name):
        self.put(f"/v1/node/{self.nodes()[node_name]['ID']}/purge")

    def configure_scheduler(self, **fields):
        route = "/v1/operator/scheduler/configuration"
        self.put(route, self.get(route)["SchedulerConfig"] | fields)

    def allow_preemption(self):
        kinds = "Service", "Batch", "System", "SysBatch"
        self.configure_scheduler(PreemptionConfig={f"{k}SchedulerEnabled": True for k in kinds})

    def scale(self, count, job_id="app"):
        body = {"Count": count, "Target": {"Job": job_id, "Group": "group"}}
        return self.request("PUT", f"/v1/job/{job_id}/scale", body)

    def plan(self, job):
        return self.put(f"/v1/job/{job['ID']}/plan", {"Job": job, "Diff": True})

    def summary(self, job_id="app"):
        """The counts that are not zero."""
        counts = self.get(f"/v1/job/{job_id}/summary")["Summary"]["group"]
        return {name: count for name, count in counts.items() if count}

    def alloc(self, alloc):
        """The allocation as it is now, and whole."""
        return self.get(f"/v1/allocation/{alloc['ID']}")

    def exists(self, route, **query):
        reply = self.request("GET", route, **query)
        if reply.status != 404:
            reply.json()
        return reply.status == 200

    def allocs(self, job_id="app"):
        """Oldest first."""
        stubs = self.get(f"/v1/job/{job_id}/allocations")
        return sorted(stubs, key=lambda alloc: (alloc["CreateIndex"], alloc["Name"]))

    def logs(self, alloc, stream="stdout", task="main", **query):
        query = {"task": task, "type": stream, "plain": "true", "origin": "start"} | query
        return self.request("GET", f"/v1/client/fs/logs/{alloc['ID']}", **query).text

    def fs(self, operation, alloc, path):
        return self.request("GET", f"/v1/client/fs/{operation}/{alloc['ID']}", path=path)

    def wait_for_allocs(self, status, count, job_id="app"):
        """Waits until exactly `count` allocations have this ClientStatus; returns them whole."""
        def matching():
            found = [a for a in self.allocs(job_id) if a["ClientStatus"] == status]
            return found if len(found) == count else None

        def failure():
            return f"{count} {status} in {job_id}: {[describe(a) for a in self.allocs(job_id)]}"

        return [self.get(f"/v1/allocation/{a['ID']}") for a in wait_until(matching, failure)]

    def wait_for_alloc(self, status, job_id="app"):
        return self.wait_for_allocs(status, 1, job_id)[0]

    def wait_for_status(self, alloc, status):
        """Waits until this allocation has the ClientStatus, and returns it."""
        def reached():
            current = self.alloc(alloc)
            return current if current["ClientStatus"] == status else None

        return wait_until(reached, lambda: f"{status}: {describe(self.alloc(alloc))}")

    def wait_for_layout(self, count, job_id="app"):
        """Waits until exactly `count` allocations run, and counts them by their nodes' names."""
        def running():
            return [a["NodeName"] for a in self.allocs(job_id) if a["ClientStatus"] == "running"]

        wait_until(lambda: len(running()) == count, lambda: f"{count} of {job_id}: {running()}")
        return Counter(running())

    def wait_for_node(self, name, status):
        wait_until(lambda: self.nodes().get(name, {}).get("Status") == status, f"{name} {status}")

    def wait_for_event(self, kind, task="main", job_id="app"):
        """The first event of this type in the job's allocations."""
        def found():
            return [event for a in self.allocs(job_id) for event in events(a, task, kind)]

        return wait_until(found, lambda: f"{kind}: {[describe(a) for a in self.allocs(job_id)]}")[0]

    def wait_for_eval(self, reply):
        """The evaluation that a write's reply names, once it has been processed."""
        def processed():
            evaluation = self.get(f"/v1/evaluation/{reply['EvalID']}")
            return evaluation if evaluation["Status"] != "pending" else None

        return wait_until(processed, "an evaluation")

    def placement_failure(self, job):
        """Registers the job, and returns why its group was not wholly placed."""
        if failures := self.wait_for_eval(self.register(job)).get("FailedTGAllocs"):
            return failures["group"]
        raise AssertionError(f"all of {job['ID']} was placed")

    def wait_for_job(self, status, job_id="app"):
        wait_until(lambda: self.get(f"/v1/job/{job_id}")["Status"] == status, f"{job_id} {status}")

    def run(self, job, status="running"):
        """Registers a job of one allocation, and returns that once it has the status."""
        self.register(job)
        return self.wait_for_alloc(status, job["ID"])

    def wait_for_reason(self, mention, subject="app", **query):
        """The first of the reasons that `why` gives whose message has `mention`."""
        def reasons():
            return self.get(f"/v1/why/{subject}", **query)["Reasons"]

        return wait_until(
            lambda: [reason for reason in reasons() if mention in reason["Message"]],
            lambda: f"'{mention}' in {reasons()}")[0]

    def deployment(self, job_id="app"):
        """The newest, or None."""
        return self.get(f"/v1/job/{job_id}/deployment")

    def wait_for_deployment(self, status, version, job_id="app", **counts):
        """Waits until a version's deployment has the status, and its group has these fields."""
        def everything():
            return self.get(f"/v1/job/{job_id}/deployments")

        def matching():
            return [
                each for each in everything()
                if (each["Status"], each["JobVersion"]) == (status, version)
                and counts.items() <= each["TaskGroups"]["group"].items()]

        return wait_until(matching, lambda: f"{version} {status} {counts}: {everything()}")[0]

    def deploy(self, job):
        """Registers the job, and waits until its deployment has succeeded."""
        self.register(job)
        version = self.get(f"/v1/job/{job['ID']}")["Version"]
        return self.wait_for_deployment("successful", version, job["ID"])

    def instances(self, name="web", **query):
        return self.get(f"/v1/service/{name}", **query)

    def wait_for_instances(self, count, name="web", **query):
        def matching():
            found = self.instances(name, **query)
            return [found] if len(found) == count else None

        return wait_until(matching, lambda: f"{count} in {self.instances(name, **query)}")[0]

    def checks(self, alloc):
        """The latest results, by the checks' names."""
        results = self.get(f"/v1/client/allocation/{alloc['ID']}/checks")
        return {result["Check"]: result for result in results.values()}

    def wait_for_checks(self, alloc, **statuses):
        """Waits until the checks of these names have these statuses, and returns all results."""
        def matching():
            results = self.checks(alloc)
            found = {name: result["Status"] for name, result in results.items()}
            return results if statuses.items() <= found.items() else None

        return wait_until(matching, lambda: f"{statuses}: {self.checks(alloc)}")

    def put_variable(self, path="nomad/jobs/app", **items):
        return self.put(f"/v1/var/{path}", {"Items": items})
