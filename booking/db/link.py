"""One connection, spoken to through its driver.

A turn's cost is round trips and thread hops, so the statements in this package are plain SQL
that goes straight to the driver. `:name` is a bound parameter; `{name}` is a table, or a
fragment that differs between the databases. Values never enter the text. In a select list,
`{memo}` is that JSON or time column of `conversations`, NULL where it cannot be read.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from booking.db.shield import uninterrupted
from booking.errors import BookingError, TryAgain

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

Row = dict[str, Any]
STATEMENT_SECONDS = 5


class Overlap(BookingError):
    """The database refused a second claim on the same time."""


class MissingTable(BookingError):
    pass


@dataclass(frozen=True, eq=False)
class Query:
    """On SQLite, `sql` may be several statements, which commit together. They return one
    row if the last one changed anything."""

    sql: str
    postgres: str | None = None  # where one text cannot serve both
    durable: bool = True  # False for leases, which a crash may safely forget

    @cached_property
    def only_reads(self) -> bool:
        return self.sql.lstrip().startswith("SELECT")


class Names(dict[str, str]):
    """What `{name}` stands for: one of these fragments, or else itself, in the schema."""

    def __init__(self, fragments: Mapping[str, str], schema: str | None = None) -> None:
        super().__init__(fragments)
        self._prefix = f'"{schema}".' if schema else ""

    def __missing__(self, name: str) -> str:
        return self._prefix + name


class Link(ABC):
    """A connection for as long as it is checked out."""

    is_shared = False  # a host's code has had `connection`, and may still hold it
    has_failed = False

    def __init__(self, connection: "AsyncConnection", schema: str | None) -> None:
        assert connection.sync_connection
        pooled = connection.sync_connection.connection
        self.connection, self.checked_out_at, self._schema = connection, time.monotonic(), schema
        self.driver: Any = pooled.driver_connection
        self.notes = pooled.info  # these last as long as the driver's connection

    async def run(self, query: Query, parameters: Row) -> list[Row]:
        """Run one query; outside a transaction it commits by itself."""
        try:
            return await self._run(query, parameters)
        except BaseException as error:
            ours = self.explained(error)
            self.has_failed |= not ours or isinstance(ours, TryAgain)
            if ours:
                raise ours from None
            raise

    async def run_to_the_end(self, query: Query, parameters: Row) -> list[Row]:
        """A cancelled caller waits for the query, and is cancelled after it."""
        return await uninterrupted(self.run(query, parameters))

    def is_reusable(self) -> bool:
        return not self.has_failed and self.is_open() and not self.in_transaction()

    async def discard(self) -> None:
        with suppress(Exception):
            await self.connection.invalidate()
        with suppress(Exception):
            await self.connection.close()

    @classmethod
    @contextmanager
    def explaining(cls) -> Iterator[None]:
        """In this block the driver's errors become ours, even from inside SQLAlchemy's."""
        try:
            yield
        except Exception as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, BookingError):
                if ours := cls.explained(cause):
                    raise ours from None  # a driver's error can quote rows or a password
                cause = cause.__cause__
            raise

    @abstractmethod
    async def _run(self, query: Query, parameters: Row) -> list[Row]: ...

    @abstractmethod
    async def begin(self) -> None: ...

    @abstractmethod
    def is_open(self) -> bool: ...

    @abstractmethod
    def in_transaction(self) -> bool: ...

    @staticmethod
    @abstractmethod
    def explained(error: BaseException) -> BookingError | None:
        """The driver's error as one of ours, or None if it is not the driver's."""
