"""Queries and transactions, the same on both databases.

No database step is ever interrupted: a cancelled task waits for the step and is cancelled after
it. Each step has a time limit instead, and a passing fault of any kind becomes `TryAgain`.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db.link import Link, Query, Row
from booking.db.models import Base
from booking.db.pool import Pool
from booking.db.shield import uninterrupted
from booking.db.transaction import Transaction
from booking.db.urls import engine_for, schema_for
from booking.errors import BookingError, TryAgain

VERSION_TABLE = "booking_alembic_version"
_USE_WAL = Query("PRAGMA journal_mode = WAL")


class Database:
    def __init__(self, source: str | AsyncEngine, schema: str | None = None) -> None:
        self.is_own = not isinstance(source, AsyncEngine)
        self.engine = source if isinstance(source, AsyncEngine) else engine_for(source)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self.schema = schema = schema_for(source, schema)
        if schema and (self.is_sqlite or not re.fullmatch(r"[A-Za-z_][\w-]{0,62}", schema)):
            raise BookingError("schema needs PostgreSQL, and a name of letters, digits and _.")
        prefix = f'"{schema}".' if schema else ""
        tables = {name: prefix + name for name in (*Base.metadata.tables, VERSION_TABLE)}
        self._pool = Pool(self.engine, self.is_own, tables)
        self._transactions: dict[object, Transaction] = {}

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        """Run a query by itself, or inside the transaction that this task has open."""
        if transaction := self.current_transaction():
            return await transaction.run(query, **parameters)
        # A task for each step is a large part of its cost, and SQLite's link shields itself.
        if self.is_sqlite and (link := await self._pool.borrow_spare()):
            return await self._run_on(link, query, parameters)
        return await uninterrupted(self._run_alone(query, parameters))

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
            with self._pool.explaining:
                await transaction.connection.run_sync(work, self.schema)

    async def use_wal(self) -> None:
        """Readers then never wait. The switch can fail at once if another process makes it too."""
        if not (self.is_own and self.is_sqlite):
            return
        for pause in (0.01, 0.1, 0.5, 1):
            with suppress(TryAgain):
                self._pool.in_wal = (await self.run(_USE_WAL))[0]["journal_mode"] == "wal"
                return
            await asyncio.sleep(pause)

    async def close(self) -> None:
        await uninterrupted(self._pool.close())

    async def _run_alone(self, query: Query, parameters: Row) -> list[Row]:
        link = await self._pool.borrow(to_read=query.only_reads)
        return await self._run_on(link, query, parameters)

    async def _run_on(self, link: Link, query: Query, parameters: Row) -> list[Row]:
        """Gives the link back afterwards."""
        failed = True
        try:
            with self._pool.explaining:
                rows = await link.run(query, parameters)
            failed = False
            return rows
        except BookingError as error:
            failed = isinstance(error, TryAgain)
            raise
        finally:
            await self._pool.give_back(link, failed=failed)
