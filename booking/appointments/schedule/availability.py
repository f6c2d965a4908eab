"""Whether the hours allow a start, whatever is booked, and if not, why. Pure.

Hours are local wall times and lengths are real minutes. A local time that a clock change skips
is never offered, and one that it repeats means its first occurrence.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

from booking.appointments.business import Business, Service, Staff
from booking.appointments.business.hours import Periods
from booking.appointments.schedule.minutes import Clock, day_in
from booking.appointments.schedule.request import Job, Leg, Request

Obstacle = Literal["closed", "off", "service_hours", "no_class", "overruns", "off_grid"]
_NEAREST_MISS_FIRST: Sequence[Obstacle] = (
    "off_grid",
    "overruns",
    "service_hours",
    "no_class",
    "off",
    "closed",
)


def exists(day: date, at: time, zone: ZoneInfo) -> bool:
    return datetime.combine(day, at, zone).astimezone(UTC).astimezone(zone).time() == at


def minute_of(at: time) -> int:
    return at.hour * 60 + at.minute


def class_starts(service: Service, day: date | int, clock: Clock) -> list[int]:
    """When the class begins that day, in real minutes after midnight."""
    starts = service.classes.on(day) if service.classes else ()
    return [clock.real(wall) for wall, _ in starts if not clock.skips(wall)]


def runs_on(request: Request, day: date) -> bool:
    """Whether each part's service or class is offered at all that day, whoever is in."""
    return all(_runs_on(request.business, part, day) for part in request.parts)


def _runs_on(business: Business, service: Service | None, day: date) -> bool:
    hours = business.hours_on(day, None, service)
    if not service or not service.classes:
        return bool(hours)
    clock, minutes = day_in(business.zone, day).clock, business.minutes_of(service)
    return any(
        minutes_left(hours, at, clock) >= minutes for at in class_starts(service, day, clock)
    )


def minutes_left(hours: Periods, start: int, clock: Clock) -> int:
    """From a real minute to the end of its period; 0 outside the hours."""
    for opens, closes in hours:
        if clock.real(opens) <= start < clock.real(closes):
            return clock.real(closes) - start
    return 0


def obstacle(request: Request, day: date | None, at: time) -> Obstacle | None:
    """Why the hours rule out this start, if they do. With no day, the least reason on any day."""
    legs = request.legs()
    days = [day] if day else _kinds_of_day(request)
    return _nearest(_against_visit(request, legs, each, minute_of(at)) for each in days)


def _kinds_of_day(request: Request) -> Iterator[date | int]:
    """The seven weekdays, and each date that has hours of its own."""
    yield from range(7)
    tables = [request.business.timetable, request.staff and request.staff.timetable]
    tables += [table for s in request.parts if s for table in (s.timetable, s.classes)]
    for day in {day for table in tables if table for day in table.dated}:
        yield day if isinstance(day, date) else date(2000, *day)  # a leap year


def _nearest(misses: Iterable[Obstacle | None]) -> Obstacle | None:
    found: set[Obstacle] = {"closed"}
    for miss in misses:
        if miss is None:
            return None
        found.add(miss)
    return min(found, key=_NEAREST_MISS_FIRST.index)


def _against_visit(
    request: Request, legs: list[Leg], day: date | int, wall: int
) -> Obstacle | None:
    business = request.business
    clock = day_in(business.zone, day).clock if isinstance(day, date) else Clock()
    opened = [opens for opens, closes in business.hours_on(day) if opens <= wall < closes]
    if not opened:
        return "closed"
    for leg in legs:
        miss = _against_leg(request, leg, day, clock.real(wall) + leg.offset, clock)
        if leg.offset and miss in ("closed", "off"):
            return "overruns"
        if miss:
            return miss
    is_off_grid = request.keeps_to_grid and (wall - opened[0]) % business.step_minutes
    return "off_grid" if is_off_grid else None


def _against_leg(
    request: Request, leg: Leg, day: date | int, start: int, clock: Clock
) -> Obstacle | None:
    business = request.business
    if not minutes_left(business.hours_on(day), start, clock):
        return "closed"
    if miss := _against_service(leg.service, day, start, 1, clock):
        return miss

    def misses(person: Staff | None, jobs: list[Job]) -> Iterator[Obstacle | None]:
        if not (left := minutes_left(business.hours_on(day, person), start, clock)):
            return
        for minutes, _, service in jobs:
            if minutes > left:
                yield "overruns"
            else:
                yield _against_service(service, day, start, minutes, clock)

    nearest = _nearest(miss for taker in leg.takers for miss in misses(*taker))
    if nearest != "closed":
        return nearest
    if request.staff:
        return "off"
    return "no_class" if leg.service and leg.service.classes else "closed"


def _against_service(
    service: Service | None, day: date | int, start: int, minutes: int, clock: Clock
) -> Obstacle | None:
    if not service:
        return None
    if service.classes and start not in class_starts(service, day, clock):
        return "no_class"
    if service.timetable and minutes_left(service.timetable.on(day), start, clock) < minutes:
        return "service_hours"
    return None
