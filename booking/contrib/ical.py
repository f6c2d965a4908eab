"""Appointments as iCalendar. Needs the `ical` extra."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from booking import Appointment, Business
from booking.contrib.extras import needs_extra

with needs_extra("ical"):
    from icalendar import Calendar, Event, Timezone, TimezoneStandard

__all__ = ["to_ical"]

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # the stamp of a row with no recorded change
_LAST_LINE = b"END:VCALENDAR\r\n"


def to_ical(business: Business, appointments: Iterable[Appointment]) -> bytes:
    """An appointment keeps its UID when it moves, so calendars update it in place."""
    return _calendar(business, [_written(_entry(business, each)) for each in appointments])


def uid_suffix(business: Business) -> str:
    """What marks this business's events, in whichever calendar they turn up."""
    return f"@{_one_line(business.id)}.booking"


def for_customer(business: Business, visit: Iterable[Appointment]) -> bytes:
    """A customer's calendar should name the business, and not hold the front desk's notes."""
    kept = ("id", "service", "staff", "starts_at", "ends_at", "status", "revision", "revised_at")
    parts = [{key: getattr(part, key) for key in kept} for part in visit]
    return to_ical(business, [Appointment(name=business.name, details={}, **p) for p in parts])


class Feed:
    """`to_ical` for a server that is polled: it writes only the events that have changed."""

    def __init__(self, business: Business) -> None:
        self._business = business
        self._events: dict[_Entry, bytes] = {}

    async def render(self, appointments: Iterable[Appointment]) -> bytes:
        events = {}
        for number, appointment in enumerate(appointments):
            entry = _entry(self._business, appointment)
            known = self._events.get(entry)
            events[entry] = known or _written(entry)
            if not known or number % 50 == 0:
                await asyncio.sleep(0)  # customers' turns go in between
        self._events = events
        return _calendar(self._business, list(events.values()))


class _Entry(NamedTuple):
    """An event's properties, under their names in RFC 5545."""

    uid: str
    sequence: int
    dtstamp: datetime
    dtstart: datetime
    dtend: datetime
    summary: str
    location: str
    status: str
    description: str


def _entry(business: Business, appointment: Appointment) -> _Entry:
    about = [appointment.name, appointment.service, appointment.staff]
    details = [_one_line(f"{key}: {value}") for key, value in appointment.details.items()]
    return _Entry(
        uid=f"{appointment.id}{uid_suffix(business)}",
        sequence=appointment.revision or 0,
        dtstamp=appointment.revised_at or _LONG_AGO,
        dtstart=appointment.starts_at,
        dtend=appointment.ends_at,
        summary=_one_line(", ".join(filter(None, about)) or business.name),
        location=_one_line(business.name),
        status="CANCELLED" if appointment.status == "cancelled" else "CONFIRMED",
        description="\n".join(details),
    )


def _written(entry: _Entry) -> bytes:
    event = Event()
    for name, value in entry._asdict().items():
        if value != "":
            event.add(name, value)
    return bytes(event.to_ical())


def _calendar(business: Business, events: Sequence[bytes]) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//booking//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", _one_line(business.name))
    if not events:  # a calendar must have a component (RFC 5545, 3.6), and this one shows nothing
        calendar.add_component(_utc())
    return b"".join([calendar.to_ical().removesuffix(_LAST_LINE), *events, _LAST_LINE])


def _utc() -> Timezone:
    always = TimezoneStandard()
    always.add("dtstart", _LONG_AGO.replace(tzinfo=None))
    always.add("tzoffsetfrom", timedelta())
    always.add("tzoffsetto", timedelta())
    zone = Timezone()
    zone.add("tzid", "UTC")
    zone.add_component(always)
    return zone


def _one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)
