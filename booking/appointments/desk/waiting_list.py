"""Joining, reading and leaving the waiting list."""

from datetime import date, time, timedelta

from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.waiting import Waiting, Wish, entry_from
from booking.appointments.sql import waiting as sql
from booking.errors import BookingError
from booking.text import checked_id, storable, to_json


class WaitingList(DeskBase):
    async def wait(
        self,
        customer_id: str,
        day: date,
        *,
        between: tuple[time, time] | None = None,
        service: str | None = None,
        staff: str | None = None,
        name: str | None = None,
        appointment_id: int | None = None,
    ) -> Waiting:
        """Put a customer in line for a start `between` two times, both included.

        The same wish again keeps its place. With `appointment_id`, that booking would move.
        """
        business, calendar = self._business, self._calendar()
        if not business.waiting_list:
            raise BookingError("The business file does not say `waiting_list = true`.")
        if not calendar.today <= day <= calendar.last_day:
            raise BookingError(f"{day} has passed, or is too far ahead to be booked.")
        for given, found in (service, business.service(service)), (staff, business.person(staff)):
            if given and not found:
                raise BookingError(f"{given!r} is not a name in the business file.")
        earliest, latest = sorted(between or (time.min, time(23, 59)))
        wish = Wish(day, earliest, latest, service, staff, name and storable(name), appointment_id)
        for entry in await self.waiting(checked_id(customer_id, "customer_id")):
            if entry.wish == wish:
                return entry
        [row] = await self._run(
            sql.ADD,
            customer_id=customer_id,
            wish=to_json(wish),
            now=calendar.now,
            expires_at=instant(day, latest, business.zone) + timedelta(seconds=1),
        )
        return entry_from(row)

    async def waiting(self, customer_id: str | None = None) -> list[Waiting]:
        """The waiting list in its order, or one customer's part of it."""
        if customer_id is None:
            return list(map(entry_from, await self._run(sql.ALL, now=self._now())))
        checked_id(customer_id, "customer_id")
        rows = await self._run(sql.THEIRS, customer_id=customer_id, now=self._now())
        return list(map(entry_from, rows))

    async def stop_waiting(self, customer_id: str, day: date | None = None) -> bool:
        """Take a customer off the list, for one day or for all. False if they were not on it."""
        leaving = [each for each in await self.waiting(customer_id) if day in (None, each.wish.day)]
        for entry in leaving:
            await self._run(sql.REMOVE, id=entry.id)
        return bool(leaving)
