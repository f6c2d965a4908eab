"""What a host polls for: changes since a cursor, and the agenda page by page."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from hashlib import sha256

from booking.appointments.desk.base import DeskBase
from booking.appointments.sql import appointments
from booking.db import inbox
from booking.db.models import Appointment
from booking.errors import BookingError

_PAGE_IDS = 200


@dataclass(frozen=True)
class Change:
    cursor: int
    kind: str  # "booked", "moved", "cancelled" or "blocked"
    appointment: Appointment  # as it is now


@dataclass(frozen=True)
class Page:
    version: str  # changes with any of its appointments, even through plain SQL
    appointments: Callable[[], Awaitable[list[Appointment]]]


class Feeds(DeskBase):
    async def changes(self, after: int = 0, *, limit: int = 500) -> list[Change]:
        """Everything since a cursor, in commit order. Pass the last one's cursor next time."""
        if not isinstance(after, int) or not 0 <= after < 2**63:
            raise BookingError("after must be 0, or the cursor of a change.")
        rows = await self._run(appointments.CHANGES, after=after, limit=limit)
        return [Change(row.pop("number"), row.pop("kind"), Appointment(**row)) for row in rows]

    async def last_cursor(self) -> int:
        """Where to start, for the changes from now on."""
        [row] = await self._run(inbox.LAST_CHANGE)
        return int(row["last"] or 0)

    async def agenda_pages(self, first: date) -> AsyncIterator[Page]:
        """The agenda from a day onwards, in pages that a poller reads only when they change."""
        calendar, start_s, next_id = self._calendar(), self._midnight(first, 0).timestamp(), 0
        while next_id is not None:
            bounds = {"first": next_id, "end": next_id + _PAGE_IDS, "start_s": start_s}
            [row] = await self._run(appointments.PAGE_CONTENT, **bounds)
            if row["content"]:
                version = sha256(row["content"].encode()).hexdigest()
                yield Page(version, partial(calendar.select, appointments.PAGE, **bounds))
            next_id = row["next"]
