"""SQLite, through aiosqlite."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any, ClassVar

from sqlalchemy import URL, AsyncAdaptedQueuePool, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db import values
from booking.db.link import STATEMENT_SECONDS, Link, MissingTable, Overlap, Query, Row
from booking.db.models import Base
from booking.db.shield import uninterrupted
from booking.db.sqlite_thread import DriverThread
from booking.errors import BookingError, TryAgain
from booking.text import to_json

OLDEST_VERSION = (3, 35)  # the first with RETURNING
_TABLES = Base.metadata.tables.values()
_READERS = {
    **dict.fromkeys(values.json_columns(*_TABLES), values.read_json),
    **dict.fromkeys(values.time_columns(*_TABLES), values.read_time),
}
_JSON, _PLAIN = (dict, list), {str, int, type(None)}
_FLUSHES, _THREAD = "booking_flushes", "booking_thread"
_SYNCHRONOUS = {True: "PRAGMA synchronous = FULL", False: "PRAGMA synchronous = NORMAL"}
_LENIENT_TEXT = partial(str, encoding="utf-8", errors="replace")  # else one bad byte fails a read
_PASSING = ("BUSY", "LOCKED", "READONLY", "IOERR", "FULL", "CANTOPEN", "PROTOCOL")
_BEGIN = Query("BEGIN IMMEDIATE")  # a deferred BEGIN cannot wait for another writer
_ROLLBACK = Query("ROLLBACK")


def create_engine(url: URL) -> AsyncEngine:
    engine = create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        poolclass=AsyncAdaptedQueuePool,
        pool_use_lifo=True,  # the connection that was used last has the pages in its cache
        pool_reset_on_return=None,  # only idle connections are given back
        connect_args={"timeout": STATEMENT_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _set_up)
    return engine


def _set_up(connection: Any, _: object) -> None:
    with closing(connection.cursor()) as cursor:
        cursor.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops at the disk's cache


def refuse_if_too_old() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise BookingError(
            f"This Python has SQLite {found}, and booking needs 3.35 or later. "
            "Use a Python with a newer SQLite, or PostgreSQL."
        )


def is_in_memory(url: URL) -> bool:
    return not url.database or ":memory:" in url.database or url.query.get("mode") == "memory"


class SqliteLink(Link):
    can_be_dropped = False
    fragments: ClassVar = {
        "now_ms": "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
        # datetime() also reads the forms that people write by hand, such as a T or an offset.
        "starts": "datetime(starts_at)",
        "is_long": "(julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240",
        "ends": "datetime(ends_at)",
        "start_s": "CAST(strftime('%s', starts_at) AS INTEGER)",
        "end_s": "CAST(strftime('%s', ends_at) AS INTEGER)",
        "revised_s": "CAST(strftime('%s', revised_at) AS INTEGER)",
        "businesses": "SELECT value FROM json_each(:businesses)",
        "no_reminders": "CASE WHEN json_valid(store) THEN json_type(store, '$.no_reminders') END"
        " = 'true'",
        "skip_locked": "",
        "no_flush": "1",
        **{column: column for column in _READERS},
    }

    def _prepared(self, query: Query) -> list[str]:
        return query.sql.format_map(self._names).split(";")

    async def _run(self, query: Query, text: list[str], parameters: Mapping[str, Any]) -> list[Row]:
        if _THREAD not in self.notes:
            self.notes[_THREAD] = await uninterrupted(DriverThread.of(self.driver))
        step = partial(self._step, query, text, _encoded(parameters))
        return _decoded(await self.notes[_THREAD].run(step))

    def _step(
        self, query: Query, statements: list[str], given: Row, connection: sqlite3.Connection
    ) -> list[Row]:
        """All on the driver's thread, so that the write lock never waits for the event loop."""
        if connection.in_transaction or query.only_reads:
            return _fetch(connection, statements, given)
        if self.may_skip_flush and self.notes.get(_FLUSHES) != query.durable:
            connection.execute(_SYNCHRONOUS[query.durable])
            self.notes[_FLUSHES] = query.durable
        if query is _BEGIN:
            return _fetch(connection, statements, given)
        try:
            if len(statements) > 1:
                connection.execute(_BEGIN.sql)
            rows = _fetch(connection, statements, given)
            if connection.in_transaction:  # a host's connection may also begin one by itself
                connection.execute("COMMIT")
            return rows
        finally:
            if connection.in_transaction:
                connection.execute(_ROLLBACK.sql)

    async def begin(self) -> None:
        await self.connection.begin()
        if self.driver.in_transaction:  # a host's engine may begin by itself, but deferred
            await self.run(_ROLLBACK, {})
        await self.run(_BEGIN, {})

    async def answers(self) -> bool:
        return True

    def is_open(self) -> bool:
        try:
            return self.driver.in_transaction is not None
        except ValueError:  # aiosqlite's answer to anything, once it is closed
            return False

    def in_transaction(self) -> bool:
        return self.is_open() and self.driver.in_transaction

    def hang_up(self) -> None:
        pass  # a file has nobody to wait for

    @staticmethod
    def explained(error: BaseException) -> BookingError | None:
        if not isinstance(error, sqlite3.Error):
            return None
        if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_PASSING):
            return TryAgain(f"SQLite is not available: {error}.")
        if "booking_no_overlap" in str(error):
            return Overlap("That time overlaps another appointment.")
        kind = MissingTable if "no such table" in str(error) else BookingError
        return kind(f"SQLite refused: {error}.")


def _fetch(connection: sqlite3.Connection, statements: list[str], given: Row) -> list[Row]:
    """The rows of the last statement."""
    cursor = connection.cursor()
    cursor.row_factory = None  # the connection may be a host's, with factories of its own
    usual, connection.text_factory = connection.text_factory, _LENIENT_TEXT
    try:
        for statement in statements:
            rows = cursor.execute(statement, given).fetchall()
    finally:
        connection.text_factory = usual
    if not cursor.description:
        return [{} for _ in range(cursor.rowcount)] if len(statements) > 1 else []
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _encoded(parameters: Mapping[str, Any]) -> Row:
    given = dict(parameters)
    for name, value in parameters.items():
        if type(value) in _PLAIN:
            continue
        if isinstance(value, datetime):
            given[name] = _as_text(value.astimezone(UTC))
        elif isinstance(value, _JSON):
            given[name] = to_json(value)
    return given


@lru_cache(maxsize=256)  # a turn's statements share their times, as do reads of one day
def _as_text(in_utc: datetime) -> str:
    return in_utc.isoformat(" ", "seconds")[:-6]


def _decoded(rows: list[Row]) -> list[Row]:
    for column in _READERS.keys() & rows[0] if rows else ():
        for each in rows:
            if each[column] is not None:
                each[column] = _READERS[column](each[column])
    return rows
