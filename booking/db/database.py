"""Connections and transactions, the same on both databases.

No database step is ever interrupted: a cancelled task waits for the step and is cancelled after
it. Each step has a time limit instead, and a passing fault of any kind becomes `TryAgain`.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, exc, make_url
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from booking.db import sqlite
from booking.db.link import Link, Query, Row
from booking.db.models import Base
from booking.errors import BookingError, TryAgain

T = TypeVar("T")
VERSION_TABLE = "booking_alembic_version"
CONNECTION_WAIT_SECONDS = 10
POSTGRES_CONNECTIONS = 10
_COMMIT, _ROLLBACK = Query("COMMIT"), Query("ROLLBACK")
_USE_WAL = Query("PRAGMA journal_mode = WAL")
_URL_FORMS = "Use sqlite:///booking.db or postgres://user:password@host/name."


async def uninterrupted(step: Coroutine[Any, Any, T]) -> T:
    task = asyncio.ensure_future(step)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        if not task.cancelled():
            task.exception()  # seen, so that it is not logged as forgotten
        raise


class Database:
    def __init__(self, source: str | AsyncEngine, schema: str | None = None) -> None:
        self.is_own = not isinstance(source, AsyncEngine)
        self.engine = source if isinstance(source, AsyncEngine) else _engine(source)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self.schema = schema
        if schema and (self.is_sqlite or not re.fullmatch(r"[A-Za-z_][\w-]{0,62}", schema)):
            raise BookingError("schema needs PostgreSQL, and a name of letters, digits and _.")
        self._link_class = _link_class(self.engine.dialect.driver)
        prefix = f'"{schema}".' if schema else ""
        self._tables = {name: prefix + name for name in (*Base.metadata.tables, VERSION_TABLE)}
        # SQLite has one writer; a fair queue here is quicker than its sleeping busy handler.
        self._turnstile = asyncio.Semaphore(1 if self.is_sqlite else POSTGRES_CONNECTIONS)
        self._idle: list[Link] = []
        self._open_transactions: dict[object, Transaction] = {}
        self._in_wal = self._closed = False

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        """Run a query by itself, or inside the transaction that this task has open."""
        if transaction := self._open_transactions.get(asyncio.current_task()):
            return await transaction.run(query, **parameters)
        return await uninterrupted(self._run_alone(query, parameters))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator["Transaction"]:
        if outer := self._open_transactions.get(asyncio.current_task()):
            yield outer
            return
        transaction = Transaction(self)
        try:
            await transaction.begin()
            yield transaction
            await transaction.commit()
        finally:
            await transaction.close()

    async def use_wal(self) -> None:
        """Readers then never wait. The switch can fail at once if another process makes it too."""
        if not (self.is_own and self.is_sqlite):
            return
        for pause in (0.01, 0.1, 0.5, 1):
            with suppress(TryAgain):
                self._in_wal = (await self.run(_USE_WAL))[0]["journal_mode"] == "wal"
                return
            await asyncio.sleep(pause)

    async def close(self) -> None:
        self._closed = True
        await uninterrupted(self._close_idle())

    async def _close_idle(self) -> None:
        while self._idle:
            await _discard(self._idle.pop())

    async def _run_alone(self, query: Query, parameters: Row) -> list[Row]:
        link = await self._borrow()
        healthy = False
        try:
            with self._explaining():
                rows = await link.run(query, parameters)
            healthy = True
            return rows
        except BookingError as error:
            healthy = not isinstance(error, TryAgain)
            raise
        finally:
            await self._give_back(link, healthy)

    async def _borrow(self) -> Link:
        if self._closed:
            raise BookingError("The bot is closed. Use it inside `async with Bot(...) as bot:`.")
        if self._turnstile.locked():
            try:
                async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                    await self._turnstile.acquire()
            except TimeoutError:
                raise TryAgain("No database connection became free in time.") from None
        else:
            await self._turnstile.acquire()
        try:
            link = await self._idle_or_new_link()
        except BaseException:
            self._turnstile.release()
            raise
        if isinstance(link, sqlite.SqliteLink):
            link.may_skip_flush = self._in_wal
        return link

    async def _idle_or_new_link(self) -> Link:
        while self._idle:
            if (link := self._idle.pop()).is_idle():
                return link
            await _discard(link)
        with self._explaining():
            connection = await self.engine.connect()
            driver = (await connection.get_raw_connection()).driver_connection
        link = self._link_class(connection, driver, self._tables)
        if link.is_idle():
            return link
        await _discard(link)  # a host's pool may hold connections from before a restart
        return await self._idle_or_new_link()

    async def _give_back(self, link: Link, healthy: bool) -> None:
        """Our own connections stay checked out, which saves a pool's work on every step."""
        try:
            if not link.is_idle():
                await _discard(link)
            elif not self.is_own:
                await link.connection.close()
            elif (healthy or self._is_in_memory()) and not self._closed:
                self._idle.append(link)
            else:
                await _discard(link)  # SQLite remembers that a file was read-only
        finally:
            self._turnstile.release()

    def _is_in_memory(self) -> bool:
        return self.is_sqlite and self.engine.url.database in (None, "", ":memory:")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError:
            raise TryAgain("No database connection became free in time.") from None
        except Exception as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, BookingError):
                if explained := self._link_class.explained(cause):
                    raise explained from None  # a driver's error can quote rows or a password
                cause = cause.__cause__
            raise


