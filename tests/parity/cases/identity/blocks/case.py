"""The JSON of `identity` and `secret` blocks, and which of them are refused or warned of."""

from ...api.answers import Answers

JOB = """
job "identity-blocks-checked" {
  type = "batch"
  group "group" {
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/true"
      }
      %s
    }
  }
}
"""
SOUND = 'name = "a"; aud = ["a.test"]; ttl = "1h"'
FOUND = 'provider = "nomad"; path = "db"'


def block(opening, body):
    return f"{opening} {{\n" + body.replace("; ", "\n") + "\n}\n"


def identity(body):
    return block("identity", body)


def secret(name, body=FOUND):
    return block(f'secret "{name}"', body)


def service(body):
    return block("service", f'provider = "nomad"; name = "web"; {identity(body)}')


CHECKED = {
    "no block": "",
    "a sound identity": identity(SOUND),
    "a default in env": identity("env = true"),
    "a default with a ttl": identity('ttl = "1h"'),
    "a label": block('identity "a"', SOUND),
    "an unknown key": identity(f"{SOUND}; extra_claims = {{}}"),
    "a name with a dot": identity(SOUND.replace('"a"', '"a.b"')),
    "a name of 128": identity(SOUND.replace('"a"', f'"{"a" * 128}"')),
    "a name of 129": identity(SOUND.replace('"a"', f'"{"a" * 129}"')),
    "no audience": identity('name = "a"; ttl = "1h"'),
    "two audiences": identity('name = "a"; aud = ["a", "b"]; ttl = "1h"'),
    "an empty audience": identity('name = "a"; aud = [""]; ttl = "1h"'),
    "no ttl": identity('name = "a"; aud = ["a"]'),
    "a ttl of a second": identity(SOUND.replace("1h", "1s")),
    "a negative ttl": identity(SOUND.replace("1h", "-1s")),
    "a ttl that is no duration": identity(SOUND.replace("1h", "soon")),
    "env without restart": identity(f"{SOUND}; env = true"),
    "env with restart": identity(f'{SOUND}; env = true; change_mode = "restart"'),
    "an unknown change mode": identity(f'{SOUND}; change_mode = "script"'),
    "signal with no signal": identity(f'{SOUND}; change_mode = "signal"'),
    "a signal with no mode": identity(f'{SOUND}; change_signal = "SIGHUP"'),
    "a signal with restart": identity(
        f'{SOUND}; change_mode = "restart"; change_signal = "SIGHUP"'),
    "filepath without file": identity(f'{SOUND}; filepath = "local/a"'),
    "Vault's identity without Vault": identity(SOUND.replace('"a"', '"vault_default"')),
    "a service's identity with no audience": service('name = "a"; ttl = "1h"'),
    "a sound secret": secret("a_1"),
    "a secret with no label": block("secret", FOUND),
    "a secret with an empty name": secret(""),
    "a secret with a dash": secret("a-b"),
    "a secret with no provider": secret("a", 'path = "db"'),
    "a secret with no path": secret("a", 'provider = "nomad"'),
    "two secrets of one name": secret("a") + secret("a"),
    "a plugin's secret with config": secret(
        "a", f'provider = "other"; path = "db"; {block("config", "a = 1")}'),
}


def verdict(api, source):
    parsed = api.parse(source)
    if parsed.status != 200:
        return "refused"
    answer = api.put("/v1/validate/job", {"Job": parsed.json()})
    return "refused" if answer["Error"] else "warned" if answer["Warnings"] else "accepted"


def blocks(job):
    return {
        task["Name"]: {
            "default": task.get("Identity"), "named": task.get("Identities") or None,
            "secrets": task.get("Secrets") or None,
            "services": [each.get("Identity") for each in task.get("Services") or []]}
        for task in job["TaskGroups"][0]["Tasks"]}


def run(case):
    see, source = Answers(case), (case.folder / "job.nomad.hcl").read_text()
    see.note("parsed", blocks(case.api.put("/v1/jobs/parse", {"JobHCL": source})))
    see.note("canonical", blocks(case.api.parse(source).json()))
    see.note("stored", blocks(case.api.get(f"/v1/job/{case.submit()}")))
    case.observe("verdicts", {
        name: verdict(case.api, JOB % text) for name, text in CHECKED.items()})
    case.observe("a secret with env", case.cli("job", "validate", "env.nomad.hcl").code)
