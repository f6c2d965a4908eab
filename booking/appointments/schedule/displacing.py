"""Clearing a stretch of the calendar for a block."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from booking.appointments.business import Staff
from booking.appointments.schedule import moving
from booking.appointments.schedule.calendar import Calendar, need_to_move, place_for, staff_of
from booking.appointments.schedule.held import OFFERED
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
        if held_until(each) > start
        if not person or staff_of(calendar.business, each) in (person, None)
    ]


async def clear(
    calendar: Calendar, found: Sequence[Appointment], person: Staff | None
) -> tuple[list[Appointment], list[Appointment]]:
    """Give these to someone else, or else cancel their visits: the reassigned and the cancelled."""
    if blocks := [each for each in found if each.status == "blocked"]:
        raise Taken(f"That overlaps block {blocks[0].id}. Lift it first.", reason="blocked")
    if person and (unowned := [a for a in found if not staff_of(calendar.business, a)]):
        problem = f"Appointment {unowned[0].id} is with nobody in the file. Reassign it first."
        raise Taken(problem, reason="unassigned")
    reassigned: dict[int, Appointment] = {}
    cancelled: dict[int, Appointment] = {}
    for old in found:
        if person and old.id not in reassigned:
            reassigned |= {each.id: each for each in await _reassign(calendar, old, person)}
    for old in found:
        if old.id not in reassigned and old.id not in cancelled:
            for part in await moving.whole_visit(calendar, old):
                cancelled[part.id] = await calendar.cancel(part)
    return [each for each in reassigned.values() if each.id not in cancelled], [*cancelled.values()]


async def _reassign(calendar: Calendar, old: Appointment, absent: Staff) -> list[Appointment]:
    """A class goes on if anyone can teach it. Any other booking, if it was for anyone."""
    try:
        if old.capacity:
            return await moving.hand_over_class(calendar, old, away_from=absent)
        if not old.any_staff:
            return []
        need = need_to_move(calendar.business, [old])
        need = replace(need, without=[absent.name], moving=[old.id, OFFERED])
        person, *_ = await calendar.who_can_take(need, old.starts_at, force=False)
    except BookingError as error:
        if not error.reason:  # a fault, and no refusal
            raise
        return []
    return await calendar.move([(old, place_for(need, need.service, old.starts_at, person))])


def held_until(appointment: Appointment) -> datetime:
    return appointment.ends_at + timedelta(minutes=appointment.buffer_minutes)
