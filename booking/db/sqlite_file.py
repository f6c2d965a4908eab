"""Looking after a SQLite file and its write-ahead log.

Up to 3.51.2, SQLite can lose commits if a writer restarts the log just as another connection
begins a checkpoint (https://sqlite.org/wal.html#walresetbug). Its automatic checkpoints do not
lock writers out, so ours are switched off, and `restart_log` does.
"""

import os
import sqlite3
import stat
import time
from contextlib import closing, suppress
from typing import Any

from booking.db.link import STATEMENT_SECONDS
from booking.errors import TryAgain


class Connection(sqlite3.Connection):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # On macOS a plain fsync stops at the disk's cache.
        self.execute(("PRAGMA fullfsync = ON", "PRAGMA wal_autocheckpoint = 0"))
        if path := self.execute("PRAGMA database_list").fetchone()[2]:
            _make_private_if_new(path)

    def execute(self, sql: str | tuple[str, ...], parameters: Any = (), /) -> sqlite3.Cursor:
        """Also takes several statements, which then cost one hop to the driver's thread."""
        *earlier, last = [sql] if isinstance(sql, str) else sql
        for statement in earlier:
            super().execute(statement, parameters).fetchall()
        return super().execute(last, parameters)


def _make_private_if_new(path: str) -> None:
    """SQLite gives the -wal and -shm files the same mode."""
    with suppress(OSError):  # someone else made it, and chose its mode
        found = os.stat(path)
        if not found.st_size and found.st_mode & stat.S_IROTH:
            os.chmod(path, 0o600)


def log_size(path: str) -> int:
    try:
        return os.stat(f"{path}-wal").st_size
    except FileNotFoundError:
        return 0


def restart_log(path: str, keep_bytes: int) -> None:
    """Copy the log into the file and, unless someone is reading it, cut it down."""
    with _opened(path, wait=0.1) as writer, _opened(path, wait=0.1) as copier:
        writer.execute("BEGIN IMMEDIATE")
        copier.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        writer.execute(("ROLLBACK", f"PRAGMA journal_size_limit = {keep_bytes}", "BEGIN IMMEDIATE"))
        # The next write restarts the log. This one changes nothing.
        [(version,)] = writer.execute("PRAGMA user_version")
        writer.execute((f"PRAGMA user_version = {version}", "COMMIT"))


def scrub(path: str) -> None:
    """Leave no trace of deleted rows. `secure_delete` would miss copies from page splits."""
    with _opened(path, wait=STATEMENT_SECONDS) as connection:
        connection.execute("VACUUM")
        deadline = time.monotonic() + STATEMENT_SECONDS
        too_long = min(log_size(path), 100_000)  # a log that is shorter has been emptied since
        while too_long and log_size(path) >= too_long:
            if time.monotonic() > deadline:
                raise TryAgain(
                    "The data is erased, but a copy stays in the -wal file while another "
                    "program is reading the database. Erase it again when that has finished."
                )
            time.sleep(0.01)
            with suppress(sqlite3.OperationalError):  # a busy writer
                restart_log(path, keep_bytes=0)


def _opened(path: str, wait: float) -> closing[Connection]:
    return closing(sqlite3.connect(path, timeout=wait, isolation_level=None, factory=Connection))
