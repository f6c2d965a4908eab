"""Queries and transactions, the same on both databases.

No database step is ever interrupted: a cancelled task waits for the step and is cancelled after
it. Each step has a time limit instead, and a passing fault of any kind becomes `TryAgain`.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db import urls
from booking.db.link import Query, Row
from booking.db.pool import Pool
from booking.db.shield import uninterrupted
from booking.db.transaction import Transaction
from booking.errors import BookingError

VERSION_TABLE = "booking_alembic_version"


class Database:
    def __init__(self, source: str | AsyncEngine, schema: str | None = None) -> None:
        if isinstance(source, AsyncEngine):
            url = source.url
            if url.get_driver_name() not in ("aiosqlite", "asyncpg"):
                raise BookingError(
                    f"The engine uses {url.get_driver_name()}. "
                    "Pass one on aiosqlite or asyncpg, or a URL."
                )
        else:
            url = urls.checked(source)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.schema = schema = urls.schema_of(url, schema)
        if schema and (self.is_sqlite or not re.fullmatch(r"[A-Za-z_][\w-]{0,62}", schema)):
            raise BookingError("schema needs PostgreSQL, and a name of letters, digits and _.")
        self._pool = _pool_class(self.is_sqlite)(
            source if isinstance(source, AsyncEngine) else url, schema
        )
        self._transactions: dict[object, Transaction] = {}

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        """Run a query by itself, or inside the transaction that this task has open."""
        if transaction := self.current_transaction():
            return await transaction.run(query, **parameters)
        return await self._pool.run(query, parameters, may_overtake=query.only_reads)

    async def run_in_line(self, query: Query, parameters: Row) -> list[Row]:
        """For one who must write next. On SQLite a read that overtakes costs everyone time."""
        if transaction := self.current_transaction():
            return await transaction.run(query, **parameters)
        return await self._pool.run(query, parameters)

    def current_transaction(self) -> Transaction | None:
        return self._transactions.get(asyncio.current_task())

    async def begin(self) -> Transaction:
        transaction = Transaction(self._pool, self._transactions)
        await transaction.begin()
        return transaction

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        if outer := self.current_transaction():
            yield outer
            return
        transaction = await self.begin()
        try:
            yield transaction
            await transaction.commit()
        finally:
            await transaction.close()

    async def run_sync(self, work: Callable[[Connection, str | None], None]) -> None:
        """Run SQLAlchemy's blocking API in one transaction, given the connection and schema."""
        async with self.transaction() as transaction:
            with self._pool.link_class.explaining():
                await transaction.connection.run_sync(work, self.schema)

    async def set_up(self) -> None:
        await self._pool.set_up()

    async def scrub(self, *, has_erased: bool) -> None:
        """After a commit, remove what deleted rows have left in a SQLite file."""
        await uninterrupted(self._pool.scrub(has_erased=has_erased))

    async def close(self) -> None:
        await uninterrupted(self._pool.close())


def _pool_class(is_sqlite: bool) -> type[Pool[Any]]:
    """Each driver is slow to import, and a program needs only one."""
    if is_sqlite:
        from booking.db.sqlite import SqlitePool

        return SqlitePool
    from booking.db.postgres import PostgresPool

    return PostgresPool
