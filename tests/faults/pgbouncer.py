"""A throwaway PgBouncer in transaction mode, on loopback, in front of a throwaway server."""

import shutil
import socket
import subprocess
import time

from tests.postgres import UNPRIVILEGED, free_port


def find_program():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


class PgBouncer:
    """Use it in a `with` block. It has few server connections, so that clients must share them."""

    def __init__(self, server):
        self.port, self._folder = free_port(), server.folder
        self._server_port = server.port

    def in_front_of(self, url):
        return url.replace(f":{self._server_port}/", f":{self.port}/")

    def __enter__(self):
        (self._folder / "users").write_text('"booking" ""\n')
        settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "trust",
            "auth_file": self._folder / "users",
            "pool_mode": "transaction",
            "default_pool_size": 4,
            "server_round_robin": 1,
            "server_login_retry": 1,
        }
        lines = ["[databases]", f"* = host=127.0.0.1 port={self._server_port}", "[pgbouncer]"]
        lines += [f"{key} = {value}" for key, value in settings.items()]
        (self._folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [find_program(), "--quiet", "pgbouncer.ini"]
        self._process = subprocess.Popen(command, cwd=self._folder, **UNPRIVILEGED)
        for _ in range(500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        self.stop()
        raise RuntimeError("PgBouncer did not start.")

    def stop(self):
        self._process.kill()
        self._process.wait()
