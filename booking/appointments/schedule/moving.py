"""What the desk moves together: the parts of a visit, and the places in a class."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from booking.appointments.business import Service, Staff
from booking.appointments.schedule.calendar import Calendar, need_to_move, place_for, staff_of
from booking.appointments.schedule.held import OFFERED
from booking.appointments.schedule.need import does, task_of
from booking.db.models import Appointment

_A_DAY = timedelta(days=1)


async def whole_visit(calendar: Calendar, part: Appointment) -> list[Appointment]:
    """A booking and the rest of its visit, in order, less earlier parts that have begun."""
    if not part.visit:
        return [part]
    nearby = await calendar.between(part.starts_at - _A_DAY, part.ends_at + _A_DAY, cancelled=False)
    since = min(part.starts_at, calendar.now)
    return [each for each in nearby if each.visit == part.visit and each.starts_at >= since]


async def move(
    calendar: Calendar,
    visit: Sequence[Appointment],
    chosen: Appointment,
    start: datetime,
    staff: Staff | None,
    service: Service | None,
    force: bool,
) -> list[Appointment]:
    """Move `chosen` to `start`, and the other parts as far. Returns those that have changed.

    `staff` takes over from the person of `chosen`. `service` replaces that of `chosen`.
    """
    calendar.asker = chosen.customer_id
    business, shift, changed = calendar.business, start - chosen.starts_at, []
    for part in visit:
        current, need = staff_of(business, part), need_to_move(business, [part])
        is_chosen, begins = part.id == chosen.id, part.starts_at + shift
        if is_chosen and service:
            old, new = task_of(business, need.service), task_of(business, service)
            shift += timedelta(minutes=new.held_for - old.held_for)
            need = replace(need, service=service)
        if staff and (is_chosen or (part.staff == chosen.staff and does(staff, need.service))):
            need = replace(need, staff=staff)
        is_reassigned = need.staff not in (None, current) or (business.staff and not current)
        if begins == part.starts_at and not is_reassigned and not (is_chosen and service):
            continue
        together = sum(_is_same_class(part, each) for each in visit) or 1
        need = replace(need, moving=[each.id for each in visit])
        people = await calendar.who_can_take(need, begins, force, together)
        person = current if current in people else people[0]
        place = place_for(need, need.service, begins, person)
        if part.any_staff and person is current:  # naming who it is with asks for nobody
            place["any_staff"] = True
        changed.append((part, place))
    return await calendar.move(changed)


async def hand_over_class(
    calendar: Calendar,
    place: Appointment,
    *,
    to: Staff | None = None,
    away_from: Staff | None = None,
    force: bool = False,
) -> list[Appointment]:
    """A class has one teacher, so all of its places go together. Returns them."""
    start = place.starts_at
    then = await calendar.between(start, place.ends_at, cancelled=False)
    places = [each for each in then if _is_same_class(place, each)]
    need = replace(
        need_to_move(calendar.business, [place]),
        staff=to,
        without=[away_from.name] if away_from else [],
        moving=[OFFERED, *(each.id for each in places)],
    )
    teacher, *_ = await calendar.who_can_take(need, start, force)
    new = place_for(need, need.service, start, teacher) | {"any_staff": True}
    return await calendar.move([(each, new) for each in places])


def _is_same_class(place: Appointment, other: Appointment) -> bool:
    is_alike = (place.service, place.starts_at) == (other.service, other.starts_at)
    return is_alike and bool(other.capacity)
