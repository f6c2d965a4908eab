"""Keeping time free of bookings."""

from datetime import datetime

from booking.appointments.desk.base import DeskBase, find
from booking.appointments.schedule import displacing
from booking.appointments.schedule.held import OFFERED, OUTSIDE
from booking.db.models import Appointment
from booking.errors import BookingError, Taken
from booking.text import storable


class Blocks(DeskBase):
    async def block(
        self,
        start: datetime,
        end: datetime,
        *,
        staff: str | None = None,
        reason: str | None = None,
        displace: bool = False,
        notify: bool = True,
        replacing: int | None = None,
        request_id: str | None = None,
    ) -> Appointment:
        """For one person or for everyone. The block that it is `replacing` is lifted.

        With `displace`, the bookings in the way go to someone else or are cancelled.
        """
        start, end, calendar = self._instant(start), self._instant(end), self._calendar()
        if end <= start:
            raise BookingError("A block must end after it starts.", reason="backwards")
        person = find("staff", staff, self._business.staff)
        reason = reason and storable(reason)

        async def clear() -> datetime:
            """Returns where the block can start, which is after any appointment that is over."""
            found = await displacing.in_the_way(calendar, start, end, person)
            found = [each for each in found if each.id != replacing]
            over = [each for each in found if each.ends_at <= calendar.now]
            if (first := max([start, *map(displacing.held_until, over)])) >= end:
                raise Taken("That overlaps an appointment that is already over.", reason="over")
            coming = [each for each in found if each not in over]
            reassigned, cancelled = await displacing.clear(calendar, coming, person)
            if notify:
                await self._tell(reassigned, "reassigned")
                await self._tell(cancelled, "displaced")
            return first

        async def write() -> Appointment:
            old = await self._existing(calendar, replacing, "blocked") if replacing else None
            first = await clear() if displace else start
            ignored = [OUTSIDE, OFFERED, old.id] if old else [OUTSIDE, OFFERED]
            if not await calendar.who_is_clear([person], first, end, ignored):
                problem = "That overlaps a booking or a block. Move, cancel or displace it."
                raise Taken(problem, reason="taken")
            if old:
                await calendar.cancel(old)
            return await calendar.block(first, end, person, reason)

        return await self._once(calendar, write, request_id, ["block", start, end, staff, reason])

    async def in_the_way(
        self, start: datetime, end: datetime, *, staff: str | None = None
    ) -> list[Appointment]:
        """The bookings and blocks that such a block would overlap."""
        start, end = self._instant(start), self._instant(end)
        person = find("staff", staff, self._business.staff)
        return await displacing.in_the_way(self._calendar(), start, end, person)
