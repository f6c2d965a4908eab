"""One connection, spoken to through its driver.

A turn's cost is round trips and thread hops, so the statements in this package are plain SQL
that goes straight to the driver. `:name` is a bound parameter; `{name}` is a table, or a
fragment that differs between the databases. Values never enter the text. In a select list,
`{memo}` is that JSON or time column of `conversations`, NULL where it cannot be read.
"""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from sqlalchemy.ext.asyncio import AsyncConnection

from booking.errors import BookingError, TryAgain

Row = dict[str, Any]
STATEMENT_SECONDS = 5
POOL_SIZE = 10
PARAMETER = re.compile(r"(?<![:\w]):([a-z_]+)")


class Overlap(BookingError):
    """The database refused a second claim on the same time."""


class MissingTable(BookingError):
    pass


class TooManyClients(TryAgain):
    """The server, or a pooler in front of it, refused one more connection."""


@dataclass(frozen=True, eq=False)
class Query:
    """On SQLite, `sql` may be several statements, which commit together. They return an empty
    row for each row that the last one changed."""

    sql: str
    postgres: str | None = None  # where one text cannot serve both
    durable: bool = True  # False for leases, which a crash may safely forget

    @cached_property
    def only_reads(self) -> bool:
        return self.sql.lstrip().startswith("SELECT")


@dataclass
class Statements:
    """What `{name}` stands for in one database, and the queries that were written out for it."""

    names: dict[str, str]
    texts: dict[Query, Any] = field(default_factory=dict)


class Link(ABC):
    """A connection for as long as it is checked out."""

    fragments: ClassVar[dict[str, str]]
    can_be_dropped: ClassVar[bool]  # by a network, without a word
    may_skip_flush = False  # only on our own SQLite file in WAL mode, where it cannot corrupt
    is_shared = False  # a host's code has had `connection`, and may still hold it

    def __init__(self, connection: AsyncConnection, statements: Statements) -> None:
        assert connection.sync_connection
        pooled = connection.sync_connection.connection
        self.connection, self.checked_out_at = connection, time.monotonic()
        self.driver: Any = pooled.driver_connection
        self.notes = pooled.info  # these last as long as the driver's connection
        self._names, self._texts = statements.names, statements.texts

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
    async def answers(self) -> bool:
        """Whether the other end is still there."""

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
