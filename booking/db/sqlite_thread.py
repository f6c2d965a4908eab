"""Several calls to a SQLite connection for the price of one hop to its thread.

aiosqlite offers no way to run a function there, but SQLite does: as an SQL function, which may use
its own connection (https://www.sqlite.org/c3ref/create_function.html).
"""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar, cast

from booking.db.shield import uninterrupted

T = TypeVar("T")
Step = Callable[[sqlite3.Connection], T]


class DriverThread:
    """Runs one step at a time, and each to its end."""

    def __init__(self, driver: Any, connection: sqlite3.Connection) -> None:
        self._driver, self._connection = driver, connection
        self._waiting: list[Step[Any]] = []
        self._done: list[tuple[Any, Exception | None]] = []

    @classmethod
    async def of(cls, driver: Any) -> Self:
        async with driver.cursor() as cursor:
            thread = cls(driver, cursor.connection)
        await driver.create_function("booking_step", 0, thread._take_step)
        return thread

    async def run(self, step: Step[T]) -> T:
        """A cancelled caller waits for the step, and is cancelled after it."""
        self._waiting.append(step)
        try:
            await self._driver.execute_fetchall("SELECT booking_step()")
            result, error = self._done.pop()
        except asyncio.CancelledError:
            await uninterrupted(self._catch_up())
            raise
        finally:
            self._waiting.clear()
            self._done.clear()
        if error:
            raise error
        return cast(T, result)

    def _take_step(self) -> None:
        try:
            self._done.append((self._waiting.pop()(self._connection), None))
        except Exception as error:  # SQLite would say only that a function has failed
            self._done.append((None, error))

    async def _catch_up(self) -> None:
        with suppress(Exception):
            await self._driver.execute_fetchall("SELECT 1")  # the thread takes its calls in order
