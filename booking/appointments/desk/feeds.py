"""What a host polls for: changes since a cursor."""

from dataclasses import dataclass

from booking.appointments.desk.base import DeskBase
from booking.appointments.sql import appointments
from booking.db import inbox
from booking.db.models import Appointment
from booking.errors import BookingError


@dataclass(frozen=True)
class Change:
    cursor: int
    kind: str  # "booked", "moved", "cancelled" or "blocked"
    appointment: Appointment  # as it is now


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
        return int(row["number"] or 0)
