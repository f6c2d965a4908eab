"""Lends connections, in order of arrival and within a time limit, and drops the broken ones."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import exc
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db import sqlite
from booking.db.link import Link
from booking.errors import BookingError, TryAgain

CONNECTION_WAIT_SECONDS = 10
POSTGRES_CONNECTIONS = 10
_MOST_STALE_CONNECTIONS = 200


class Pool:
    def __init__(self, engine: AsyncEngine, is_own: bool, tables: dict[str, str]) -> None:
        self._engine, self._is_own, self._tables = engine, is_own, tables
        self._link_class = _link_class(engine.dialect.driver)
        is_sqlite = self._link_class is sqlite.SqliteLink
        self._in_memory = is_sqlite and sqlite.is_in_memory(engine.url)
        # SQLite has one writer; a fair queue here is quicker than its sleeping busy handler.
        self._writers = asyncio.Semaphore(1 if is_sqlite else POSTGRES_CONNECTIONS)
        self._readers = asyncio.Semaphore(1)
        self._idle: list[Link] = []
        self._lent: dict[Link, asyncio.Semaphore] = {}
        self._borrowers = 0  # those who have a link, or wait for one
        self._closed = False
        self.in_wal = False  # our own SQLite file, once readers need not wait for the writer

    @property
    def is_quiet(self) -> bool:
        return not self._borrowers

    async def borrow(self, *, to_read: bool = False) -> Link:
        if self._closed:
            raise BookingError("The bot is closed. Use it inside `async with Bot(...) as bot:`.")
        overtakes = to_read and self.in_wal and self._writers.locked()
        queue = self._readers if overtakes else self._writers
        self._borrowers += 1
        try:
            link = await self._next_link_in_time(queue)
        except BaseException:
            self._borrowers -= 1
            raise
        self._lent[link] = queue
        link.may_skip_flush = self.in_wal
        return link

    async def give_back(self, link: Link, *, failed: bool = False) -> None:
        """Our own connections stay checked out, which saves the engine's work on every step."""
        try:
            # A new connection is the only way to make SQLite forget that a file was read-only.
            is_spent = (failed and not self._in_memory) or (self._closed and self._is_own)
            if is_spent or not link.is_idle():
                await _discard(link)
            elif self._is_own and not link.is_shared:
                self._idle.append(link)
            else:
                await link.connection.close()  # a host that kept it can do no harm with it now
        finally:
            self._borrowers -= 1
            self._lent.pop(link).release()

    async def close(self) -> None:
        """Waits for steps in flight: a SQLite connection left open keeps the process alive."""
        self._closed = True
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                while self._borrowers:
                    await asyncio.sleep(0.005)
        while self._idle:
            await _discard(self._idle.pop())
        if self._is_own:
            await self._engine.dispose()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the driver's errors into ours."""
        try:
            yield
        except Exception as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, BookingError):
                if explained := self._link_class.explained(cause):
                    raise explained from None  # a driver's error can quote rows or a password
                cause = cause.__cause__
            raise

    async def _next_link_in_time(self, queue: asyncio.Semaphore) -> Link:
        if self._idle and not queue.locked() and self._idle[-1].is_idle():
            return await self._next_link(queue)  # nothing to wait for, so no timer to pay for
        try:
            async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                return await self._next_link(queue)
        except (TimeoutError, exc.TimeoutError):
            raise TryAgain("No database connection became free in time.") from None

    async def _next_link(self, queue: asyncio.Semaphore) -> Link:
        await queue.acquire()
        try:
            for _ in range(_MOST_STALE_CONNECTIONS):  # a restart leaves dead ones in any pool
                link = self._idle.pop() if self._idle else await self._connect()
                if link.is_idle():
                    return link
                await self._refuse_or_discard(link)
            raise TryAgain("The database closes every connection at once.")
        except BaseException:
            queue.release()
            raise

    async def _connect(self) -> Link:
        with self.explaining():
            connection = await self._engine.connect()
            driver = (await connection.get_raw_connection()).driver_connection
        return self._link_class(connection, driver, self._tables)

    async def _refuse_or_discard(self, link: Link) -> None:
        if self._is_own or not link.is_open():
            return await _discard(link)
        await link.connection.close()
        raise BookingError(
            "The engine hands out connections that are already in a transaction. "
            "Commit in its connect listener, or pass a URL instead."
        )


async def _discard(link: Link) -> None:
    link.hang_up()
    with suppress(Exception):
        await link.connection.invalidate()
    with suppress(Exception):
        await link.connection.close()


def _link_class(driver: str) -> type[Link]:
    if driver == "aiosqlite":
        return sqlite.SqliteLink
    if driver == "asyncpg":
        from booking.db.postgres import PostgresLink

        return PostgresLink
    raise BookingError(f"The engine uses {driver}. Pass one on aiosqlite or asyncpg, or a URL.")
