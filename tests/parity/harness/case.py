"""What a case's `run` is given."""

import json
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from e2e.harness.api import NO_ANSWER, Api, describe
from e2e.harness.cli import TIME_LIMIT_SECONDS, Output
from e2e.harness.sandbox import assert_no_sanitizer_report
from e2e.harness.waiting import wait_until

from . import normal
from .cluster import HTTP_PORT, Agent

PATIENCE_SECONDS = 90  # Nomad is slow, and many cases share the processors.


@dataclass
class Result(Output):
    code: int


class Case:
    def __init__(self, entry, site):
        self.product, self.binary = site.product.name, site.product.binary
        self.agent, self.engine, self.sandbox = site.agent, site.engine, site.sandbox
        self.vault = site.vault
        self.api = Api(HTTP_PORT)
        self.folder = site.sandbox.path / "cases" / entry.name
        shutil.copytree(entry.folder, self.folder)
        self.observations, self.digested = {}, set()
        self._site, self._jobs = site, set()
        self.normalise = normal.Normaliser()
        self.alias(site.sandbox.path, "sandbox")
        self.alias(self.folder, "case")
        if self.agent:
            self.alias(self.agent.data_dir, "data")
            self.alias_id(self.api.nodes()["one"]["ID"], "node")

    # Observations

    def observe(self, name, value, *, raw=False, digest=False):
        """Notes a JSON value, normalised unless `raw`. With `digest`, only that is recorded."""
        if name in self.observations:
            raise AssertionError(f"{name} was observed twice")
        value = normal.plain(value)
        self.observations[name] = value if raw else self.normalise(value)
        if digest:
            self.digested.add(name)

    def alias(self, value, label):
        """Later observations have <label> in place of this text or number."""
        self.normalise.alias(value, label)

    def alias_id(self, uuid, label):
        self.alias(uuid, label)
        self.alias(uuid[:8], f"short {label}")

    def alias_alloc(self, alloc, label="alloc"):
        """Names its id and its dynamic ports."""
        self.alias_id(alloc["ID"], label)
        resources = self.api.get(
            f"/v1/allocation/{alloc['ID']}", namespace=alloc["Namespace"])["AllocatedResources"]
        for holder in (resources["Shared"], *resources["Tasks"].values()):
            for network in holder.get("Networks") or []:
                for port in network.get("DynamicPorts") or []:
                    self.alias(port["Value"], f"{label} port {port['Label']}")

    # Commands and jobs

    def cli(self, *arguments, stdin="", env=None, check=False):
        """Runs the product's own command in `self.folder`. With `check`, it must succeed."""
        done = subprocess.run(
            [self.binary, *arguments], cwd=self.folder, input=stdin,
            env=self.sandbox.env | {"NOMAD_ADDR": self.api.address} | (env or {}),
            capture_output=True, encoding="utf-8", errors="replace", timeout=TIME_LIMIT_SECONDS)
        assert_no_sanitizer_report(done.stderr)
        result = Result(done.stdout, done.stderr, done.returncode)
        if check and result.code != 0:
            raise AssertionError(f"{arguments} exited with {result.code}:\n{result.text[-2000:]}")
        return result

    def submit(self, file="job.nomad.hcl", **variables):
        """Registers the job in a file, and returns its id. It is stopped when the case ends."""
        flags = [
            f"-var={name}={value if isinstance(value, str) else json.dumps(value)}"
            for name, value in variables.items()]
        self.cli("job", "run", "-detach", *flags, file, check=True)
        job_id = re.search(r'^job "(.*?)"', (self.folder / file).read_text(), re.M)[1]
        self._jobs.add(job_id)
        return job_id

    def wait_until(self, condition, what):
        return wait_until(condition, what, PATIENCE_SECONDS)

    def wait_for_allocs(self, job_id, *statuses, count=1):
        """Waits until `count` allocations have one of these statuses, and returns them whole."""
        def matching():
            found = [a for a in self.api.allocs(job_id) if a["ClientStatus"] in statuses]
            return found if len(found) >= count else None

        found = self.wait_until(matching, lambda: (
            f"{count} of {statuses}: {[describe(a) for a in self.api.allocs(job_id)]}"))
        return [self.api.alloc(alloc) for alloc in found]

    def start(self, file="job.nomad.hcl", **variables):
        """Submits a job of one allocation, and returns that, with its alias, once it runs."""
        return self._launch(file, variables, "running")

    def finish(self, file="job.nomad.hcl", **variables):
        """Likewise, once it has ended, well or badly."""
        return self._launch(file, variables, "complete", "failed")

    def _launch(self, file, variables, *statuses):
        alloc = self.wait_for_allocs(self.submit(file, **variables), *statuses)[0]
        self.alias_alloc(alloc)
        return alloc

    # Files

    def alloc_dir(self, alloc):
        return self._site.data_dir(alloc["NodeName"]) / "alloc" / alloc["ID"]

    def read(self, alloc, path):
        """The text of a file in the allocation's folder, or None if there is none."""
        with suppress(FileNotFoundError):
            return (self.alloc_dir(alloc) / path).read_bytes().decode(errors="backslashreplace")

    def wait_for_file(self, alloc, path, mention=""):
        """The file's text, once there is some and it has `mention`."""
        def text():
            found = self.read(alloc, path)
            return found if found and mention in found else None

        return self.wait_until(text, lambda: (
            f"{mention!r} in {path}, which has {self.read(alloc, path)!r}: "
            f"{describe(self.api.alloc(alloc))}"))

    # More agents, for a cluster that is `alone`

    def start_node(self, name, config=""):
        """Joins one more client, and returns its agent."""
        agent = self._site.client(name, config)
        agent.start()
        self.alias(agent.data_dir, f"data of {name}")
        self.alias_id(self.api.nodes()[name]["ID"], f"node {name}")
        return agent

    def new_agent(self, name, *configs, port=HTTP_PORT, flags=()):
        """An agent with only these configuration texts, which has not been started."""
        return Agent(self._site, name, configs, port, flags)

    def close(self):
        with suppress(*NO_ANSWER):
            for job_id in self._jobs:
                self.api.request("DELETE", f"/v1/job/{job_id}", no_shutdown_delay="true")