class Transaction:
    """Holds a connection (and SQLite's write lock) from `begin` to `close`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._link: Link | None = None
        self._owner = asyncio.current_task()
        self._committed = False

    @property
    def connection(self) -> AsyncConnection:
        return self._held().connection

    async def begin(self) -> None:
        await uninterrupted(self._begin())

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        link = self._held()
        with self._database._explaining():
            return await uninterrupted(link.run(query, parameters))

    async def commit(self) -> None:
        await self.run(_COMMIT)
        self._committed = True

    async def close(self) -> None:
        """Roll back whatever was not committed."""
        if self._link:
            link, self._link = self._link, None
            self._database._open_transactions.pop(self._owner, None)
            await uninterrupted(self._close(link))

    def _held(self) -> Link:
        if not self._link:
            raise BookingError("This transaction has ended.")
        return self._link

    async def _begin(self) -> None:
        self._link = await self._database._borrow()
        self._database._open_transactions[self._owner] = self
        with self._database._explaining():
            await self._link.begin()

    async def _close(self, link: Link) -> None:
        with suppress(Exception):  # a link left in a transaction is discarded below
            if not link.is_idle():
                await link.run(_ROLLBACK, {})
        with suppress(Exception):
            await link.connection.rollback()  # ends SQLAlchemy's record of the transaction
        await self._database._give_back(
            link, healthy=self._committed or not self._database.is_sqlite
        )


async def _discard(link: Link) -> None:
    with suppress(Exception):
        await link.connection.invalidate()
    with suppress(Exception):
        await link.connection.close()


def _engine(source: object) -> AsyncEngine:
    try:
        url: URL = make_url(source)  # type: ignore[arg-type]
    except (exc.ArgumentError, ValueError):
        raise BookingError(f"That is not a database URL. {_URL_FORMS}") from None
    kind = url.drivername.partition("+")[0]
    if kind == "sqlite":
        if url.host or ("uri" not in url.query and not Path(url.database or "").parent.is_dir()):
            raise BookingError(
                f"{url.set(query={})}: no such folder. Create it, or write "
                "sqlite:///relative.db or sqlite:////absolute/path.db."
            )
        return sqlite.create_engine(url)
    if kind in ("postgres", "postgresql"):
        if "@" in (url.host or ""):  # the rest of the password would be reported as a host name
            raise BookingError("Write an @ in the database password as %40.")
        from booking.db import postgres

        return postgres.create_engine(url)
    raise BookingError(f"{kind!r} databases are not supported. {_URL_FORMS}")


def _link_class(driver: str) -> type[Link]:
    if driver == "aiosqlite":
        return sqlite.SqliteLink
    if driver == "asyncpg":
        from booking.db.postgres import PostgresLink

        return PostgresLink
    raise BookingError(f"The engine uses {driver}. Pass one on aiosqlite or asyncpg, or a URL.")
