"""One connection, spoken to through its driver.

A turn's cost is round trips and thread hops, so the statements in this package are plain SQL
that goes straight to the driver. `:name` is a bound parameter; `{name}` is a table, or a
fragment that differs between the databases. Values never enter the text.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from sqlalchemy.ext.asyncio import AsyncConnection

from booking.errors import BookingError

Row = dict[str, Any]
STATEMENT_SECONDS = 5


class Overlap(BookingError):
    """The database refused a second claim on the same time."""


class MissingTable(BookingError):
    pass


@dataclass(frozen=True, eq=False)
class Query:
    sql: str
    postgres: str | None = None  # where one text cannot serve both
    durable: bool = True  # False for leases, which a crash may safely forget
    brief: bool = False  # a lease or an indexed read, which SQLite may run without a thread hop

    @cached_property
    def only_reads(self) -> bool:
        return self.sql.lstrip().startswith("SELECT")


class Link(ABC):
    fragments: ClassVar[dict[str, str]]
    may_skip_flush = False  # only on our own SQLite file in WAL mode, where it cannot corrupt
    is_shared = False  # a host's code has had `connection`, and may still hold it

    def __init__(self, connection: AsyncConnection, driver: Any, tables: dict[str, str]) -> None:
        self.connection, self.driver = connection, driver
        self._names = self.fragments | tables
        self._texts: dict[Query, Any] = {}

    async def run(self, query: Query, parameters: Mapping[str, Any]) -> list[Row]:
        """Run one query; outside a transaction it commits by itself."""
        if query not in self._texts:
            self._texts[query] = self._prepared(query)
        return await self._run(query, self._texts[query], parameters)

    @abstractmethod
    def _prepared(self, query: Query) -> Any: ...

    @abstractmethod
    async def _run(self, query: Query, text: Any, parameters: Mapping[str, Any]) -> list[Row]: ...

    @abstractmethod
    async def begin(self) -> None: ...

    @abstractmethod
    def is_open(self) -> bool: ...

    @abstractmethod
    def in_transaction(self) -> bool: ...

    def is_idle(self) -> bool:
        return self.is_open() and not self.in_transaction()

    @abstractmethod
    def hang_up(self) -> None:
        """Make sure that closing does not wait for an answer."""

    @staticmethod
    @abstractmethod
    def explained(error: BaseException) -> BookingError | None:
        """The driver's error as one of ours, or None if it is not the driver's."""
