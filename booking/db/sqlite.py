"""SQLite, through aiosqlite."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any, ClassVar

from sqlalchemy import URL, AsyncAdaptedQueuePool, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db import values
from booking.db.link import PARAMETER, STATEMENT_SECONDS, Link, MissingTable, Overlap, Query, Row
from booking.db.models import Base
from booking.errors import BookingError, TryAgain
from booking.text import to_json

OLDEST_VERSION = (3, 35)  # the first with RETURNING
_TABLES = Base.metadata.tables.values()
_READERS = {
    **dict.fromkeys(values.json_columns(*_TABLES), values.read_json),
    **dict.fromkeys(values.time_columns(*_TABLES), values.read_time),
}
_FLUSHES, _SCRIPT = "booking_flushes", "booking_script"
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
        given = _Parameters({name: _encoded(value) for name, value in parameters.items()})
        if self.driver.in_transaction or query.only_reads:
            return await self._fetch(text, given)
        if query is _BEGIN:
            await self._set_flushing(True)
            return await self._fetch(text, given)
        try:
            if len(text) > 1:
                return await self._run_script(query, text, given)
            await self._set_flushing(query.durable)
            rows = await self._fetch(text, given)
            if self.driver.in_transaction:  # a host's connection may begin one by itself
                await self._command("COMMIT")
            return rows
        finally:
            if self.driver.in_transaction:
                await self._command(_ROLLBACK.sql)

    async def _set_flushing(self, flushes: bool) -> None:
        if self.may_skip_flush and self.notes.get(_FLUSHES) != flushes:
            await self._command(_SYNCHRONOUS[flushes])
            self.notes[_FLUSHES] = flushes

    async def _run_script(self, query: Query, statements: list[str], given: Row) -> list[Row]:
        """One call for the whole transaction, so the write lock never waits for the event loop.

        A script cannot bind parameters or return rows, so SQL functions pass them in and out.
        """
        if _SCRIPT not in self.notes:
            passed: Row = {}
            await self.driver.create_function("booking_get", 1, passed.get, deterministic=True)
            await self.driver.create_function("booking_set", 2, passed.__setitem__)
            self.notes[_SCRIPT] = passed
        passed = self.notes[_SCRIPT]
        script = _script(";".join(statements))
        if self.may_skip_flush:
            script = f"{_SYNCHRONOUS[query.durable]}; {script}; {_SYNCHRONOUS[False]}"
        self.notes.pop(_FLUSHES, None)  # unknown, if the script fails halfway
        passed.update(given)
        try:
            await self.driver.executescript(script)
            self.notes[_FLUSHES] = False
            return [{} for _ in range(passed["changes()"])]
        finally:
            passed.clear()

    async def _command(self, statement: str) -> None:
        await self.driver.execute_fetchall(statement)

    async def _fetch(self, statements: list[str], given: Row) -> list[Row]:
        """The rows of the last statement."""
        driver = self.driver
        factories = driver.row_factory, driver.text_factory  # the connection may be a host's
        driver.row_factory, driver.text_factory = sqlite3.Row, _LENIENT_TEXT
        try:
            for statement in statements:
                rows = await driver.execute_fetchall(statement, given)
        finally:
            driver.row_factory, driver.text_factory = factories
        return _decoded(rows)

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


@cache
def _script(statements: str) -> str:
    body = PARAMETER.sub(r"booking_get('\1')", statements)
    return f"{_BEGIN.sql}; {body}; SELECT booking_set('changes()', changes()); COMMIT"


class _Parameters(dict[str, Any]):
    def __repr__(self) -> str:
        return "(hidden)"  # aiosqlite logs its arguments, and these hold customers' text


def _encoded(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(" ", "seconds")[:-6]
    return to_json(value) if isinstance(value, dict | list) else value


def _decoded(rows: list[sqlite3.Row]) -> list[Row]:
    if not rows:
        return []
    columns = rows[0].keys()
    found = [dict(zip(columns, row, strict=True)) for row in rows]
    for column in _READERS.keys() & columns:
        for each in found:
            if each[column] is not None:
                each[column] = _READERS[column](each[column])
    return found
