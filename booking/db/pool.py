"""The queue in front of an engine's pool: in order of arrival, and within a time limit.

The engine opens, keeps and recycles the connections. Each step checks one out, except that on our
own engine one checkout is kept for the next step: on PostgreSQL, only if that follows closely.
"""

import asyncio
import time
from contextlib import suppress

from sqlalchemy import QueuePool, exc
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db import sqlite
from booking.db.link import POOL_SIZE, Link, Statements, TooManyClients
from booking.db.shield import uninterrupted
from booking.errors import BookingError, TryAgain

CONNECTION_WAIT_SECONDS = 10
REFUSED_SECONDS = 2  # how long to make do with one connection fewer, after the server refused it
TRUSTED_SECONDS = 0.1  # a connection that was idle for longer is tested before it is used
KEPT_SECONDS = 0.5  # after this, even a busy checkout goes back, so that the engine can recycle it
_LAST_USED = "booking_last_used"


class _Explaining:
    """A `with` block in which the driver's errors become ours."""

    def __init__(self, link_class: type[Link]) -> None:
        self._link_class = link_class

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        cause: BaseException | None = error if isinstance(error, Exception) else None
        while cause and not isinstance(cause, BookingError):
            if explained := self._link_class.explained(cause):
                raise explained from None  # a driver's error can quote rows or a password
            cause = cause.__cause__


class Pool:
    def __init__(self, engine: AsyncEngine, is_own: bool, tables: dict[str, str]) -> None:
        self._engine, self._is_own = engine, is_own
        self._link_class = _link_class(engine.dialect.driver)
        self.explaining = _Explaining(self._link_class)
        self._statements = Statements(self._link_class.fragments | tables)
        is_sqlite = self._link_class is sqlite.SqliteLink
        if is_sqlite:
            sqlite.refuse_if_too_old()
        self._in_memory = is_sqlite and sqlite.is_in_memory(engine.url)
        # SQLite has one writer; a fair queue here is quicker than its sleeping busy handler.
        self._writers = asyncio.Semaphore(1 if is_sqlite else self._size())
        self._readers = asyncio.Semaphore(1)
        self._lent: dict[Link, asyncio.Semaphore] = {}
        self._spare: Link | None = None  # given back, but still checked out
        self._borrowers = 0  # those who have a link, or wait for one
        self._connecting = 0
        self._last_return = self._last_loss = float("-inf")
        self._closed = False
        self.in_wal = False  # our own SQLite file, once readers need not wait for the writer

    async def borrow(self, *, to_read: bool = False) -> Link:
        if link := await self.borrow_spare():
            return link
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
        return self._lend(link, queue)

    async def borrow_spare(self) -> Link | None:
        """Never waits: None unless a link is checked out already, and nobody is ahead."""
        if self._closed or self._writers.locked() or not (link := self._take_spare()):
            return None
        await self._writers.acquire()
        self._borrowers += 1
        return self._lend(link, self._writers)

    async def give_back(self, link: Link, *, failed: bool = False) -> None:
        try:
            # A new connection is the only way to make SQLite forget that a file was read-only.
            is_spent = (failed and not self._in_memory) or (self._closed and self._is_own)
            if is_spent or not link.is_idle():
                await uninterrupted(_discard(link))
                return
            link.notes[_LAST_USED] = self._last_return = time.monotonic()
            if self._is_own and not self._spare and not link.is_shared:
                self._spare = link
            else:
                await uninterrupted(link.connection.close())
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
        await self._check_in_spare()
        if self._is_own:
            await self._engine.dispose()

    def _lend(self, link: Link, queue: asyncio.Semaphore) -> Link:
        self._lent[link] = queue
        link.may_skip_flush = self.in_wal
        return link

    def _size(self) -> int:
        pool = self._engine.pool
        return pool.size() if self._is_own and isinstance(pool, QueuePool) else POOL_SIZE

    async def _next_link_in_time(self, queue: asyncio.Semaphore) -> Link:
        try:
            async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                while not (link := await self._next_link(queue)):
                    pass
                return link
        except (TimeoutError, exc.TimeoutError):
            raise TryAgain("No database connection became free in time.") from None

    def _take_spare(self) -> Link | None:
        link = self._spare
        if not link or not link.is_open():
            return None
        now = time.monotonic()
        is_idle = now - link.notes[_LAST_USED] > TRUSTED_SECONDS
        if link.can_be_dropped and (is_idle or now - link.checked_out_at > KEPT_SECONDS):
            return None
        self._spare = None
        return link

    async def _check_in_spare(self) -> None:
        if link := self._spare:
            self._spare = None
            await link.connection.close()

    async def _next_link(self, queue: asyncio.Semaphore) -> Link | None:
        """None if the server is full, but a connection of our own will come free."""
        await queue.acquire()
        asked_at = time.monotonic()
        self._connecting += 1
        try:
            return self._take_spare() or await self._live_link()
        except TooManyClients:
            if self._lent or self._connecting > 1:
                asyncio.get_running_loop().call_later(REFUSED_SECONDS, queue.release)
                return None
            queue.release()
            if self._last_return < asked_at:
                raise
            return None
        except BaseException:
            queue.release()
            raise
        finally:
            self._connecting -= 1

    async def _live_link(self) -> Link:
        while True:  # a restart leaves dead connections in any pool
            await self._check_in_spare()
            with self.explaining:
                connection = await self._engine.connect()
            link = self._link_class(connection, self._statements)
            if link.in_transaction():
                await connection.close()
                raise BookingError(
                    "The engine hands out connections that are already in a transaction. "
                    "Commit in its connect listener, or pass a URL instead."
                )
            is_alive = False
            try:
                is_alive = await self._is_alive(link)
            finally:
                if not is_alive:
                    await _discard(link)
            if is_alive:
                return link

    async def _is_alive(self, link: Link) -> bool:
        """A firewall or a load balancer drops idle connections without telling either end."""
        if not link.is_open():
            return False
        if last_used := link.notes.get(_LAST_USED):
            if last_used < self._last_loss:
                return False  # probably dropped with the other, and each test would take time
            if time.monotonic() - last_used < TRUSTED_SECONDS:
                return True
        with self.explaining:
            if await link.answers():
                return True
        if self._is_own and not last_used:
            raise TryAgain("The database took a connection, and then did not answer.")
        self._last_loss = time.monotonic()
        return False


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
