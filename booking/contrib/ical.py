"""Appointments as iCalendar. Needs the `ical` extra."""

from collections.abc import Iterable
from datetime import UTC, datetime

from booking import Appointment, Business
from booking.contrib.extras import needs_extra

with needs_extra("ical"):
    from icalendar import Calendar, Event

__all__ = ["to_ical"]


def to_ical(business: Business, appointments: Iterable[Appointment]) -> bytes:
    """An appointment keeps its UID when it moves, so calendars update it in place."""
    calendar = Calendar()
    calendar.add("prodid", "-//booking//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", _one_line(business.name))
    for appointment in appointments:
        calendar.add_component(_event(business, appointment))
    return bytes(calendar.to_ical())


def _event(business: Business, appointment: Appointment) -> Event:
    about = [appointment.name, appointment.service, appointment.staff]
    details = [_one_line(f"{key}: {value}") for key, value in appointment.details.items()]
    event = Event()
    event.add("uid", f"{appointment.id}@{_one_line(business.id)}.booking")
    event.add("dtstamp", datetime.now(UTC))
    event.add("dtstart", appointment.starts_at)
    event.add("dtend", appointment.ends_at)
    event.add("summary", _one_line(", ".join(filter(None, about)) or business.name))
    event.add("location", _one_line(business.name))
    event.add("status", "CANCELLED" if appointment.status == "cancelled" else "CONFIRMED")
    if details:
        event.add("description", "\n".join(details))
    return event


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
