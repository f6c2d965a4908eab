"""What the parts of the desk share."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from copy import copy
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from booking.db.database import Database
from booking.db.leases import Lease, Leases
from booking.db.link import Query, Row
from booking.engine.wording import Settings
from booking.errors import BookingError
from booking.text import checked_id

if TYPE_CHECKING:  # a flow's context holds the desk
    from booking.engine.flow import Flow


class DeskPart:
    def __init__(
        self,
        database: Database,
        leases: Leases,
        settings: Settings,
        flows: "Mapping[str, Flow]",
        now: Callable[[], datetime],
    ) -> None:
        self._database, self._leases, self._settings = database, leases, settings
        self._flows, self._now = flows, now
        self._reported: dict[str, tuple[Query, datetime]] = {}  # each source's last report

    def on(self, database: Database) -> Self:
        """This desk on another view of its database, such as a turn's."""
        other = copy(self)
        other._database = database
        return other

    async def _run(self, query: Query, **values: Any) -> list[Row]:
        usual = {"business": self._settings.id, "now": self._now()}
        return await self._database.run(query, **usual | values)

    async def _run_for(self, customer_id: str, query: Query, **values: Any) -> list[Row]:
        return await self._run(query, customer_id=checked_id(customer_id, "customer_id"), **values)

    def _between_turns(self, customer_id: str) -> AbstractAsyncContextManager[Lease]:
        """Waits for the customer's turn to end, and keeps the next from beginning."""
        return self._leases.hold(customer_id, "", self._now(), "")


def checked_limit(limit: int) -> int:
    if not isinstance(limit, int) or not 0 <= limit < 2**31:
        raise BookingError("limit must be a whole number, 0 or more.")
    return limit
