"""A day laid out by person, as on the sheet of a paper diary."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from booking.appointments.business import Business, Staff
from booking.appointments.desk.base import DeskBase
from booking.appointments.schedule import availability
from booking.appointments.schedule.busy import BusyTimes
from booking.appointments.schedule.calendar import staff_of
from booking.appointments.schedule.held import Roster
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.need import duration
from booking.db.models import Appointment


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


class Sheet(DeskBase):
    async def sheet(self, day: date) -> list[Column]:
        """A column for each person in the file, then for any other that the day's rows name."""
        business = self._business
        start, end = self._days(day, None)
        day = start.astimezone(business.zone).date()  # within the range that can be reckoned
        people: list[Staff | None] = [*business.staff] or [None]
        listed = [Column(p.name if p else None, _hours(business, day, p)) for p in people]
        columns = {column.staff: column for column in listed}
        by_holder: dict[tuple[str | None, str | None], list[Appointment]] = defaultdict(list)
        rows = await self._calendar().between(start, end, cancelled=False)
        await asyncio.sleep(0)
        for each in rows:
            if each.status == "blocked" and not each.staff:
                for column in listed:
                    column.appointments.append(each)
            else:
                by_holder[each.staff, each.staff_id].append(each)
        for theirs in by_holder.values():
            name = _column_name(business, theirs[0])
            _fill(business, columns.setdefault(name, Column(name)), theirs)
        if any(service.classes for service in business.services):
            for teacher, meeting in await self._empty_classes(day, end):
                columns[teacher].classes.append(meeting)
        return list(columns.values())

    async def _empty_classes(self, day: date, end: datetime) -> list[tuple[str | None, Meeting]]:
        business, found = self._business, []
        held = await BusyTimes(self._database, Roster(business)).through(day, end, ())
        for (name, second), session in held.sessions.items():
            if not session.taken and (service := business.service(name)):
                start, teacher = datetime.fromtimestamp(second, UTC), session.teachers[0]
                length = timedelta(minutes=duration(business, service))
                meeting = Meeting(name, start, start + length, service.capacity or 0)
                found.append((teacher.name if teacher else None, meeting))
        return found


def _hours(business: Business, day: date, person: Staff | None) -> list[tuple[datetime, datetime]]:
    midnight, _, clock = day_in(business.zone, day)

    def moment(wall: int) -> datetime:
        return datetime.fromtimestamp(midnight + 60 * clock.real(wall), UTC)

    periods = availability.periods(business, day, person)
    return [(moment(opens), moment(closes)) for opens, closes in periods]


def _column_name(business: Business, appointment: Appointment) -> str | None:
    if not business.staff:
        return None
    person = staff_of(business, appointment)
    return person.name if person else appointment.staff


def _fill(business: Business, column: Column, appointments: list[Appointment]) -> None:
    for each in appointments:
        if each.capacity:
            service = business.service(each.service)
            capacity = (service and service.capacity) or each.capacity
            _meeting_of(column, each, capacity).places.append(each)
        else:
            column.appointments.append(each)


def _meeting_of(column: Column, place: Appointment, capacity: int) -> Meeting:
    for meeting in column.classes:
        if (meeting.service, meeting.starts_at) == (place.service, place.starts_at):
            return meeting
    column.classes.append(Meeting(place.service, place.starts_at, place.ends_at, capacity))
    return column.classes[-1]
