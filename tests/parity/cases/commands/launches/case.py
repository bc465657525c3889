"""Batch jobs, and launching periodic and parameterized ones."""

from ...api import jobs
from ..shell import Shell


def run(case):
    shell = Shell(case)
    shell.job("once", "cli-once")
    shell.code("job run once.hcl")
    shell.code("job run -var command=/bin/false once.hcl")
    huge = jobs.source("once", "cli-huge").replace(
        "config {", "resources { memory = 9000000 }\nconfig {")
    shell.write("huge.hcl", huge)
    shell.code("job run huge.hcl", "job run -detach huge.hcl", "job eval cli-huge")
    case.api.stop("cli-huge")

    for kind in jobs.LAUNCHERS:
        shell.write(f"{kind}.hcl", jobs.launcher(kind, f"cli-{kind}"))
        shell.code(f"job run {kind}.hcl", f"job status cli-{kind}")
    shell.write("payload", "data")
    shell.code(*(f"job dispatch {rest}" for rest in (
        "-meta who=me cli-parameterized", "-detach -meta who=me cli-parameterized payload",
        "-meta who=me cli-parameterized none", "cli-parameterized", "-meta who cli-parameterized",
        "-meta who=me -meta what=x cli-parameterized", "cli-periodic")))
    shell.code("job dispatch -meta who=me cli-parameterized -", stdin="data")
    shell.code("job periodic force cli-periodic", "job periodic force cli-once")
    shell.code("job stop cli-periodic", "job stop cli-parameterized")
