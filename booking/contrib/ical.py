"""Appointments as iCalendar. Needs the `ical` extra."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from booking import Appointment, Business
from booking.contrib.extras import needs_extra

with needs_extra("ical"):
    from icalendar import Calendar, Event, Timezone, TimezoneStandard, vCalAddress

__all__ = ["to_ical"]

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # the stamp of a row with no recorded change
_LAST_LINE = b"END:VCALENDAR\r\n"


def to_ical(business: Business, appointments: Iterable[Appointment]) -> bytes:
    """An appointment keeps its UID when it moves, so calendars update it in place."""
    events = [_event(_entry(business, each)).to_ical() for each in appointments]
    return _named_calendar(business, events)


def uid_suffix(business: Business) -> str:
    """What marks this business's events, in whichever calendar they turn up."""
    return f"@{_one_line(business.id)}.booking"


def for_customer(business: Business, visit: Iterable[Appointment]) -> bytes:
    """To download. It has no name of its own, which would make some apps add a calendar."""
    calendar = _calendar()
    for part in visit:
        calendar.add_component(_customers_event(business, part))
    return bytes(calendar.to_ical())


def invitation(business: Business, part: Appointment, sender: str, to: str) -> tuple[str, bytes]:
    """Its method and its text, by RFC 5546: a later one then updates or removes the event."""
    method = "CANCEL" if part.status == "cancelled" else "REQUEST"
    calendar, event = _calendar(), _customers_event(business, part)
    calendar.add("method", method)
    event.add("organizer", vCalAddress(f"mailto:{sender}"), {"CN": _one_line(business.name)})
    event.add("attendee", vCalAddress(f"mailto:{to}"), {"PARTSTAT": "ACCEPTED", "RSVP": "FALSE"})
    calendar.add_component(event)
    return method, bytes(calendar.to_ical())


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
            events[entry] = known or _event(entry).to_ical()
            if not known or number % 50 == 0:
                await asyncio.sleep(0)  # customers' turns go in between
        self._events = events
        return _named_calendar(self._business, list(events.values()))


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


def _customers_event(business: Business, part: Appointment) -> Event:
    """It names the business, and holds none of the front desk's notes."""
    summary = _one_line(", ".join(filter(None, [business.name, part.service, part.staff])))
    return _event(_entry(business, part)._replace(summary=summary, description=""))


def _event(entry: _Entry) -> Event:
    event = Event()
    for name, value in entry._asdict().items():
        if value != "":
            event.add(name, value)
    return event


def _calendar() -> Calendar:
    calendar = Calendar()
    calendar.add("prodid", "-//booking//EN")
    calendar.add("version", "2.0")
    return calendar


def _named_calendar(business: Business, events: Sequence[bytes]) -> bytes:
    calendar = _calendar()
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
