"""Bookings that an edit of the business file has left outside its rules."""

from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.stranding import misfits, overruled
from booking.appointments.sql import edits as sql
from booking.db.models import Appointment
from booking.errors import BookingError


class Stranded(DeskBase):
    async def stranded(self) -> list[Appointment]:
        """Those that nobody has yet moved, cancelled or kept, in order. `.stranded` says why."""
        found = await self._calendar().select(sql.STRANDED, now=self._now())
        return sorted(found, key=lambda row: (row.starts_at, row.id))

    async def keep(self, appointment_id: int) -> Appointment:
        """Let a stranded booking stand as it is. It is reminded like any other."""
        calendar = self._calendar()
        async with calendar.locked():
            row = next((row for row in await self.stranded() if row.id == appointment_id), None)
            if not row:
                raise BookingError(
                    f"Appointment {appointment_id} is not stranded. `booking check` lists those."
                )
            reasons = {str(row.stranded), *overruled(row), *misfits(self._business, row)}
            [kept] = await calendar.select(sql.KEEP, id=row.id, kept=" ".join(sorted(reasons)))
            return kept
