"""PostgreSQL, through asyncpg."""

import asyncio
import re
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

import asyncpg
import msgspec
from sqlalchemy import URL, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db import values
from booking.db.link import (
    PARAMETER,
    POOL_SIZE,
    STATEMENT_SECONDS,
    Link,
    MissingTable,
    Overlap,
    Query,
    Row,
    TooManyClients,
)
from booking.db.models import Base
from booking.errors import BookingError, TryAgain
from booking.text import to_json

CANCEL_SECONDS = 1
PING_SECONDS = 1
RECYCLE_SECONDS = 1800
# Connection lost, deadlock, out of resources, shutting down, time-outs, read-only standby.
_PASSING = ("08", "40", "53", "57", "58", "55P03", "25P03", "25P04", "25006")
# Supabase's pooler and PgBouncer say that they are full with codes that also mean other things.
_POOLER_IS_FULL = re.compile("max.?client", re.IGNORECASE)
_OUR_OPTIONS = ("schema", "pool_size", "connection_limit", "pool_recycle")
# Hosts put these in their URLs for other clients; the server would refuse them as settings.
_FOR_OTHER_CLIENTS = (
    *("pgbouncer", "supa", "channel_binding", "gssencmode"),
    *("connect_timeout", "pool_timeout", "socket_timeout", "max_overflow", "pool_pre_ping"),
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
    *("prepared_statement_cache_size", "statement_cache_size"),
)
_BEGIN = Query("BEGIN ISOLATION LEVEL READ COMMITTED")
_IS_DIRECT = "booking_is_direct"
_CONVERSATIONS = Base.metadata.tables["conversations"]
_JSON_COLUMNS = values.json_columns(_CONVERSATIONS)
_READABLE = f"BETWEEN '{values.EARLIEST}' AND '{values.LATEST}'"


def create_engine(url: URL) -> AsyncEngine:
    size = _number(url, "pool_size") or _number(url, "connection_limit") or POOL_SIZE
    recycle = _number(url, "pool_recycle") or RECYCLE_SECONDS
    url = url.difference_update_query((*_OUR_OPTIONS, *_FOR_OTHER_CLIENTS))
    engine = create_async_engine(
        "postgresql+asyncpg://",
        pool_size=size,
        max_overflow=-1,  # booking.db.pool lets no more than `size` in, so nobody waits twice
        pool_recycle=recycle,
        pool_use_lifo=True,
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


def _number(url: URL, option: str) -> int | None:
    if option not in url.query:
        return None
    if not re.fullmatch("[1-9][0-9]{0,8}", given := str(url.query[option])):
        raise BookingError(f"{option} in the database URL must be a whole number, 1 or more.")
    return int(given)


def _system_trust(url: URL) -> ssl.SSLContext | None:
    """libpq's `sslrootcert=system`, which asyncpg would take for a file. It means verify-full."""
    if url.query.get("sslrootcert") != "system":
        return None
    if "sslcert" in url.query:
        raise BookingError("With sslcert, give sslrootcert as the path of a file, not as system.")
    return ssl.create_default_context()


async def _is_direct(driver: Any) -> bool:
    """False behind a pooler, which reports a process id of its own."""
    probe = f"SELECT 1 WHERE pg_backend_pid() = {driver.get_server_pid():d}"
    return bool(await driver.execute(probe) == "SELECT 1")


def _connector(url: URL) -> Callable[[], Awaitable[Any]]:
    if given := url.query.get("ssl"):  # the spelling of SQLAlchemy, JDBC and node-postgres
        mode = {"true": "require", "false": "disable"}.get(str(given).lower(), given)
        url = url.update_query_dict({"sslmode": mode}).difference_update_query(["ssl"])
    dsn = url.set(drivername="postgresql").render_as_string(hide_password=False)
    open_one = partial(asyncpg.connect, dsn, ssl=_system_trust(url))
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
    can_be_dropped = True
    fragments: ClassVar = {
        "now_ms": "CAST(date_part('epoch', clock_timestamp()) * 1000 AS BIGINT)",
        "starts": "starts_at",
        "is_long": "ends_at - starts_at + buffer_minutes * interval '1 min' > interval '4 hours'",
        "ends": "ends_at",
        "start_s": "date_part('epoch', starts_at)",
        "end_s": "date_part('epoch', ends_at)",
        "revised_s": "date_part('epoch', revised_at)",
        "businesses": "SELECT json_array_elements_text(CAST(CAST(:businesses AS text) AS json))",
        "no_reminders": "store -> 'no_reminders' = 'true'",
        "skip_locked": "FOR UPDATE SKIP LOCKED",
        "no_flush": "set_config('synchronous_commit', 'off', true)",
        # The driver would fail the whole statement on a value that Python cannot hold.
        **{column: f"CAST({column} AS text) AS {column}" for column in _JSON_COLUMNS},
        **{
            column: f"CASE WHEN {column} {_READABLE} THEN {column} END AS {column}"
            for column in values.time_columns(_CONVERSATIONS)
        },
    }

    def _prepared(self, query: Query) -> tuple[str, list[str]]:
        sql = (query.postgres or query.sql).format_map(self._names)
        names = list(dict.fromkeys(PARAMETER.findall(sql)))
        return PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql), names

    async def _run(
        self, query: Query, text: tuple[str, list[str]], parameters: Mapping[str, Any]
    ) -> list[Row]:
        sql, names = text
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
        self.hang_up()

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

    def hang_up(self) -> None:
        self.driver.terminate()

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


def _decoded(record: asyncpg.Record) -> Row:
    row = dict(record.items())
    for column in _JSON_COLUMNS.intersection(row):
        if isinstance(row[column], str):
            row[column] = values.read_json(row[column])
    return row


def _encoded(value: object) -> object:
    return to_json(value) if isinstance(value, (dict, list)) else value
