"""What is being looked for, and what the opening hours say to it. Pure.

Hours are local wall times and lengths are real minutes. A local time that a clock change skips
is never offered, and one that it repeats means its first occurrence.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from booking.business import Business, Service, Staff
from booking.business.hours import Periods
from booking.schedule.minutes import Clock, day_in

Obstacle = Literal["closed", "off", "overruns", "off_grid"]
_NEAREST_MISS_FIRST: Sequence[Obstacle] = ("off_grid", "overruns", "off", "closed")


class Length(NamedTuple):
    minutes: int
    held_for: int  # with the buffer


class Need(msgspec.Struct, frozen=True):
    """What is being looked for. `None` means any service, or anyone."""

    business: Business
    service: Service | None = None
    staff: Staff | None = None
    moving: Collection[int] = ()  # an appointment may overlap its own old time
    without: Collection[str] = ()  # names of staff who must not be offered or assigned

    def people(self) -> list[Staff | None]:
        """Those who would do, in the file's order; `None` where the business lists nobody."""
        business, service = self.business, self.service
        if not business.staff:
            return [None]
        people = [self.staff] if self.staff else business.staff
        people = [person for person in people if person.name not in self.without]
        if not service:
            return [p for p in people if p.services is None or p.services or not business.services]
        if self.moving and not business.service(service.name):
            return [*people]  # a booking for a service that has left the file can still be moved
        return [person for person in people if does(person, service)]

    def lengths(self) -> list[tuple[Staff | None, list[Length]]]:
        """Each person who would do, with the lengths worth trying, the shortest first."""
        business = self.business
        if self.service or not business.services:
            only = [_length(business, self.service)]
            return [(person, only) for person in self.people()]
        by_name = {service.name: _length(business, service) for service in business.services}
        of_all = _easiest(by_name.values())
        return [
            (p, _easiest(by_name[name] for name in p.services) if p and p.services else of_all)
            for p in self.people()
        ]


def _length(business: Business, service: Service | None) -> Length:
    minutes = duration(business, service)
    return Length(minutes, minutes + buffer(business, service))


def _easiest(lengths: Iterable[Length]) -> list[Length]:
    """Leave out each that fits only where another does too."""
    kept: list[Length] = []
    for length in sorted(set(lengths)):
        if not kept or length.held_for < kept[-1].held_for:
            kept.append(length)
    return kept


def does(person: Staff | None, service: Service | None) -> bool:
    return not person or not service or person.services is None or service.name in person.services


def duration(business: Business, service: Service | None) -> int:
    return (service and service.duration_minutes) or business.duration_minutes


def buffer(business: Business, service: Service | None) -> int:
    own = service.buffer_minutes if service else None
    return business.buffer_minutes if own is None else own


def instant(day: date, at: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, at, zone).astimezone(UTC)


def exists(day: date, at: time, zone: ZoneInfo) -> bool:
    return instant(day, at, zone).astimezone(zone).time() == at


def bookable_days(business: Business, now: datetime) -> tuple[date, date]:
    today = now.astimezone(business.zone).date()
    return today, today + timedelta(business.horizon_days)


def periods(business: Business, day: date, person: Staff | None = None) -> Periods:
    """When the business is open that day and, if one is given, the person is in."""
    if day in business.closed or (person and day in person.days_off):
        return ()
    return weekly_periods(business, day.weekday(), person)


def weekly_periods(business: Business, weekday: int, person: Staff | None) -> Periods:
    shop = business.week[weekday]
    if not person or person.week is None:
        return shop
    both = ((max(a, c), min(b, d)) for a, b in shop for c, d in person.week[weekday])
    return tuple((opens, closes) for opens, closes in both if opens < closes)


def obstacle(need: Need, day: date | None, at: time) -> Obstacle | None:
    """What the hours alone have against this start. With no day, the week's nearest miss."""
    business, minute = need.business, minute_of(at)
    if day in business.closed:
        return "closed"
    clock = day_in(business.zone, day).clock if day else Clock()
    people = [(p, own[0].minutes) for p, own in need.lengths() if not p or day not in p.days_off]
    found: set[Obstacle] = {"closed"}
    for weekday in [day.weekday()] if day else range(7):
        if not (open_now := _period_at(business.week[weekday], minute)):
            continue
        if need.staff:
            found.add("off")
        for person, shortest in people:
            if not (working := _period_at(weekly_periods(business, weekday, person), minute)):
                continue
            if clock.real(minute) + shortest > clock.real(working.stop):
                found.add("overruns")
            elif (minute - open_now.start) % business.step_minutes:
                found.add("off_grid")
                break  # the grid is the same for everyone
            else:
                return None
    return min(found, key=_NEAREST_MISS_FIRST.index)


def _period_at(hours: Periods, minute: int) -> range | None:
    for opens, closes in hours:
        if opens <= minute < closes:
            return range(opens, closes)
    return None


def minute_of(at: time) -> int:
    return at.hour * 60 + at.minute
