"""Joining, reading and leaving the waiting list."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from typing import Any

from msgspec.structs import replace

from booking import BookingError
from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.waiting import ALL_DAY, Waiting, Wish, entry_from
from booking.appointments.sql import waiting as sql
from booking.phones import chat_id
from booking.text import checked_id, checked_json, storable, to_json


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
        details: Mapping[str, Any] | None = None,
    ) -> Waiting:
        """Put a customer in line for a start `between` two times, both included.

        The same wish again keeps its place. With `appointment_id`, that booking would move.
        """
        business, calendar = self._business, self._calendar()
        if not business.waiting_list:
            raise BookingError("The business file does not say `waiting_list = true`.")
        if not calendar.today <= day <= calendar.last_day:
            raise BookingError(f"{day} has passed, or is too far ahead to be booked.")
        for named, found in (service, business.service(service)), (staff, business.person(staff)):
            if named and not found:
                raise BookingError(f"{named!r} is not a name in the business file.")
        earliest, latest = sorted(between or ALL_DAY)
        given = checked_json(dict(details or {}), "details")
        name = name and storable(name)
        wish = Wish(day, earliest, latest, service, staff, name, appointment_id, given)
        checked_id(customer_id, "customer_id")
        customer_id = await chat_id(self, customer_id, business.zone)
        async with calendar.locked():
            query = sql.ADD
            which: dict[str, object] = {"customer_id": customer_id}
            for entry in await self.waiting(customer_id):
                if replace(entry.wish, details=given) == wish:
                    wish = replace(wish, details=entry.wish.details | given)
                    query, which = sql.SET_WISH, {"id": entry.id}
            expires_at = business.instant(day, latest) + timedelta(seconds=1)
            [row] = await self._run(query, wish=to_json(wish), expires_at=expires_at, **which)
        return entry_from(row)

    async def waiting(self, customer_id: str | None = None) -> list[Waiting]:
        """The waiting list in its order, or one customer's part of it."""
        if customer_id is None:
            return list(map(entry_from, await self._run(sql.ALL)))
        return list(map(entry_from, await self._run_for(customer_id, sql.THEIRS)))

    async def stop_waiting(
        self, customer_id: str, day: date | None = None, *, entry_id: int | None = None
    ) -> bool:
        """End one of a customer's entries, those for a day, or all. False if there was none."""
        leaving = [
            each
            for each in await self.waiting(checked_id(customer_id, "customer_id"))
            if day in (None, each.wish.day) and entry_id in (None, each.id)
        ]
        for entry in leaving:
            async with (calendar := self._calendar()).locked():
                await calendar.end_wait(entry)
        return bool(leaving)

    async def pass_on(self, customer_id: str, *, entry_id: int | None = None) -> bool:
        """Give what is held for a customer to the next in line. They keep their own place."""
        async with self._calendar().locked():
            return bool(await self._run_for(customer_id, sql.PASS_ON, id=entry_id))
