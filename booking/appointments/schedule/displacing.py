"""Clearing a stretch of the calendar for a block, and telling those who were booked in it."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec.structs import replace

from booking.appointments.business import Staff
from booking.appointments.schedule.calendar import Calendar, need_to_move, staff_of
from booking.appointments.schedule.notices import Notices
from booking.db.models import Appointment
from booking.errors import BookingError, Taken

_LONGEST_BUFFER = timedelta(days=1)


async def in_the_way(
    calendar: Calendar, start: datetime, end: datetime, person: Staff | None
) -> list[Appointment]:
    """The bookings and blocks that a block would overlap, their buffers included."""
    nearby = await calendar.between(start - _LONGEST_BUFFER, end, cancelled=False)
    return [
        each
        for each in nearby
        if _held_until(each) > start
        if not person or staff_of(calendar.business, each) in (person, None)
    ]


async def clear(
    calendar: Calendar, notices: Notices, start: datetime, end: datetime, person: Staff | None
) -> datetime:
    """Reassign or cancel the bookings in the way, and return where the block can start.

    That is later than `start` if it would overlap an appointment that is over.
    """
    found = await in_the_way(calendar, start, end, person)
    start = max([start, *(_held_until(each) for each in found if each.ends_at <= calendar.now)])
    found = [each for each in found if each.ends_at > calendar.now]
    if start >= end:
        raise Taken("That overlaps an appointment that is already over.")
    if blocks := [each for each in found if each.status == "blocked"]:
        raise Taken(f"That overlaps block {blocks[0].id}. Lift it first.")
    if person and (unowned := [a for a in found if not staff_of(calendar.business, a)]):
        raise Taken(f"Appointment {unowned[0].id} is with nobody in the file. Reassign it first.")
    visits: dict[object, list[Appointment]] = {}
    for old in found:
        if person and (moved := await _given_to_another(calendar, old, person)):
            await notices.moved(moved, old)
        else:
            visits.setdefault(old.visit or old.id, []).append(await calendar.cancel(old))
    for visit in visits.values():
        await notices.displaced(visit)
    return start


async def _given_to_another(
    calendar: Calendar, old: Appointment, absent: Staff
) -> Appointment | None:
    if not old.any_staff or old.capacity:
        return None
    need = replace(need_to_move(calendar.business, old), without=[absent.name])
    people = []
    with suppress(BookingError):  # which says why nobody can
        people = await calendar.who_can_take(need, old.starts_at, force=False)
    return await calendar.move(old, need, old.starts_at, people) if people else None


def _held_until(appointment: Appointment) -> datetime:
    return appointment.ends_at + timedelta(minutes=appointment.buffer_minutes)
