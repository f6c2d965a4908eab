"""What the parts of the desk share."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from booking.business import Business
from booking.db.database import Database
from booking.db.leases import Leases
from booking.db.link import Query
from booking.errors import BookingError
from booking.flow import Flow
from booking.schedule.calendar import Calendar
from booking.schedule.notices import Notices


def checked_limit(limit: int) -> int:
    if not isinstance(limit, int) or not 0 <= limit < 2**31:
        raise BookingError("limit must be a whole number, 0 or more.")
    return limit


class DeskBase:
    def __init__(
        self,
        database: Database,
        leases: Leases,
        business: Business,
        flows: Mapping[str, Flow],
        now: Callable[[], datetime],
    ) -> None:
        self._database, self._leases, self._business = database, leases, business
        self._flows, self._now = flows, now

    async def _run(self, query: Query, **values: Any) -> list[dict[str, Any]]:
        return await self._database.run(query, business=self._business.id, **values)

    def _calendar(self) -> Calendar:
        return Calendar(self._database, self._business, self._now())

    def _notices(self) -> Notices:
        return Notices(self._database, self._business, self._now())
