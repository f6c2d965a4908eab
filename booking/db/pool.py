"""Borrowing a connection from an engine's pool, within a time limit.

A checkout costs as much as a statement, so on our own engine the last one is kept for the next.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Generic, TypeVar

from sqlalchemy import URL, exc
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db.link import Link, Query, Row
from booking.db.shield import uninterrupted
from booking.errors import BookingError, TryAgain

CONNECTION_WAIT_SECONDS = 10
L = TypeVar("L", bound=Link)


class Pool(ABC, Generic[L]):
    link_class: type[L]

    def __init__(self, source: AsyncEngine | URL, schema: str | None) -> None:
        self._is_own, self._schema = isinstance(source, URL), schema
        self._engine = self._create_engine(source) if isinstance(source, URL) else source
        self._spare: L | None = None
        self._waiting = self._lent = 0
        self._closed = False

    async def run(self, query: Query, parameters: Row, *, may_overtake: bool = False) -> list[Row]:
        """One query, which commits by itself. Only a read `may_overtake` those who write."""
        return await uninterrupted(self._run(query, parameters, may_overtake))

    async def borrow(self, *, may_overtake: bool = False) -> L:
        if self._closed:
            raise BookingError("The bot is closed. Use it inside `async with Bot(...) as bot:`.")
        self._waiting += 1
        try:
            if self._is_ready():
                link = await self._next_link(may_overtake)
            else:
                async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                    link = await self._next_link(may_overtake)
        except (TimeoutError, exc.TimeoutError):
            raise TryAgain("No database connection became free in time.") from None
        finally:
            self._waiting -= 1
        self._lent += 1
        return link

    async def give_back(self, link: L) -> None:
        try:
            if not link.is_reusable() or (self._closed and self._is_own):
                await uninterrupted(link.discard())
            elif self._is_own and not (self._spare or link.is_shared or self._is_awaited()):
                self._spare = link
            else:
                await link.connection.close()
        finally:
            self._lent -= 1

    async def set_up(self) -> None:
        """Called once the database is known to be ours."""

    async def scrub(self, *, has_erased: bool) -> None:
        """Remove what deleted rows have left in files of ours."""

    async def close(self) -> None:
        """Waits for steps in flight: a SQLite connection left open keeps the process alive."""
        self._closed = True
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECTION_WAIT_SECONDS):
                while self._waiting or self._lent:
                    await asyncio.sleep(0.005)
        if spare := self._take_spare():
            await spare.connection.close()
        if self._is_own:
            await self._engine.dispose()

    @abstractmethod
    def _create_engine(self, url: URL) -> AsyncEngine: ...

    @abstractmethod
    def _is_ready(self) -> bool:
        """Whether `_next_link` will have the spare one at once."""

    @abstractmethod
    async def _next_link(self, may_overtake: bool) -> L: ...

    def _is_awaited(self) -> bool:
        """Whether anyone waits in the engine's pool, where a spare would not reach them."""
        return False

    async def _run(self, query: Query, parameters: Row, may_overtake: bool) -> list[Row]:
        link = await self.borrow(may_overtake=may_overtake)
        try:
            return await link.run(query, parameters)
        finally:
            await self.give_back(link)

    def _take_spare(self) -> L | None:
        spare, self._spare = self._spare, None
        return spare

    async def _check_out(self) -> L:
        with self.link_class.explaining():
            link = self.link_class(await self._engine.connect(), self._schema)
        if link.in_transaction():
            await link.connection.close()
            raise BookingError(
                "The engine hands out connections that are already in a transaction. "
                "Commit in its connect listener, or pass a URL instead."
            )
        return link
