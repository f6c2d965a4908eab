"""SQLite, through aiosqlite."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial

from sqlalchemy import URL, AsyncAdaptedQueuePool
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db import sqlite_file, values
from booking.db.link import STATEMENT_SECONDS, Link, MissingTable, Names, Overlap, Query, Row
from booking.db.models import Base
from booking.db.pool import Pool
from booking.db.shield import uninterrupted
from booking.errors import BookingError, TryAgain
from booking.text import to_json

OLDEST_VERSION = (3, 35)  # the first with RETURNING
LOG_BYTES = 4_000_000  # a write-ahead log that outgrows this is restarted
_FRAGMENTS = {
    "now_ms": "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
    # datetime() also reads the forms that people write by hand, such as a T or an offset.
    "starts": "datetime(starts_at)",
    "is_long": "(julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240",
    "ends": "datetime(ends_at)",
    "start_s": "CAST(strftime('%s', starts_at) AS INTEGER)",
    "end_s": "CAST(strftime('%s', ends_at) AS INTEGER)",
    "businesses": "SELECT value FROM json_each(:businesses)",
    "no_reminders": "CASE WHEN json_valid(store) THEN json_type(store, '$.no_reminders') END"
    " = 'true'",
    "skip_locked": "",
    # Where most bookings have no customer id, statistics make a scan look cheaper than this.
    "by_customer": "INDEXED BY booking_appointments_by_customer",
    "no_flush": "1",
}
_TABLES = Base.metadata.tables.values()
_READERS = {
    **dict.fromkeys(values.json_columns(*_TABLES), values.read_json),
    **dict.fromkeys(values.time_columns(*_TABLES), values.read_time),
}
_PLAIN = {str, int, type(None)}
_FLUSHES = "booking_flushes"
_SYNCHRONOUS = {True: "PRAGMA synchronous = FULL", False: "PRAGMA synchronous = NORMAL"}
_LENIENT_TEXT = partial(str, encoding="utf-8", errors="replace")  # else one bad byte fails a read
_PASSING = ("BUSY", "LOCKED", "READONLY", "IOERR", "FULL", "CANTOPEN", "PROTOCOL")
_BEGIN = Query("BEGIN IMMEDIATE")  # a deferred BEGIN cannot wait for another writer
_FILES, _USE_WAL = Query("PRAGMA database_list"), Query("PRAGMA journal_mode = WAL")


class SqliteLink(Link):
    lock: asyncio.Semaphore  # which its borrower holds
    takes_several: bool  # as our own connections do
    may_skip_flush: bool  # only on our own file in WAL mode, where that cannot corrupt it

    async def _run(self, query: Query, parameters: Row) -> list[Row]:
        driver = self.driver
        commits = not (driver.in_transaction or query.only_reads)
        statements = _statements(query, commits)
        if commits and self.may_skip_flush and self.notes.get(_FLUSHES) != query.durable:
            statements = (_SYNCHRONOUS[query.durable], *statements)
            self.notes[_FLUSHES] = query.durable
        given, usual = _Parameters(parameters), (driver.row_factory, driver.text_factory)
        driver.row_factory, driver.text_factory = sqlite3.Row, _LENIENT_TEXT
        try:
            # All at once if possible, so that the write lock never waits for the event loop.
            for sql in [statements] if self.takes_several else statements:
                rows = await driver.execute_fetchall(sql, given)
            if commits and driver.in_transaction and query is not _BEGIN:
                await driver.commit()  # a host's connection may begin by itself
        except (Exception, asyncio.CancelledError):
            self.notes.pop(_FLUSHES, None)
            await uninterrupted(self._settle(commits))
            raise
        finally:
            driver.row_factory, driver.text_factory = usual
        return _decoded([dict(zip(row.keys(), row, strict=True)) for row in rows])

    async def run_to_the_end(self, query: Query, parameters: Row) -> list[Row]:
        return await self.run(query, parameters)  # which settles, without the cost of a task

    async def _settle(self, undo: bool) -> None:
        """Wait for the driver's thread, which takes its calls in order."""
        with suppress(Exception):
            await (self.driver.rollback() if undo else self.driver.execute_fetchall("SELECT 1"))

    async def begin(self) -> None:
        await self.connection.begin()
        if self.driver.in_transaction:  # a host's engine may begin by itself, but deferred
            await self.driver.rollback()
        await self.run(_BEGIN, {})

    def is_open(self) -> bool:
        try:
            return self.driver.in_transaction is not None
        except ValueError:  # aiosqlite's answer to anything, once it is closed
            return False

    def in_transaction(self) -> bool:
        return self.is_open() and self.driver.in_transaction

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


