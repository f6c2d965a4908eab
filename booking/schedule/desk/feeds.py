"""What a host polls for: changes since a cursor, and reminders that are due."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from booking.business.wording import Wording
from booking.db import appointments, reminders
from booking.db.models import Appointment
from booking.errors import BookingError
from booking.schedule.desk.base import DeskBase


@dataclass(frozen=True)
class Change:
    cursor: int
    kind: str  # "booked", "moved", "cancelled" or "blocked"
    appointment: Appointment  # as it is now


@dataclass(frozen=True)
class Reminder:
    token: str
    customer_id: str
    text: str
    appointment: Appointment


class Feeds(DeskBase):
    async def changes(self, after: int = 0, *, limit: int = 500) -> list[Change]:
        """Everything since a cursor, in commit order. Pass the last one's cursor next time."""
        if not isinstance(after, int) or not 0 <= after < 2**63:
            raise BookingError("after must be 0, or the cursor of a change.")
        rows = await self._run(appointments.CHANGES, after=after, limit=limit)
        return [Change(row.pop("number"), row.pop("kind"), Appointment(**row)) for row in rows]

    async def claim_reminders(
        self, *, prefix: str = "", limit: int = 100, retry_after: timedelta = timedelta(minutes=10)
    ) -> list[Reminder]:
        """Those that are due, for customer ids that start with `prefix`.

        Each is this caller's alone until `retry_after` has passed.
        """
        now, claim = self._now(), secrets.token_hex(8)
        until = now + timedelta(hours=self._business.reminder_hours)
        due = await self._calendar().select(
            reminders.CLAIM,
            prefix=prefix,
            prefix_length=len(prefix),
            now=now,
            until=until,
            again=now + retry_after,
            claim=claim,
            limit=limit,
        )
        wording = Wording(self._business, now)
        return [
            Reminder(
                token=f"{each.id}-{claim}",
                customer_id=each.customer_id or "",
                text=wording.message("REMINDER", appointment=wording.appointment(each)),
                appointment=each,
            )
            for each in sorted(due, key=lambda each: each.starts_at)
        ]

    async def acknowledge(self, token: str) -> bool:
        """Mark a reminder as sent. False if it has been moved, or claimed again, meanwhile."""
        number, _, claim = token.partition("-")
        if not number.isdecimal() or len(number) > 18:
            raise BookingError("That is not a reminder's token.")
        return bool(await self._run(reminders.ACKNOWLEDGE, id=int(number), claim=claim))
