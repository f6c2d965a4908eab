"""Keeping time free of bookings."""

from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from booking import Appointment, BookingError, Taken
from booking.appointments.business import Staff
from booking.appointments.desk.base import DeskBase, find
from booking.appointments.desk.placing import hand_over_class, who_can_take
from booking.appointments.schedule.busy_day import OFFERED, OUTSIDE
from booking.appointments.schedule.request import Request, end_of_buffer, request_to_move, staff_of
from booking.appointments.schedule.stored import Place, StoredCalendar, place_for
from booking.text import storable

_LONGEST_BUFFER = timedelta(days=1)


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

        With `displace`, the bookings in the way go to someone else or are cancelled, and the block
        starts after any that is over.
        """
        start, end, calendar = self._instant(start), self._instant(end), self._calendar()
        if end <= start:
            raise BookingError("A block must end after it starts.", reason="backwards")
        person = find("staff", staff, self._business.staff)
        reason = reason and storable(reason)

        async def write() -> Appointment:
            old = await self._existing(replacing, "blocked") if replacing else None
            first = start
            if displace:
                found = await self.in_the_way(start, end, staff=staff)
                found = [each for each in found if each.id != replacing]
                over = [each for each in found if each.ends_at <= calendar.now]
                if (first := max([start, *map(end_of_buffer, over)])) >= end:
                    raise Taken("That overlaps an appointment that is already over.", reason="over")
                await self._displace(calendar, [a for a in found if a not in over], person, notify)
            ignored = [OUTSIDE, OFFERED, old.id] if old else [OUTSIDE, OFFERED]
            if not await calendar.who_is_clear([person], first, end, ignored):
                problem = "That overlaps a booking or a block. Move, cancel or displace it."
                raise Taken(problem, reason="taken")
            if old:
                await calendar.cancel(old)
            place = place_for(Request(self._business), None, first, person)
            place |= {"ends_at": end, "any_staff": False, "buffer_minutes": 0}
            about: dict[str, Any] = {"customer_id": None, "name": reason, "details": {}}
            return await calendar.add(place | about, "blocked")

        return await self._once(calendar, write, request_id, ["block", start, end, staff, reason])

    async def in_the_way(
        self, start: datetime, end: datetime, *, staff: str | None = None
    ) -> list[Appointment]:
        """The bookings and blocks that such a block would overlap, their buffers included."""
        start, end = self._instant(start), self._instant(end)
        person = find("staff", staff, self._business.staff)
        return [
            each
            for each in await self._calendar().between(start - _LONGEST_BUFFER, end)
            if end_of_buffer(each) > start
            if not person or staff_of(self._business, each) in (person, None)
        ]

    async def stand_ins(
        self, start: datetime, end: datetime, *, staff: str | None = None
    ) -> dict[int, str]:
        """By id, the bookings that `displace` would not cancel, each with a person who is free."""
        if not (person := find("staff", staff, self._business.staff)):
            return {}
        calendar, takers = self._calendar(), dict[int, str]()
        found = await self.in_the_way(start, end, staff=staff)
        found = [each for each in found if each.status == "booked" and each.ends_at > calendar.now]
        for old in found:
            if old.id not in takers:
                moves = await _reassigning(calendar, old, person)
                takers |= {each.id: place["staff"] for each, place in moves}
        visits = [await self.visit_of(old) for old in found if old.id not in takers]
        cancelled = {part.id for visit in visits for part in visit}
        return {
            part.id: takers.get(part.id) or str(part.staff)
            for old in found
            for part in await self.visit_of(old)
            if part.id not in cancelled
        }

    async def _displace(
        self, calendar: StoredCalendar, found: list[Appointment], person: Staff | None, notify: bool
    ) -> None:
        """Give these to someone else, or else cancel their visits."""
        if blocks := [each for each in found if each.status == "blocked"]:
            raise Taken(f"That overlaps block {blocks[0].id}. Lift it first.", reason="blocked")
        if person and (unowned := [a for a in found if not staff_of(self._business, a)]):
            problem = f"Appointment {unowned[0].id} is with nobody in the file. Reassign it first."
            raise Taken(problem, reason="unassigned")
        reassigned: dict[int, Appointment] = {}
        cancelled: dict[int, Appointment] = {}
        for old in found:
            if person and old.id not in reassigned:
                moved = await calendar.move(await _reassigning(calendar, old, person))
                reassigned |= {each.id: each for each in moved}
        for old in found:
            if old.id not in reassigned and old.id not in cancelled:
                for part in await self.visit_of(old):
                    cancelled[part.id] = await calendar.cancel(part)
        if notify:
            standing = [each for each in reassigned.values() if each.id not in cancelled]
            await self._tell(standing, "reassigned")
            await self._tell([*cancelled.values()], "displaced")


async def _reassigning(
    calendar: StoredCalendar, old: Appointment, absent: Staff
) -> list[tuple[Appointment, Place]]:
    """A class goes on if anyone can teach it. Any other booking, if it was for anyone."""
    try:
        if old.capacity:
            return await hand_over_class(calendar, old, away_from=absent)
        if not old.any_staff:
            return []
        request = request_to_move(calendar.business, [old])
        request = replace(request, without=[absent.name], moving=[old.id, OFFERED])
        person, *_ = await who_can_take(calendar, request, old.starts_at, force=False)
    except BookingError as error:
        if not error.reason:  # a fault, and no refusal
            raise
        return []
    return [(old, place_for(request, request.service, old.starts_at, person))]
