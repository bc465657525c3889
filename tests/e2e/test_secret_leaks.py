"""A value that a template took from a variable is in no event, reason, log or store."""

import json

from harness.case import AgentCase
from harness.docker import IMAGE, DockerCase
from harness.jobs import SECOND, batch, service, task, template
from harness.services import offer
from harness.waiting import wait_until

VALUE = '{{ with nomadVar (print "nomad/jobs/" (env "NOMAD_JOB_ID")) }}{{ .password }}{{ end }}'
LOADER = template(f"PASSWORD={VALUE}", "secrets/env", Envvars=True)


def secret_of(name):
    """Each job has its own, so that a failure says which use let it out."""
    return f"horse-battery-{name}-staple"


def configured(**config):
    return task(Config={"command": "/bin/true"} | config, Templates=[LOADER])


def rendering(text, destination="local/out", **fields):
    return task("true", Templates=[LOADER, template(text, destination, **fields)])


class Secrets:
    """Mixed into a case with one agent."""

    def submit_all(self, uses, prefix=""):
        for name, main in uses.items():
            self.api.put_variable(f"nomad/jobs/{name}", password=prefix + secret_of(name))
            self.api.register(batch(main, name=name))

    def assert_kept(self, names):
        places = {"log": self.agent.log()}
        for path in self.agent.data_dir.glob("*/state.db*"):
            places[f"{path.parent.name}/{path.name}"] = path.read_bytes().decode("latin-1")
        allocs = [self.api.alloc(alloc) for name in names for alloc in self.api.allocs(name)]
        places["events"] = json.dumps(allocs)
        places["reasons"] = json.dumps([self.api.get(f"/v1/why/{name}") for name in names])
        leaks = {
            name: [place for place, text in places.items() if secret_of(name) in text]
            for name in names}
        self.assertEqual({name: found for name, found in leaks.items() if found}, {})

    def check(self, status, uses, prefix=""):
        self.submit_all(uses, prefix)
        for name in uses:
            self.api.wait_for_alloc(status, name)
        self.assert_kept(uses)


class Processes(Secrets, AgentCase):
    def test_in_a_task_that_cannot_start(self):
        source = f"http://127.0.0.1:{self.sandbox.reserve_port()}/${{PASSWORD}}"
        self.check("failed", {
            "command": configured(command="/absent/${PASSWORD}"),
            "searched": configured(command="${PASSWORD}"),
            "args": configured(command="/absent", args=["${PASSWORD}"]),
            "work-dir": configured(work_dir="/absent/${PASSWORD}"),
            "artifact": configured() | {"Artifacts": [{"GetterSource": source}]},
        })

    def test_in_a_task_that_runs(self):
        self.check("complete", {"args": configured(args=["${PASSWORD}"])})

    def test_in_a_template_that_fails(self):
        self.check("failed", {
            "function": rendering('{{ env "PASSWORD" | parseInt }}'),
            "source": rendering("", SourcePath="local/${PASSWORD}"),
            "destination": rendering("text", "secrets/env/${PASSWORD}"),
            "line": rendering('{{ env "PASSWORD" }}', "secrets/more", Envvars=True),
            "direct": rendering(VALUE.replace(".password", ".password.Value | parseInt")),
        })

    def test_when_a_message_would_quote_or_change_it(self):
        self.check("failed", {
            "escaped": configured(command="/absent/${PASSWORD}"),
            "part": rendering('{{ env "PASSWORD" | trimPrefix "a" | parseInt }}'),
        }, prefix='a\t"é')

    def test_in_what_a_script_prints(self):
        """It has the old value in its environment, and the new one in a file."""
        tell = {"Command": "/bin/sh", "Args": [
            "-c", "echo refused $PASSWORD $(cat $NOMAD_TASK_DIR/out); exit 2"]}
        check = {"Name": "up", "Type": "script", "Interval": SECOND, "Timeout": 5 * SECOND} | tell
        main = task(Services=[offer(check)], Templates=[
            LOADER | {"ChangeMode": "noop"},
            template(VALUE, "local/out", ChangeMode="script", ChangeScript=tell)])
        self.api.put_variable("nomad/jobs/app", password=secret_of("app"))
        alloc = self.api.run(service(main))
        wait_until(lambda: "refused" in json.dumps(self.api.get("/v1/why/app")), "the check")
        self.api.put_variable("nomad/jobs/app", password="another-thing-entirely")
        wait_until(lambda: "change_script failed" in json.dumps(self.api.alloc(alloc)), "its event")
        self.assert_kept(["app"])
        self.assertNotIn("another-thing", json.dumps(self.api.alloc(alloc)))

    def test_in_the_name_that_a_template_looks_up(self):
        self.check("complete", {
            "service": rendering('{{ range nomadService (env "PASSWORD") }}{{ end }}')})
        self.submit_all({"path": rendering('{{ with nomadVar (env "PASSWORD") }}{{ end }}')})
        self.api.wait_for_reason("Missing", "path")
        self.assert_kept(["path"])


class Containers(Secrets, DockerCase):
    def test_in_a_container_that_cannot_start(self):
        def container(**config):
            return configured(**{"image": IMAGE} | config) | {"Driver": "docker"}

        self.start_agent()
        self.check("failed", {
            "image": container(image="localhost/${PASSWORD}:1"),
            "command": container(command="/absent/${PASSWORD}"),
            "volume": container(volumes=[f"{self.sandbox.path}/${{PASSWORD}}:/mnt"]),
        })
