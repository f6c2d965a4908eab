"""Finding a time, and making, changing and cancelling bookings."""

from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

from msgspec.structs import replace

from booking import Appointment, BookingError
from booking.appointments.desk.base import DeskBase, find
from booking.appointments.desk.notices import News
from booking.appointments.desk.placing import (
    hand_over_class,
    move_with_visit,
    refuse_if_nobody_does,
    who_can_take,
)
from booking.appointments.schedule.request import Request, details_of, request_to_move, staff_of
from booking.appointments.schedule.stored import place_for
from booking.appointments.sql import appointments
from booking.db import inbox
from booking.phones import chat_id
from booking.text import checked_id, checked_json, storable

_LAST_DAY = date(8999, 1, 1)


class Bookings(DeskBase):
    async def free_times(
        self, day: date, *, service: str | None = None, staff: str | None = None
    ) -> list[time]:
        """What the chat would offer."""
        return await self._calendar().free_times(self._request(service, staff), day)

    async def openings(
        self,
        day: date,
        *,
        service: str | None = None,
        staff: str | None = None,
        moving: int | None = None,
        alone: bool = False,
    ) -> list[time]:
        """Like `free_times`, without notice or horizon. With `moving`, where that one could go."""
        calendar = self._calendar()
        calendar.earliest, calendar.last_day = calendar.now, _LAST_DAY
        calendar.needs_recent_copies = False
        if moving is None:
            return await calendar.free_times(self._request(service, staff), day)
        old = await self._existing(moving, "booked")
        visit = [old] if alone else await self.visit_of(old)
        person = find("staff", staff, self._business.staff)
        if any(part.staff != old.staff for part in visit):
            person = None  # who would be given every part
        request = request_to_move(self._business, visit, person)
        if len(visit) == 1 and service not in (None, old.service):
            request = replace(request, service=find("service", service, self._business.services))
        starts, later = await calendar.free_times(request, day), old.starts_at - visit[0].starts_at
        return [(datetime.combine(day, each) + later).time() for each in starts]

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
        notify: bool = True,
        request_id: str | None = None,
    ) -> Appointment:
        """Needs no notice and no grid. `force` allows the past, closed hours and busy time."""
        request, calendar = self._request(service, staff), self._calendar()
        if self._business.services and not request.service:
            names = ", ".join(each.name for each in self._business.services)
            raise BookingError(f"Say which service: {names}.")
        if customer_id is not None:
            checked_id(customer_id, "customer_id")
            customer_id = calendar.asker = await chat_id(self, customer_id, self._business.zone)
        about = {
            "customer_id": customer_id,
            "name": _checked_name(name),
            "details": checked_json(dict(details or {}), "details"),
        }
        start = self._instant(start)

        async def write() -> Appointment:
            people = await who_can_take(calendar, request, start, force)
            made = await calendar.add(place_for(request, request.service, start, people[0]) | about)
            if notify:
                await self._tell([made], "booked")
            return made

        return await self._once(calendar, write, request_id, ["book", start, service, staff, about])

    async def move(
        self,
        appointment_id: int,
        start: datetime,
        *,
        staff: str | None = None,
        service: str | None = None,
        alone: bool = False,
        force: bool = False,
        notify: bool = True,
        revision: int | None = None,
        request_id: str | None = None,
    ) -> Appointment:
        """Change a booking's time, person or service. Its visit goes along, unless `alone`."""
        start, calendar, business = self._instant(start), self._calendar(), self._business
        person = find("staff", staff, business.staff)
        wanted = find("service", service, business.services)

        async def write() -> Appointment:
            old = await self._existing(appointment_id, "booked", revision=revision)
            other = wanted if wanted and wanted.name != old.service else None
            news: News = "moved" if start != old.starts_at else "edited" if other else "reassigned"
            is_handed_over = news == "reassigned" and person not in (None, staff_of(business, old))
            if old.capacity and is_handed_over:
                moves = await hand_over_class(calendar, old, to=person, force=force)
                changed = await calendar.move(moves)
            else:
                visit = [old] if alone else await self.visit_of(old)
                changed = await move_with_visit(calendar, visit, old, start, person, other, force)
            if notify:
                await self._tell(changed, news, start - old.starts_at)
            return next((each for each in changed if each.id == old.id), old)

        asked = ["move", appointment_id, start, staff, *filter(None, [service, alone])]
        return await self._once(calendar, write, request_id, asked)

    async def edit(
        self,
        appointment_id: int,
        *,
        name: str | None = None,
        details: Mapping[str, Any] | None = None,
        confirmed: bool | None = None,
    ) -> Appointment:
        """Correct a booking and its visit. `details` are merged in, and a `None` removes one."""
        name = None if name is None else _checked_name(name)
        details, calendar = checked_json(dict(details or {}), "details"), self._calendar()
        async with calendar.locked():
            old = await self._existing(appointment_id, "booked")
            for part in await self.visit_of(old):
                its_name = name if name and part.name == old.name else part.name
                its_details = _merged(details_of(part), details)
                if (its_name, its_details) != (part.name, details_of(part)):
                    await calendar.amend(part, name=its_name, details=its_details)
                if confirmed is not None and confirmed != bool(part.confirmed_at):
                    at = calendar.now if confirmed else None
                    await self._run(appointments.SET_CONFIRMED, id=part.id, at=at)
            if old.customer_id:
                await self._correct_remembered(old, details | ({"name": name} if name else {}))
            return await self._existing(appointment_id, "booked")

    async def _correct_remembered(self, old: Appointment, changes: Mapping[str, Any]) -> None:
        """Or the bot would put the same slip in their next booking."""
        said = await self.conversation(str(old.customer_id))
        store, before = said.store if said else {}, {**details_of(old), "name": old.name}
        wrong = {
            slot: new for slot, new in changes.items() if store.get(slot, ()) == before.get(slot)
        }
        if wrong:
            store = _merged(store, wrong)
            await self._run(inbox.SET_STORE, customer_id=old.customer_id, store=store)

    async def cancel(
        self,
        appointment_id: int,
        *,
        alone: bool = False,
        notify: bool = True,
        revision: int | None = None,
    ) -> Appointment:
        """Cancel a booking, with its visit unless `alone`, or lift a block."""
        calendar, statuses = self._calendar(), ("booked", "blocked")
        async with calendar.locked():
            old = await self._existing(appointment_id, *statuses, revision=revision)
            visit = [old] if alone else await self.visit_of(old)
            cancelled = [await calendar.cancel(part) for part in visit]
            if notify and old.status == "booked":
                await self._tell(cancelled, "cancelled")
            return next(each for each in cancelled if each.id == old.id)

    def _request(self, service: str | None, staff: str | None) -> Request:
        business = self._business
        only = business.services[0] if len(business.services) == 1 else None
        wanted = find("service", service, business.services) or only
        request = Request(business, wanted, find("staff", staff, business.staff))
        refuse_if_nobody_does(request)
        return request


def _checked_name(name: str) -> str:
    if not name.strip():
        raise BookingError("A booking needs a name.")
    return storable(name.strip())


def _merged(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    both = {**stored, **changes}
    return {slot: value for slot, value in both.items() if value is not None or slot not in changes}
