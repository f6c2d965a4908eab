"""PostgreSQL, through asyncpg."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import asyncpg
import msgspec
from sqlalchemy import URL, QueuePool, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db import urls, values
from booking.db.link import STATEMENT_SECONDS, Link, MissingTable, Names, Overlap, Query, Row
from booking.db.models import Base
from booking.db.pool import CONNECTION_WAIT_SECONDS, Pool
from booking.errors import BookingError, TryAgain
from booking.text import to_json

POOL_SIZE = 10
CANCEL_SECONDS = 1
PING_SECONDS = 1
RECYCLE_SECONDS = 1800
REFUSED_SECONDS = 2  # how long to make do with the connections we have, once one more is refused
TRUSTED_SECONDS = 0.1  # a connection that was idle for longer is tested before it is used
_PARAMETER = re.compile(r"(?<![:\w]):([a-z_]+)")
# Connection lost, deadlock, out of resources, shutting down, time-outs, read-only standby.
_PASSING = ("08", "40", "53", "57", "58", "55P03", "25P03", "25P04", "25006")
# Supabase's pooler and PgBouncer say that they are full with codes that also mean other things.
_POOLER_IS_FULL = re.compile("max.?client", re.IGNORECASE)
_BEGIN = Query("BEGIN ISOLATION LEVEL READ COMMITTED")
_IS_DIRECT, _LAST_USED = "booking_is_direct", "booking_last_used"
_CONVERSATIONS = Base.metadata.tables["conversations"]
_JSON_COLUMNS = values.json_columns(_CONVERSATIONS)
_READABLE = f"BETWEEN '{values.EARLIEST}' AND '{values.LATEST}'"
_FRAGMENTS = {
    "now_ms": "CAST(date_part('epoch', clock_timestamp()) * 1000 AS BIGINT)",
    "starts": "starts_at",
    "is_long": "ends_at - starts_at + buffer_minutes * interval '1 min' > interval '4 hours'",
    "ends": "ends_at",
    "start_s": "date_part('epoch', starts_at)",
    "end_s": "date_part('epoch', ends_at)",
    "businesses": "SELECT json_array_elements_text(CAST(CAST(:businesses AS text) AS json))",
    "no_reminders": "store -> 'no_reminders' = 'true'",
    "skip_locked": "FOR UPDATE SKIP LOCKED",
    "by_customer": "",
    "no_flush": "set_config('synchronous_commit', 'off', true)",
    # The driver would fail the whole statement on a value that Python cannot hold.
    **{column: f"CAST({column} AS text) AS {column}" for column in _JSON_COLUMNS},
    **{
        column: f"CASE WHEN {column} {_READABLE} THEN {column} END AS {column}"
        for column in values.time_columns(_CONVERSATIONS)
    },
}


class TooManyClients(TryAgain):
    """The server, or a pooler in front of it, refused one more connection."""


async def _is_direct(driver: Any) -> bool:
    """False behind a pooler, which reports a process id of its own."""
    probe = f"SELECT 1 WHERE pg_backend_pid() = {driver.get_server_pid():d}"
    return bool(await driver.execute(probe) == "SELECT 1")


def _connector(url: URL) -> Callable[[], Awaitable[Any]]:
    dsn, tls = urls.for_asyncpg(url)
    open_one = partial(asyncpg.connect, dsn, ssl=tls)
    behind_pooler = False

    async def connect() -> Any:
        """A pooler cannot keep prepared statements."""
        nonlocal behind_pooler
        if not behind_pooler:
            driver = await open_one(timeout=STATEMENT_SECONDS)
            try:
                async with asyncio.timeout(STATEMENT_SECONDS):
                    if await _is_direct(driver):
                        return driver
            except BaseException:
                driver.terminate()
                raise
            behind_pooler = True
            driver.terminate()
        return await open_one(timeout=STATEMENT_SECONDS, statement_cache_size=0)

    return connect


class PostgresLink(Link):
    async def _run(self, query: Query, parameters: Row) -> list[Row]:
        sql, names = _statement(query, self._schema)
        arguments = [_encoded(parameters[name]) for name in names]
        try:
            async with asyncio.timeout(STATEMENT_SECONDS):
                return [_decoded(row) for row in await self.driver.fetch(sql, *arguments)]
        except TimeoutError:
            await self._abandon()
            raise

    async def _abandon(self) -> None:
        """Closing waits for the server to cancel the statement, which would else keep its session.

        A server that does not answer will not cancel either, so the wait is short. A pooler is
        just hung up on, before asyncpg has sent the request: those can crash PgBouncer 1.18 and
        1.19.
        """
        if self.notes[_IS_DIRECT]:
            with suppress(Exception):
                async with asyncio.timeout(CANCEL_SECONDS):
                    await self.driver.close()
        self.driver.terminate()

    async def begin(self) -> None:
        # SQLAlchemy must not open a transaction of its own inside ours.
        if self.connection.default_isolation_level != "AUTOCOMMIT":
            await self.connection.execution_options(isolation_level="AUTOCOMMIT")
        await self.connection.begin()
        await self.run(_BEGIN, {})

    async def answers(self) -> bool:
        # The first test may have to wait for a pooler to find a server.
        is_first = _IS_DIRECT not in self.notes
        try:
            async with asyncio.timeout(STATEMENT_SECONDS if is_first else PING_SECONDS):
                self.notes[_IS_DIRECT] = await _is_direct(self.driver)
        except Exception:
            return False
        return True

    def is_open(self) -> bool:
        return not self.driver.is_closed()

    def in_transaction(self) -> bool:
        return self.is_open() and self.driver.is_in_transaction()

    async def discard(self) -> None:
        self.driver.terminate()  # so that closing waits for no answer
        await super().discard()

    @staticmethod
    def explained(error: BaseException) -> BookingError | None:
        if isinstance(error, asyncpg.PostgresError):
            state = error.sqlstate or ""
            reason = error.args[0] if error.args else state  # str() would add the row's values
            if state == "53300" or (state in ("XX000", "08P01") and _POOLER_IS_FULL.search(reason)):
                return TooManyClients(f"PostgreSQL takes no more connections: {reason}.")
            if state.startswith(_PASSING):
                return TryAgain(f"PostgreSQL is not available: {reason}.")
            if state == "23P01":
                return Overlap("That time overlaps another appointment.")
            kind = MissingTable if state in ("42P01", "3F000") else BookingError
            return kind(f"PostgreSQL refused: {reason}.")
        if isinstance(error, asyncpg.ClientConfigurationError):
            return BookingError(f"The database URL is not usable: {error.args[0]}.")
        if isinstance(error, OSError | asyncpg.InterfaceError | asyncpg.InternalClientError):
            return TryAgain(f"PostgreSQL is not available: {str(error) or 'no answer in time'}.")
        return None


class PostgresPool(Pool[PostgresLink]):
    link_class = PostgresLink
    _last_return = _last_loss = _last_refusal = float("-inf")

    async def give_back(self, link: PostgresLink) -> None:
        link.notes[_LAST_USED] = self._last_return = time.monotonic()
        await super().give_back(link)

    def _create_engine(self, url: URL) -> AsyncEngine:
        size = urls.number(url, "pool_size") or urls.number(url, "connection_limit")
        engine = create_async_engine(
            "postgresql+asyncpg://",
            pool_size=size or POOL_SIZE,
            max_overflow=0,
            pool_timeout=CONNECTION_WAIT_SECONDS,
            pool_recycle=urls.number(url, "pool_recycle") or RECYCLE_SECONDS,
            pool_reset_on_return=None,  # only idle connections are given back
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            json_deserializer=msgspec.json.decode,
            connect_args={
                "async_creator_fn": _connector(url),
                "prepared_statement_cache_size": 0,
                "prepared_statement_name_func": str,  # unnamed, so none outlives its transaction
            },
        )
        # A polite close waits for an answer, which a dropped connection never gives.
        event.listen(
            engine.sync_engine, "close", lambda pooled, _: pooled.driver_connection.terminate()
        )
        return engine

    def _is_awaited(self) -> bool:
        return self._waiting > 0

    def _is_ready(self) -> bool:
        """An older checkout goes back, so that it is tested, and the engine can recycle it."""
        if not (spare := self._spare):
            return False
        return spare.is_open() and time.monotonic() - spare.checked_out_at < TRUSTED_SECONDS

    async def _next_link(self, may_overtake: bool) -> PostgresLink:
        is_ready = self._is_ready()
        if spare := self._take_spare():
            if is_ready:
                return spare
            await spare.connection.close()
        while True:  # a restart leaves dead connections in any pool
            link, is_alive = await self._check_out_when_allowed(), False
            try:
                if is_alive := await self._is_alive(link):
                    return link
            finally:
                if not is_alive:
                    await link.discard()

    async def _check_out_when_allowed(self) -> PostgresLink:
        """If the server is full, wait for a connection that we have already."""
        while True:
            while time.monotonic() < self._last_refusal + REFUSED_SECONDS and self._is_all_in_use():
                await asyncio.sleep(0.005)
            asked_at = time.monotonic()
            try:
                return await self._check_out()
            except TooManyClients:
                if not self._is_all_in_use() and self._last_return < asked_at:
                    raise
                self._last_refusal = time.monotonic()

    def _is_all_in_use(self) -> bool:
        pool = self._engine.pool
        if isinstance(pool, QueuePool):
            return pool.checkedout() > 0 and not pool.checkedin()
        return self._lent > 0

    async def _is_alive(self, link: PostgresLink) -> bool:
        """A firewall or a load balancer drops idle connections without telling either end."""
        if not link.is_open():
            return False
        if last_used := link.notes.get(_LAST_USED):
            if last_used < self._last_loss:
                return False  # probably dropped with the other, and each test would take time
            if time.monotonic() - last_used < TRUSTED_SECONDS:
                return True
        if await link.answers():
            return True
        if self._is_own and not last_used:
            raise TryAgain("The database took a connection, and then did not answer.")
        self._last_loss = time.monotonic()
        return False


@lru_cache(maxsize=1024)
def _statement(query: Query, schema: str | None) -> tuple[str, list[str]]:
    sql = (query.postgres or query.sql).format_map(Names(_FRAGMENTS, schema))
    names = list(dict.fromkeys(_PARAMETER.findall(sql)))
    return _PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql), names


def _decoded(record: asyncpg.Record) -> Row:
    row = dict(record.items())
    for column in _JSON_COLUMNS.intersection(row):
        if isinstance(row[column], str):
            row[column] = values.read_json(row[column])
    return row


def _encoded(value: object) -> object:
    return to_json(value) if isinstance(value, (dict, list)) else value
