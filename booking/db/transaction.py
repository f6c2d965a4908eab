"""One transaction, which commits whole or not at all, whatever a host does with its connection."""

import asyncio
from contextlib import suppress
from typing import Any

from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncConnection

from booking.db.link import Link, Query, Row
from booking.db.pool import Pool
from booking.db.shield import uninterrupted
from booking.errors import BookingError, TryAgain

_COMMIT, _ROLLBACK = Query("COMMIT"), Query("ROLLBACK")


class Transaction:
    """Holds a connection (and SQLite's write lock) from `begin` to `close`."""

    def __init__(self, pool: Pool[Any], by_task: dict[object, "Transaction"]) -> None:
        self._pool, self._by_task = pool, by_task
        self._tasks: set[object] = set()
        self._link: Link | None = None
        self._ended_by_host = False

    @property
    def connection(self) -> AsyncConnection:
        """For code outside this package. It stops working when the transaction ends."""
        link = self._held()
        if not link.is_shared:
            link.is_shared, watched = True, link.connection.sync_connection
            event.listen(watched, "commit", self._refuse_commit)
            event.listen(watched, "rollback", self._note_rollback)
            event.listen(watched, "before_cursor_execute", lambda *_: self._held())
        return link.connection

    async def begin(self) -> None:
        try:
            await uninterrupted(self._begin())
        except BaseException:
            await self.close()
            raise
        self.join()

    def join(self) -> None:
        """From now on, this task's queries run in the transaction."""
        self._tasks.add(task := asyncio.current_task())
        self._by_task[task] = self

    async def run(self, query: Query, **parameters: Any) -> list[Row]:
        return await self._held().run_to_the_end(query, parameters)

    async def commit(self) -> None:
        await self.run(_COMMIT)

    async def close(self) -> None:
        """Roll back whatever was not committed."""
        while self._tasks:
            self._by_task.pop(self._tasks.pop(), None)
        if link := self._link:
            self._link = None
            await uninterrupted(self._close(link))

    def _held(self) -> Link:
        """Outside its transaction, a statement would commit all by itself."""
        if not self._link:
            raise BookingError("This transaction has ended.")
        if self._ended_by_host:
            raise BookingError(
                "The turn's transaction was rolled back, so nothing is stored. "
                "Use begin_nested() around a statement that may fail."
            )
        if not self._link.in_transaction():
            raise TryAgain("The database ended the transaction before its time.")
        return self._link

    def _refuse_commit(self, _: object) -> None:
        self._ended_by_host = True
        raise BookingError("The turn commits its own transaction. Leave out the commit().")

    def _note_rollback(self, _: object) -> None:
        self._ended_by_host = True

    async def _begin(self) -> None:
        self._link = await self._pool.borrow()
        with self._link.explaining():
            await self._link.begin()

    async def _close(self, link: Link) -> None:
        with suppress(Exception):  # the pool discards a link that is left in a transaction
            if link.in_transaction():
                await link.run(_ROLLBACK, {})
        with suppress(Exception):
            await link.connection.rollback()  # ends SQLAlchemy's record of the transaction
        await self._pool.give_back(link)
