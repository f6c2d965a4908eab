"""SQLite, through aiosqlite."""

import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, ClassVar

import msgspec
from sqlalchemy import JSON, URL, AsyncAdaptedQueuePool
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db.link import STATEMENT_SECONDS, Link, MissingTable, Overlap, Query, Row
from booking.db.models import Base, Instant
from booking.errors import BookingError, TryAgain
from booking.text import to_json

_COLUMNS = [column for table in Base.metadata.tables.values() for column in table.columns]
_JSON_COLUMNS = {column.name for column in _COLUMNS if isinstance(column.type, JSON)}
_TIME_COLUMNS = {column.name for column in _COLUMNS if isinstance(column.type, Instant)}
_STORED_AS_TEXT = _JSON_COLUMNS | _TIME_COLUMNS
_PASSING = ("BUSY", "LOCKED", "READONLY", "IOERR", "FULL", "CANTOPEN", "PROTOCOL")
_BEGIN = Query("BEGIN IMMEDIATE")  # a deferred BEGIN cannot wait for another writer
_ROLLBACK = Query("ROLLBACK")


def create_engine(url: URL) -> AsyncEngine:
    options = {"timeout": STATEMENT_SECONDS, "isolation_level": None}
    url = url.set(drivername="sqlite+aiosqlite")
    return create_async_engine(
        url, poolclass=AsyncAdaptedQueuePool, connect_args=options, hide_parameters=True
    )


def is_in_memory(url: URL) -> bool:
    return not url.database or ":memory:" in url.database or url.query.get("mode") == "memory"


class SqliteLink(Link):
    fragments: ClassVar = {
        "now_ms": "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
        # datetime() also reads the forms that people write by hand, such as a T or an offset.
        "starts": "datetime(starts_at)",
        "is_long": "(julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240",
        "ends": "datetime(ends_at)",
        "start_s": "CAST(strftime('%s', starts_at) AS INTEGER)",
        "end_s": "CAST(strftime('%s', ends_at) AS INTEGER)",
        "skip_locked": "",
        "no_flush": "1",
    }
    _flushing: bool | None = None  # the default depends on how SQLite was built

    def _prepared(self, query: Query) -> list[str]:
        return query.sql.format_map(self._names).split(";")

    async def _run(self, query: Query, text: list[str], parameters: Mapping[str, Any]) -> list[Row]:
        values = encoded(parameters)
        # aiosqlite has no public way to run several statements in one hop to its thread, and
        # one hop a statement would hold the write lock while the event loop does other work.
        # A closure, since it logs the arguments that it is given, and these hold customers' text.
        rows: list[Row] = await self.driver._execute(lambda: self._on_thread(query, text, values))
        return rows

    def _on_thread(self, query: Query, statements: list[str], values: Row) -> list[Row]:
        db: sqlite3.Connection = self.driver._conn
        if db.in_transaction or query.only_reads:
            return executed(db, statements, values)
        if self.may_skip_flush and self._flushing != query.durable:
            db.execute(f"PRAGMA synchronous = {'FULL' if query.durable else 'NORMAL'}")
            self._flushing = query.durable
        if query is _BEGIN:
            return executed(db, statements, values)
        try:
            if len(statements) > 1:
                db.execute(_BEGIN.sql)
            rows = executed(db, statements, values)
            _end(db, "COMMIT")
            return rows
        finally:
            _end(db, "ROLLBACK")

    async def begin(self) -> None:
        await self.connection.begin()
        if self.driver.in_transaction:  # a host's engine may begin by itself, but deferred
            await self.run(_ROLLBACK, {})
        await self.run(_BEGIN, {})

    def is_open(self) -> bool:
        return self.driver._connection is not None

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


def _end(db: sqlite3.Connection, how: str) -> None:
    """In SQL, since commit() does nothing on a host's connection in autocommit mode."""
    if db.in_transaction:
        db.execute(how)


def executed(db: sqlite3.Connection, statements: list[str], values: Row) -> list[Row]:
    for statement in statements:
        cursor = db.execute(statement, values)
        rows = cursor.fetchall()
    columns = [column[0] for column in cursor.description or ()]
    found = [dict(zip(columns, row, strict=True)) for row in rows]
    for column in _STORED_AS_TEXT.intersection(columns):
        for each in found:
            each[column] = _decoded(column, each[column])
    return found


def encoded(parameters: Mapping[str, Any]) -> Row:
    return {name: _encoded(value) for name, value in parameters.items()}


def _encoded(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(" ", "seconds")[:-6]
    return to_json(value) if isinstance(value, dict | list) else value


def _decoded(column: str, value: Any) -> Any:
    """SQLite accepts anything in any column. What a hand edit made unreadable counts as NULL."""
    try:
        if value is not None and column in _JSON_COLUMNS:
            return msgspec.json.decode(value)
        if value is not None and column in _TIME_COLUMNS:
            moment = datetime.fromisoformat(value)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (TypeError, ValueError, msgspec.DecodeError):
        return None
    return value
