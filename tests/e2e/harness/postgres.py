"""A real PostgreSQL of a test's own, on loopback."""

import os
import pwd
import re
import signal
import subprocess
import unittest
from pathlib import Path

from .agent import Daemon
from .sandbox import LOOPBACK

ADMIN, ADMIN_PASSWORD = "admin", "admin-password"


def _programs():
    """Debian keeps them off PATH."""
    found = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise unittest.SkipTest("needs postgresql")
    return max(found).parent


def _as_its_user():
    """It refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Postgres(Daemon):
    is_server = False

    def __init__(self, sandbox):
        self._programs = _programs()
        self.port = sandbox.reserve_port()
        data = sandbox.shared_folder(f"postgres-{self.port}") / "data"
        password = sandbox.write(f"postgres-{self.port}/password", ADMIN_PASSWORD)
        subprocess.run(
            [self._programs / "initdb", "--no-sync", "--auth=scram-sha-256", "--username", ADMIN,
             "--pwfile", password, data],
            cwd=sandbox.path, env=sandbox.env, check=True, capture_output=True, **_as_its_user())
        # It has no socket file, and no shared memory that would outlast a SIGKILL as a file.
        settings = {
            "listen_addresses": LOOPBACK, "port": self.port, "unix_socket_directories": "",
            "fsync": "off", "shared_buffers": "8MB", "dynamic_shared_memory_type": "mmap"}
        command = [self._programs / "postgres", "-D", data]
        command += [f"--{name}={value}" for name, value in settings.items()]
        super().__init__(sandbox, "postgres", command, **_as_its_user())

    def _ask(self, user, password, query):
        return subprocess.run(
            [self._programs / "psql", "--no-psqlrc", "--no-align", "--tuples-only", "--no-password",
             "--host", LOOPBACK, "--port", str(self.port), "--username", user, "--command", query,
             "postgres"],
            env={"PGPASSWORD": password, "LC_ALL": "C"}, capture_output=True, text=True)

    def ready(self):
        return self._ask(ADMIN, ADMIN_PASSWORD, "SELECT 1").returncode == 0

    def accepts(self, user, password):
        """Whether that login works. Fails on any trouble but a refused password."""
        done = self._ask(user, password, "SELECT 1")
        # A user that is dropped during the login gives the second.
        if done.returncode != 0 and not re.search("authentication failed|not exist", done.stderr):
            raise AssertionError(f"cannot try the login: {done.stderr}")
        return done.returncode == 0

    def users(self):
        """Those that exist, except its own."""
        done = self._ask(
            ADMIN, ADMIN_PASSWORD,
            f"SELECT rolname FROM pg_roles WHERE rolcanlogin AND rolname <> '{ADMIN}' ORDER BY 1")
        done.check_returncode()
        return done.stdout.split()

    def terminate(self):
        """On SIGTERM it would wait for Vault's connections to close."""
        self._child.send_signal(signal.SIGINT)
        self.wait_for_exit()
