"""Reading the calendar: as a list, as a day laid out by person, and as changes since a cursor."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from hashlib import sha256

from booking import Appointment, BookingError
from booking.appointments.business import Business, Staff, name_of
from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule.busy_day import OFFERED
from booking.appointments.schedule.minutes import day_in
from booking.appointments.sql import appointments
from booking.db import inbox

_PAGE_IDS = 200


@dataclass(frozen=True)
class Meeting:
    """One meeting of a class."""

    service: str | None
    starts_at: datetime
    ends_at: datetime
    capacity: int
    places: list[Appointment] = field(default_factory=list)


@dataclass(frozen=True)
class Column:
    staff: str | None
    hours: list[tuple[datetime, datetime]] = field(default_factory=list)
    appointments: list[Appointment] = field(default_factory=list)  # apart from places in classes
    classes: list[Meeting] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    cursor: int
    kind: str  # "booked", "moved", "cancelled" or "blocked"
    appointment: Appointment  # as it is now


@dataclass(frozen=True)
class Page:
    version: str  # changes with any of its appointments, even through plain SQL
    appointments: Callable[[], Awaitable[list[Appointment]]]


class Agenda(DeskBase):
    async def agenda(
        self, first: date, last: date | None = None, *, cancelled: bool = False
    ) -> list[Appointment]:
        """Bookings and blocks that touch these days, both included, in order."""
        return await self._calendar().between(*self._days(first, last), cancelled)

    async def sheet(self, day: date) -> list[Column]:
        """A column for each person in the file, then for any other that the day's rows name."""
        business = self._business
        start, end = self._days(day, None)
        day = start.astimezone(business.zone).date()  # within the range that can be reckoned
        people = self._searches.roster.people
        listed = [Column(name_of(p), _hours(business, day, p)) for p in people]
        columns = {column.staff: column for column in listed}
        column_name = cache(partial(_column_name, business))
        rows = await self._calendar().between(start, end)
        await asyncio.sleep(0)
        for each in rows:
            if each.status == "blocked" and not each.staff:
                for column in listed:
                    column.appointments.append(each)
            else:
                name = column_name(each.staff, each.staff_id)
                _place(business, columns.setdefault(name, Column(name)), each)
        if any(service.classes for service in business.services):
            for teacher, meeting in await self._empty_classes(day, end):
                columns[teacher].classes.append(meeting)
        return list(columns.values())

    async def _empty_classes(self, day: date, end: datetime) -> list[tuple[str | None, Meeting]]:
        business, found = self._business, []
        busy = await self._calendar().busy_through(day, end, [OFFERED])
        for (name, second), session in busy.sessions.items():
            if not session.taken and (service := business.service(name)):
                start, teacher = datetime.fromtimestamp(second, UTC), session.teachers[0]
                length = timedelta(minutes=business.minutes_of(service))
                meeting = Meeting(name, start, start + length, service.capacity or 0)
                found.append((name_of(teacher), meeting))
        return found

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


def _hours(business: Business, day: date, person: Staff | None) -> list[tuple[datetime, datetime]]:
    midnight, _, clock = day_in(business.zone, day)

    def moment(wall: int) -> datetime:
        return datetime.fromtimestamp(midnight + 60 * clock.real(wall), UTC)

    periods = business.hours_on(day, person)
    return [(moment(opens), moment(closes)) for opens, closes in periods]


def _column_name(business: Business, staff: str | None, staff_id: str | None) -> str | None:
    if not business.staff:
        return None
    person = business.person(staff, staff_id)
    return person.name if person else staff


def _place(business: Business, column: Column, row: Appointment) -> None:
    if not row.capacity:
        return column.appointments.append(row)
    for meeting in column.classes:
        if (meeting.service, meeting.starts_at) == (row.service, row.starts_at):
            return meeting.places.append(row)
    service = business.service(row.service)
    capacity = (service and service.capacity) or row.capacity
    column.classes.append(Meeting(row.service, row.starts_at, row.ends_at, capacity, [row]))
