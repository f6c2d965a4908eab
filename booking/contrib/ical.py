"""Appointments as iCalendar. Needs the `ical` extra."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, date, datetime
from hashlib import sha256
from itertools import islice

from booking import Appointment, Bot, Business
from booking.contrib import needs_extra

with needs_extra("ical"):
    from icalendar import Calendar, Event, Timezone, vCalAddress

__all__ = ["to_ical"]

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # the stamp of a row with no recorded change
_LAST_LINE = b"END:VCALENDAR\r\n"


def to_ical(business: Business, appointments: Iterable[Appointment]) -> bytes:
    """An appointment keeps its UID when it moves, so calendars update it in place."""
    events = [_staffs_event(business, each).to_ical() for each in appointments]
    return b"".join([_opening(business, is_empty=not events), *events, _LAST_LINE])


def uid_suffix(business: Business) -> str:
    """What marks this business's events, in whichever calendar they turn up."""
    return f"@{_one_line(business.id)}.booking"


def for_customer(business: Business, visit: Iterable[Appointment]) -> bytes:
    """To download. It has no name of its own, which would make some apps add a calendar."""
    calendar = _calendar()
    for part in visit:
        calendar.add_component(_event(business, part, business.name))
    return bytes(calendar.to_ical())


def invitation(business: Business, part: Appointment, sender: str, to: str) -> tuple[str, bytes]:
    """Its method and its text, by RFC 5546: a later one then updates or removes the event."""
    method = "CANCEL" if part.status == "cancelled" else "REQUEST"
    calendar, event = _calendar(), _event(business, part, business.name)
    calendar.add("method", method)
    event.add("organizer", vCalAddress(f"mailto:{sender}"), {"CN": _one_line(business.name)})
    event.add("attendee", vCalAddress(f"mailto:{to}"), {"PARTSTAT": "ACCEPTED", "RSVP": "FALSE"})
    calendar.add_component(event)
    return method, bytes(calendar.to_ical())


class Feed:
    """The agenda for a server that is polled. It works in short steps, between customers' turns."""

    def __init__(self, bot: Bot) -> None:
        self._bot, self._lock = bot, asyncio.Lock()
        self._pages: dict[str, list[tuple[float, int, bytes]]] = {}  # by version

    async def refresh(self, first: date) -> str:
        """Write again what has changed, and return a tag that changes with it."""
        async with self._lock:
            self._pages = {
                page.version: self._pages.get(page.version)
                or await self._written(await page.appointments())
                async for page in self._bot.desk.agenda_pages(first)
            }
        return sha256("".join([self._bot.business.name, *self._pages]).encode()).hexdigest()[:32]

    async def text(self) -> AsyncIterator[bytes]:
        events = heapq.merge(*self._pages.values())
        yield _opening(self._bot.business, is_empty=not any(self._pages.values()))
        while chunk := b"".join(event for _, _, event in islice(events, 200)):
            yield chunk
            await asyncio.sleep(0)
        yield _LAST_LINE

    async def _written(self, appointments: list[Appointment]) -> list[tuple[float, int, bytes]]:
        events = []
        for each in appointments:
            event = _staffs_event(self._bot.business, each).to_ical()
            events.append((each.starts_at.timestamp(), each.id, event))
            await asyncio.sleep(0)
        return events


def _staffs_event(business: Business, appointment: Appointment) -> Event:
    event = _event(business, appointment, appointment.name)
    if details := [_one_line(f"{key}: {value}") for key, value in appointment.details.items()]:
        event.add("description", "\n".join(details))
    return event


def _event(business: Business, appointment: Appointment, name: str | None) -> Event:
    about = ", ".join(filter(None, [name, appointment.service, appointment.staff]))
    event = Event()
    event.add("uid", f"{appointment.id}{uid_suffix(business)}")
    event.add("sequence", appointment.revision or 0)
    event.add("dtstamp", appointment.revised_at or _LONG_AGO)
    event.add("dtstart", appointment.starts_at)
    event.add("dtend", appointment.ends_at)
    event.add("summary", _one_line(about or business.name))
    event.add("location", _one_line(business.name))
    event.add("status", "CANCELLED" if appointment.status == "cancelled" else "CONFIRMED")
    return event


def _calendar() -> Calendar:
    calendar = Calendar()
    calendar.add("prodid", "-//booking//EN")
    calendar.add("version", "2.0")
    return calendar


def _opening(business: Business, *, is_empty: bool) -> bytes:
    calendar = _calendar()
    calendar.add("x-wr-calname", _one_line(business.name))
    if is_empty:  # a calendar must have a component (RFC 5545, 3.6), and this one shows nothing
        calendar.add_component(Timezone.from_tzid("UTC"))
    return bytes(calendar.to_ical()).removesuffix(_LAST_LINE)


def _one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)
