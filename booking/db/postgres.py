"""PostgreSQL, through asyncpg."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

import asyncpg
import msgspec
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from booking.db.link import STATEMENT_SECONDS, Link, MissingTable, Overlap, Query, Row
from booking.errors import BookingError, TryAgain
from booking.text import to_json

CANCEL_SECONDS = 1
_PARAMETER = re.compile(r"(?<![:\w]):([a-z_]+)")
# Connection lost, deadlock, out of resources, shutting down, time-outs, read-only standby.
_PASSING = ("08", "40", "53", "57", "58", "55P03", "25P03", "25P04", "25006")
# Hosts put these in their URLs for other clients; the server would refuse them as settings.
_FOR_OTHER_CLIENTS = (
    "pgbouncer",
    "channel_binding",
    "connect_timeout",
    "supa",
    "prepared_statement_cache_size",
    "statement_cache_size",
)
_BEGIN = Query("BEGIN ISOLATION LEVEL READ COMMITTED")


def create_engine(url: URL) -> AsyncEngine:
    url = url.set(drivername="postgresql").difference_update_query(_FOR_OTHER_CLIENTS)
    if ssl := url.query.get("ssl"):  # the spelling of SQLAlchemy, JDBC and node-postgres
        mode = {"true": "require", "false": "disable"}.get(str(ssl).lower(), ssl)
        url = url.update_query_dict({"sslmode": mode}).difference_update_query(["ssl"])
    dsn = url.render_as_string(hide_password=False)
    behind_pooler = False

    async def connect() -> Any:
        """A pooler reports a process id of its own, and cannot keep prepared statements."""
        nonlocal behind_pooler
        if not behind_pooler:
            driver = await asyncpg.connect(dsn, timeout=STATEMENT_SECONDS)
            probe = f"SELECT 1 WHERE pg_backend_pid() = {driver.get_server_pid():d}"
            try:
                if await driver.execute(probe, timeout=STATEMENT_SECONDS) == "SELECT 1":
                    return driver
            except BaseException:
                driver.terminate()
                raise
            behind_pooler = True
            driver.terminate()
        return await asyncpg.connect(dsn, timeout=STATEMENT_SECONDS, statement_cache_size=0)

    return create_async_engine(
        "postgresql+asyncpg://",
        max_overflow=-1,  # booking.db.pool sets the limit
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        json_deserializer=msgspec.json.decode,
        connect_args={
            "async_creator_fn": connect,
            "prepared_statement_cache_size": 0,
            "prepared_statement_name_func": str,  # unnamed, so none outlives its transaction
        },
    )


class PostgresLink(Link):
    fragments: ClassVar = {
        "now_ms": "CAST(date_part('epoch', clock_timestamp()) * 1000 AS BIGINT)",
        "starts": "starts_at",
        "is_long": "ends_at - starts_at + buffer_minutes * interval '1 min' > interval '4 hours'",
        "ends": "ends_at",
        "start_s": "date_part('epoch', starts_at)",
        "end_s": "date_part('epoch', ends_at)",
        "skip_locked": "FOR UPDATE SKIP LOCKED",
        "no_flush": "set_config('synchronous_commit', 'off', true)",
    }

    def _prepared(self, query: Query) -> tuple[str, list[str]]:
        sql = (query.postgres or query.sql).format_map(self._names)
        names = list(dict.fromkeys(_PARAMETER.findall(sql)))
        return _PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql), names

    async def _run(
        self, query: Query, text: tuple[str, list[str]], parameters: Mapping[str, Any]
    ) -> list[Row]:
        sql, names = text
        values = [_encoded(parameters[name]) for name in names]
        try:
            async with asyncio.timeout(STATEMENT_SECONDS):
                return [dict(row) for row in await self.driver.fetch(sql, *values)]
        except TimeoutError:
            await self._abandon()
            raise

    async def _abandon(self) -> None:
        """Closing waits for the server to cancel the statement, which would else keep its session.

        A server that does not answer will not cancel either, so the wait is short. A pooler
        (known by the statement cache being off) is just hung up on, before asyncpg has sent the
        request: those can crash PgBouncer 1.18 and 1.19.
        """
        if self.driver._stmt_cache_enabled:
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


def _encoded(value: object) -> object:
    return to_json(value) if isinstance(value, dict | list) else value
