"""Artifacts for tests, and the base class of the tests that fetch them."""

import io
import itertools
import os
import re
import stat
import subprocess
import tarfile
import zipfile

from .api import describe, events
from .case import SLACK_SECONDS, Case
from .jobs import batch, task
from .waiting import wait_until
from .web import Web

FAILED = "Failed Artifact Download"

# What every allocation has.
USUAL = re.compile("alloc(/data|/tmp|/logs.*)?|main(/local|/secrets|/tmp|/private)?")


def artifact(source, destination="local/", mode="any", *, headers=None, insecure=False, chown=False,
             **options):
    return {
        "GetterSource": source, "RelativeDest": destination, "GetterMode": mode,
        "GetterOptions": options, "GetterHeaders": headers, "GetterInsecure": insecure,
        "Chown": chown,
    }


def entry(name, data=b"", mode=0o644, kind=tarfile.REGTYPE, link=""):
    info = tarfile.TarInfo(str(name))
    info.size, info.mode, info.type, info.linkname = len(data), mode, kind, str(link)
    return info, data


def symlink(name, target):
    return entry(name, mode=0o777, kind=tarfile.SYMTYPE, link=target)


def tar(*entries):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for info, data in entries:
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def zipped(*entries):
    """Of files and symbolic links."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for info, data in entries:
            member = zipfile.ZipInfo(info.name)
            kind = stat.S_IFLNK if info.issym() else stat.S_IFREG
            member.external_attr = (kind | info.mode) << 16
            archive.writestr(member, info.linkname or data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def compress(program, data):
    return subprocess.run([program, "-c"], input=data, capture_output=True, check=True).stdout


def contents(folder):
    """The bytes of each file below the folder, by its path. Links and `.git` are left out."""
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return {str(p.relative_to(folder)): p.read_bytes() for p in paths if ".git" not in p.parts}


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        return subprocess.run(
            ["git", *identity, *arguments], cwd=self.path, env={"PATH": os.environ["PATH"]},
            check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files):
        """Returns the commit's ID."""
        for name, data in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(data)
        self.git("add", *files)
        self.git("commit", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def add_submodule(self, url, commit):
        """As `lib`."""
        self.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
        self.commit({".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {url}\n'.encode()})


class ArtifactCase(Case):
    """Has a web server, `self.web`. The agent knows nothing of the machine's proxies."""

    def setUp(self):
        super().setUp()
        for name in list(self.sandbox.env):
            if name.lower().endswith("_proxy") or name.startswith(("GIT_", "SSL_", "CURL_")):
                del self.sandbox.env[name]
        self.sandbox.env["HOME"] = str(self.sandbox.shared_folder("home"))
        self._jobs = itertools.count()
        self.web = self.start_web()

    def start_web(self, *arguments, **options):
        web = Web(*arguments, **options)
        self.addCleanup(web.close)
        return web

    def start_agent(self, settings="", **options):
        """`settings` is text for the client's `artifact` block."""
        super().start_agent(client=f"artifact {{\n{settings}\n}}", **options)

    def launch(self, *artifacts, script="true", **fields):
        """Registers a batch job, and returns its ID. An artifact may be just its source."""
        blocks = [artifact(a) if isinstance(a, str) else a for a in artifacts]
        job = batch(task(script, Artifacts=blocks, **fields), name=f"fetch-{next(self._jobs)}")
        self.api.register(job)
        return job["ID"]

    def outcome(self, job_id, status):
        def ended():
            return [a for a in self.api.allocs(job_id) if a["ClientStatus"] in ends]

        ends = "complete", "failed"
        (alloc,) = wait_until(ended, lambda: list(map(describe, self.api.allocs(job_id))))
        self.assertEqual(alloc["ClientStatus"], status, describe(alloc))
        return alloc

    def task_dir(self, alloc):
        return self.agent.alloc_dir(alloc) / "main"

    def fetch(self, *artifacts, **fields):
        """Returns the `local/` of a task that has run with these artifacts."""
        return self.task_dir(self.outcome(self.launch(*artifacts, **fields), "complete")) / "local"

    def assert_fetches(self, source, files):
        self.assertEqual(contents(self.fetch(source)), files)

    def assert_failed(self, job_id, cause):
        """The task never started, its event matches `cause`, and nothing of it is left."""
        alloc = self.outcome(job_id, "failed")
        self.assertEqual(events(alloc, kind="Started"), [])
        messages = [event["DisplayMessage"] for event in events(alloc, kind=FAILED)]
        self.assertRegex("\n".join(messages), f"(?i){cause}", describe(alloc))
        self.assert_nothing_left(alloc)

    def assert_fails(self, source, cause):
        self.assert_failed(self.launch(source), cause)

    def assert_nothing_left(self, alloc):
        """A failed download is cleared away in the background."""
        def left():
            folder = self.agent.alloc_dir(alloc)
            found = [os.path.relpath(os.path.join(top, name), folder)
                     for top, folders, files in os.walk(folder) for name in folders + files]
            return [name for name in found if not USUAL.fullmatch(name)]

        wait_until(lambda: not left(), lambda: f"the removal of {left()}", SLACK_SECONDS)