class SqlitePool(Pool[SqliteLink]):
    """SQLite has one writer, and a fair lock here is quicker than its sleeping busy handler."""

    link_class = SqliteLink

    def __init__(self, source: AsyncEngine | URL, schema: str | None) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            found = ".".join(map(str, sqlite3.sqlite_version_info))
            raise BookingError(
                f"This Python has SQLite {found}, and booking needs 3.35 or later. "
                "Use a Python with a newer SQLite, or PostgreSQL."
            )
        super().__init__(source, schema)
        self._writing, self._reading = asyncio.Semaphore(), asyncio.Semaphore()
        self._path = ""  # none in memory
        self._in_wal = self._is_scrubbed = False
        self._largest_log = LOG_BYTES

    async def set_up(self) -> None:
        """In WAL mode readers never wait. The switch fails if another process makes it too."""
        self._path = (await self.run(_FILES, {}))[0]["file"]
        for pause in (0.01, 0.1, 0.5, 1) if self._is_own else ():
            with suppress(TryAgain):
                self._in_wal = (await self.run(_USE_WAL, {}))[0]["journal_mode"] == "wal"
                return
            await asyncio.sleep(pause)

    async def run(self, query: Query, parameters: Row, *, may_overtake: bool = False) -> list[Row]:
        step = self._run(query, parameters, may_overtake)
        return await (step if self._is_ready() else uninterrupted(step))

    async def scrub(self, *, has_erased: bool) -> None:
        """Once in any case, since an earlier process may have erased and then failed to."""
        if self._path and (has_erased or not self._is_scrubbed):
            self._is_scrubbed = False
            link = await self.borrow()
            try:
                with link.explaining():
                    await _in_thread(sqlite_file.scrub, self._path)
            finally:
                await self.give_back(link)
            self._is_scrubbed = True

    def _create_engine(self, url: URL) -> AsyncEngine:
        return create_async_engine(
            url.set(drivername="sqlite+aiosqlite"),
            poolclass=AsyncAdaptedQueuePool,
            pool_use_lifo=True,  # the connection that was used last has the pages in its cache
            pool_reset_on_return=None,  # only idle connections are given back
            hide_parameters=True,
            connect_args={
                "timeout": STATEMENT_SECONDS,
                "isolation_level": None,
                "factory": sqlite_file.Connection,
            },
        )

    def _is_ready(self) -> bool:
        return bool(self._spare) and not self._writing.locked()

    async def _next_link(self, may_overtake: bool) -> SqliteLink:
        overtakes = may_overtake and self._in_wal and self._writing.locked()
        lock = self._reading if overtakes else self._writing
        await lock.acquire()
        try:
            link = self._take_spare() or await self._check_out()
        except BaseException:
            lock.release()
            raise
        link.lock, link.takes_several, link.may_skip_flush = lock, self._is_own, self._in_wal
        return link

    async def give_back(self, link: SqliteLink) -> None:
        # Only a new connection forgets that a file was read-only, but in memory it would be empty.
        link.has_failed &= bool(self._path)
        lock = link.lock
        try:
            if self._is_own and lock is self._writing and self._log_size() > self._largest_log:
                await uninterrupted(self._restart_log())
        finally:
            try:
                await super().give_back(link)
            finally:
                lock.release()

    def _log_size(self) -> int:
        return sqlite_file.log_size(self._path)

    async def _restart_log(self) -> None:
        with suppress(sqlite3.Error):  # there will be another chance
            await _in_thread(sqlite_file.restart_log, self._path, LOG_BYTES)
        self._largest_log = max(self._log_size(), LOG_BYTES) + LOG_BYTES // 16


async def _in_thread(work: Callable[..., None], *arguments: object) -> None:
    """Not the loop's own threads: a host may keep those busy, and every turn waits for this."""
    with ThreadPoolExecutor(1) as thread:
        await asyncio.get_running_loop().run_in_executor(thread, work, *arguments)


@lru_cache(maxsize=512)
def _statements(query: Query, commits: bool) -> tuple[str, ...]:
    statements = tuple(query.sql.format_map(Names(_FRAGMENTS)).split(";"))
    if len(statements) == 1:
        return statements
    if commits:
        statements = (_BEGIN.sql, *statements, "COMMIT")
    return (*statements, "SELECT 1 WHERE changes() > 0")


class _Parameters(Row):
    def __init__(self, given: Row) -> None:
        super().__init__(given)
        for name, value in given.items():
            if type(value) in _PLAIN:
                continue
            if isinstance(value, datetime):
                self[name] = _as_text(value.astimezone(UTC))
            elif isinstance(value, (dict, list)):
                self[name] = to_json(value)

    def __repr__(self) -> str:
        return "{...}"  # aiosqlite logs them, and they hold customers' words


@lru_cache(maxsize=256)  # a turn's statements share their times, as do reads of one day
def _as_text(in_utc: datetime) -> str:
    return in_utc.isoformat(" ", "seconds")[:-6]


def _decoded(rows: list[Row]) -> list[Row]:
    for column in _READERS.keys() & rows[0] if rows else ():
        for each in rows:
            if each[column] is not None:
                each[column] = _READERS[column](each[column])
    return rows
