"""The commands that need no agent."""

from ..shell import Shell

SERVER = 'data_dir = "/run/parity/unused"\nserver {\n enabled = true\n bootstrap_expect = 1\n}\n'


def run(case):
    shell = Shell(case)

    def made(*lines):
        for line in lines:
            before = set(case.folder.iterdir())
            code = shell.run(line).code
            shell.note(line, {"code": code, "files": {
                path.name: "private" if path.stat().st_mode & 0o077 == 0 else "readable"
                for path in set(case.folder.iterdir()) - before}})

    made("job init", "job init -short short.nomad.hcl")
    shell.code("job init", when="again")
    made("tls cert create -cli -days 1", "tls ca create")
    made(*(f"tls cert create {kind}" for kind in ("-server", "-client", "-cli", "")))
    shell.code("tls ca create", "tls cert create -server", when="again")

    shell.write("server.hcl", SERVER)
    shell.write("unknown.hcl", SERVER + "none = 1\n")
    shell.write("broken.hcl", "server {")
    shell.code(*(f"config validate {file}" for file in (
        "server.hcl", "unknown.hcl", "broken.hcl", "none.hcl", "")))
    shell.code("version", "-version", "-help", "job -help", "job run -help", "job")
