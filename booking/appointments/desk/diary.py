"""Reading and changing the calendar."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import date, datetime, time
from hashlib import sha256
from typing import Any

import msgspec

from booking.appointments.desk.base import DeskBase, find
from booking.appointments.schedule import displacing
from booking.appointments.schedule.calendar import Calendar, need_to_move
from booking.appointments.schedule.held import OUTSIDE
from booking.appointments.schedule.need import Need
from booking.appointments.sql import appointments
from booking.db.models import Appointment
from booking.errors import BookingError, Taken
from booking.text import checked_id, checked_json, storable

_LAST_DAY = date(8999, 1, 1)


class Diary(DeskBase):
    async def agenda(
        self, first: date, last: date | None = None, *, cancelled: bool = False
    ) -> list[Appointment]:
        """Bookings and blocks that touch these days, both included, in order."""
        start, end = self._days(first, last)
        return await self._calendar().between(start, end, cancelled)

    async def appointments_of(self, customer_id: str) -> list[Appointment]:
        """The customer's upcoming bookings."""
        return await self._calendar().upcoming(checked_id(customer_id, "customer_id"))

    async def free_times(
        self, day: date, *, service: str | None = None, staff: str | None = None
    ) -> list[time]:
        """What the chat would offer."""
        return await self._calendar().free_times(self._need(service, staff), day)

    async def openings(
        self,
        day: date,
        *,
        service: str | None = None,
        staff: str | None = None,
        moving: int | None = None,
    ) -> list[time]:
        """Like `free_times`, without notice or horizon. With `moving`, where that one could go."""
        calendar = self._calendar()
        calendar.earliest, calendar.last_day = calendar.now, _LAST_DAY
        if moving is None:
            return await calendar.free_times(self._need(service, staff), day)
        old = await self._existing(calendar, moving, "booked")
        need = need_to_move(self._business, old, find("staff", staff, self._business.staff))
        return await calendar.free_times(need, day)

    async def book(
        self,
        start: datetime,
        name: str,
        *,
        customer_id: str | None = None,
        service: str | None = None,
        staff: str | None = None,
        details: Mapping[str, Any] | None = None,
        force: bool = False,
        request_id: str | None = None,
    ) -> Appointment:
        """Needs no notice and no grid. `force` allows the past, closed hours and busy time."""
        need, calendar = self._need(service, staff), self._calendar()
        if self._business.services and not need.service:
            names = ", ".join(each.name for each in self._business.services)
            raise BookingError(f"Say which service: {names}.")
        if not name.strip():
            raise BookingError("A booking needs a name.")
        about = {
            "customer_id": None if customer_id is None else checked_id(customer_id, "customer_id"),
            "name": storable(name.strip()),
            "details": checked_json(dict(details or {}), "details"),
        }
        start = self._instant(start)

        async def write() -> Appointment:
            people = await calendar.who_can_take(need, start, force)
            return await calendar.book(need, start, people[0], **about)

        return await self._once(calendar, write, request_id, ["book", start, service, staff, about])

    async def move(
        self,
        appointment_id: int,
        start: datetime,
        *,
        staff: str | None = None,
        force: bool = False,
        notify: bool = False,
        request_id: str | None = None,
    ) -> Appointment:
        start, calendar = self._instant(start), self._calendar()

        async def write() -> Appointment:
            old = await self._existing(calendar, appointment_id, "booked")
            need = need_to_move(self._business, old, find("staff", staff, self._business.staff))
            if old.capacity and start == old.starts_at and staff:
                moved = await calendar.hand_over_class(old, need, force)
            else:
                people = await calendar.who_can_take(need, start, force)
                moved = [await calendar.move(old, need, start, people)]
            for each in moved if notify else ():
                await self._notices().moved(each, old)
            return next(each for each in moved if each.id == old.id)

        return await self._once(calendar, write, request_id, ["move", appointment_id, start, staff])

    async def block(
        self,
        start: datetime,
        end: datetime,
        *,
        staff: str | None = None,
        reason: str | None = None,
        displace: bool = False,
        request_id: str | None = None,
    ) -> Appointment:
        """Keep time free of bookings, for one person or for everyone.

        With `displace`, the bookings in the way go to someone else or are cancelled, and their
        customers are told.
        """
        start, end, calendar = self._instant(start), self._instant(end), self._calendar()
        if end <= start:
            raise BookingError("A block must end after it starts.")
        person = find("staff", staff, self._business.staff)
        reason = reason and storable(reason)

        async def write() -> Appointment:
            first = start
            if displace:
                first = await displacing.clear(calendar, self._notices(), start, end, person)
            if not await calendar.who_is_clear([person], first, end, [OUTSIDE]):
                raise Taken("That overlaps a booking or a block. Move, cancel or displace it.")
            return await calendar.block(first, end, person, reason)

        return await self._once(calendar, write, request_id, ["block", start, end, staff, reason])

    async def in_the_way(
        self, start: datetime, end: datetime, *, staff: str | None = None
    ) -> list[Appointment]:
        """The bookings and blocks that such a block would overlap."""
        start, end = self._instant(start), self._instant(end)
        person = find("staff", staff, self._business.staff)
        return await displacing.in_the_way(self._calendar(), start, end, person)

    async def cancel(self, appointment_id: int, *, notify: bool = False) -> Appointment:
        """Cancel a booking, or lift a block."""
        calendar = self._calendar()
        async with calendar.locked():
            old = await self._existing(calendar, appointment_id, "booked", "blocked")
            cancelled = await calendar.cancel(old)
            if notify:
                await self._notices().cancelled(cancelled)
            return cancelled

    async def _once(
        self,
        calendar: Calendar,
        write: Callable[[], Awaitable[Appointment]],
        request_id: str | None,
        asked: list[object],
    ) -> Appointment:
        """Write under the lock. A repeated request gets its appointment as it is now."""
        if request_id is None:
            async with calendar.locked():
                return await write()
        checked_id(request_id, "request_id")
        request = sha256(msgspec.json.encode(asked, enc_hook=str, order="sorted")).hexdigest()
        async with calendar.locked():
            earlier = await self._run(appointments.REQUESTED, request_id=request_id)
            if not earlier:
                written = await write()
                await self._run(appointments.MARK_REQUEST, request_id=request_id, request=request)
                return written
        if earlier[0].pop("request") != request:
            raise BookingError(f"request_id {request_id!r} was used for something else.")
        if earlier[0]["id"] is None:
            raise BookingError(f"The appointment of request_id {request_id!r} has been deleted.")
        return Appointment(**earlier[0])

    async def _existing(self, calendar: Calendar, number: int, *statuses: str) -> Appointment:
        found = await calendar.select(appointments.ONE, id=number) if 0 < number < 2**63 else []
        if not found:
            raise BookingError(f"There is no appointment {number}. `booking agenda` lists them.")
        if found[0].status not in statuses:
            raise BookingError(f"Appointment {number} is {found[0].status}.")
        return found[0]

    def _need(self, service: str | None, staff: str | None) -> Need:
        business = self._business
        only = business.services[0] if len(business.services) == 1 else None
        wanted = find("service", service, business.services) or only
        need = Need(business, wanted, find("staff", staff, business.staff))
        if not need.people():
            raise BookingError(f"{staff} does not do {service or 'any service'}.")
        return need
