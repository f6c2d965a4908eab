"""A second connection to our own SQLite file, used on the event loop's thread.

A hop to the worker thread costs several times what a lease or an indexed read does. This
connection never waits for a lock, never checkpoints and does not flush its commits, so it is quick
or it fails at once; the caller then takes the usual way, which also explains any error.
"""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from booking.db import sqlite
from booking.db.link import Query, Row


class Shortcut:
    def __init__(self, path: str, tables: dict[str, str]) -> None:
        self._uri = f"{Path(path).as_uri()}?mode=rw"
        self._names = sqlite.SqliteLink.fragments | tables
        self._texts: dict[Query, list[str]] = {}
        self._db: sqlite3.Connection | None = None

    def run(self, query: Query, parameters: Mapping[str, Any]) -> list[Row] | None:
        if query not in self._texts:
            self._texts[query] = [query.sql.format_map(self._names)]
        try:
            return sqlite.executed(self._opened(), self._texts[query], sqlite.encoded(parameters))
        except sqlite3.Error as error:
            if "BUSY" not in getattr(error, "sqlite_errorname", ""):
                self.close()  # a connection remembers that its file was read-only
            return None

    def close(self) -> None:
        if db := self._db:
            self._db = None
            db.close()

    def _opened(self) -> sqlite3.Connection:
        if not self._db:
            db = sqlite3.connect(self._uri, timeout=0, isolation_level=None, uri=True)
            try:
                db.executescript("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0")
            except sqlite3.Error:
                db.close()
                raise
            self._db = db
        return self._db
