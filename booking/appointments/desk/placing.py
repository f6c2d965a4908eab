"""Placing and moving by hand, with no notice and no grid: who can take one, or why not."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec.structs import replace

from booking import Appointment, BookingError, Taken
from booking.appointments.business import Service, Staff, does, name_of
from booking.appointments.schedule import availability
from booking.appointments.schedule.busy_day import OFFERED, OUTSIDE
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.request import (
    People,
    Request,
    job_of,
    request_to_move,
    staff_of,
)
from booking.appointments.schedule.stored import Place, StoredCalendar, place_for


async def who_can_take(
    calendar: StoredCalendar, request: Request, start: datetime, force: bool, places: int = 1
) -> People:
    """The least booked first. Raises if nobody can. `places` counts only in a class."""
    local = start.astimezone(calendar.business.zone)
    refuse_if_nobody_does(request)
    people = request.people() if force else _in_hours(calendar, request, local)
    with suppress(Taken):
        return await _free_among(calendar, people, request, start, places, request.moving)
    ignored = [*request.moving, OUTSIDE, OFFERED]
    takers = await _free_among(calendar, people, request, start, places, ignored)
    if force:
        return takers
    problem, reason = "is held for someone on the waiting list", "held"
    try:
        await _free_among(calendar, people, request, start, places, [*request.moving, OFFERED])
    except Taken:
        problem, reason = "overlaps outside busy time", "busy"
    raise Taken(f"{local:%a %F %R} {problem}. Use force to take it.", reason=reason)


def refuse_if_nobody_does(request: Request) -> None:
    if not request.people():
        what = request.service.name if request.service else "any service"
        raise BookingError(f"{name_of(request.staff)} does not do {what}.", reason="does_not_do")


async def _free_among(
    calendar: StoredCalendar,
    people: People,
    request: Request,
    start: datetime,
    places: int,
    ignored: Collection[int],
) -> People:
    local, service = start.astimezone(calendar.business.zone), request.service
    end = start + timedelta(minutes=job_of(calendar.business, service).with_buffer)
    busy = await calendar.busy_through(local.date(), end, ignored)
    first, when = int(start.timestamp()), f"{local:%a %F %R}"
    if service and service.classes and (session := busy.sessions.get((service.name, first))):
        if session.taken + places > (service.capacity or 0):
            raise Taken(f"{service.name} on {when} is full.", reason="class_full")
        if teachers := [p for p in busy.teachers(service, first, places) if p in people]:
            return teachers
        raise Taken(f"That person cannot teach {service.name} on {when}.", reason="teacher")
    minutes = busy.minutes(first, int(end.timestamp()))
    clear = await calendar.who_is_clear(people, start, end, ignored)
    if not clear:
        raise Taken(f"{when} overlaps a booking or a block.", reason="taken")
    clear = [person for person in clear if not busy.kept_for_classes(person) & minutes]
    if not clear:
        raise Taken(f"{when} overlaps a class.", reason="class_time")
    if service and busy.lacking(service) & minutes:
        raise Taken(f"{when} has no {' or no '.join(service.needs)} free.", reason="no_room")
    return sorted(clear, key=busy.workload)


def _in_hours(calendar: StoredCalendar, request: Request, local: datetime) -> People:
    """Those whose hours hold the whole appointment."""
    business, service, day = calendar.business, request.service, local.date()
    midnight, _, clock = day_in(business.zone, day)
    minute, seconds = divmod(int(local.timestamp()) - midnight, 60)
    length = business.minutes_of(service)

    def has_time(person: Staff | None) -> bool:
        hours = business.hours_on(day, person, service)
        return availability.minutes_left(hours, minute, clock) >= length

    def is_off_timetable(a_class: Service) -> bool:
        return seconds > 0 or minute not in availability.class_starts(a_class, day, clock)

    people = list(filter(has_time, request.people()))
    if local.timestamp() + length * 60 <= calendar.now.timestamp():
        problem, reason = "has passed", "passed"
    elif service and service.classes and is_off_timetable(service):
        problem, reason = f"is not when {service.name} starts", "no_class"
    elif not people:
        obstacle = availability.obstacle(replace(request, off_grid=True), day, local.time())
        problem, reason = "does not fit the working hours", obstacle or "closed"
    else:
        return people
    advice = "Use force to take it anyway."
    raise BookingError(f"{local:%a %F %R} {problem}. {advice}", reason=reason)


async def move_with_visit(
    calendar: StoredCalendar,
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
        current, request = staff_of(business, part), request_to_move(business, [part])
        is_chosen, begins = part.id == chosen.id, part.starts_at + shift
        if is_chosen and service:
            old, new = job_of(business, request.service), job_of(business, service)
            shift += timedelta(minutes=new.with_buffer - old.with_buffer)
            request = replace(request, service=service)
        if staff and (is_chosen or (part.staff == chosen.staff and does(staff, request.service))):
            request = replace(request, staff=staff)
        is_reassigned = request.staff not in (None, current) or (business.staff and not current)
        if begins == part.starts_at and not is_reassigned and not (is_chosen and service):
            continue
        together = sum(_is_same_class(part, each) for each in visit) or 1
        request = replace(request, moving=[each.id for each in visit])
        people = await who_can_take(calendar, request, begins, force, together)
        person = current if current in people else people[0]
        place = place_for(request, request.service, begins, person)
        if part.any_staff and person is current:  # naming who it is with asks for nobody
            place["any_staff"] = True
        changed.append((part, place))
    return await calendar.move(changed)


async def hand_over_class(
    calendar: StoredCalendar,
    place: Appointment,
    *,
    to: Staff | None = None,
    away_from: Staff | None = None,
    force: bool = False,
) -> list[tuple[Appointment, Place]]:
    """A class has one teacher, so all of its places go together. Returns the moves to make."""
    start = place.starts_at
    then = await calendar.between(start, place.ends_at)
    places = [each for each in then if _is_same_class(place, each)]
    request = replace(
        request_to_move(calendar.business, [place]),
        staff=to,
        without=[away_from.name] if away_from else [],
        moving=[OFFERED, *(each.id for each in places)],
    )
    teacher, *_ = await who_can_take(calendar, request, start, force)
    new = place_for(request, request.service, start, teacher) | {"any_staff": True}
    return [(each, new) for each in places]


def _is_same_class(place: Appointment, other: Appointment) -> bool:
    is_alike = (place.service, place.starts_at) == (other.service, other.starts_at)
    return is_alike and bool(other.capacity)
