"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# PostgreSQL and PgBouncer refuse to run as root.
UNPRIVILEGED = {"user": "nobody", "extra_groups": []} if IS_ROOT else {}


def find_programs():
    """The folder that holds initdb and pg_ctl, or None."""
    on_path = shutil.which("initdb")
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(on_path).parent if on_path else installed[-1].parent if installed else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def scratch_folder():
    folder = Path(tempfile.mkdtemp(prefix="booking-"))
    if IS_ROOT:
        shutil.chown(folder, "nobody")
    return folder


class Server:
    """Use it in a `with` block. It skips fsync unless `durable`.

    `access` is a line for pg_hba.conf, ahead of those that let anyone in.
    """

    def __init__(self, durable=False, access=""):
        self.access = access
        self.programs, self.folder, self.port = find_programs(), scratch_folder(), free_port()
        self.settings = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c max_connections=200"
        self.settings += "" if durable else " -c fsync=off"
        self.url = f"postgres://booking@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self._run("initdb", "-U", "booking", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        rules = self.folder / "data" / "pg_hba.conf"
        rules.write_text(f"{self.access}\n{rules.read_text()}")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "-m", "immediate", check=False)
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", self.settings)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def signal(self, number):
        """Signal the server and its children, each of which leads a process group of its own."""
        leader = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        os.kill(leader, number)
        listed = subprocess.run(["pgrep", "-P", str(leader)], capture_output=True, text=True)
        for child in listed.stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), number)

    def _run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, **UNPRIVILEGED
        )
        if check and done.returncode:
            raise RuntimeError(f"{program} failed: {done.stderr}")
