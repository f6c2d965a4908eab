"""Opening hours minus busy times. Pure.

Hours are local wall times and lengths are real minutes. A local time that a clock change skips
is never offered, and one that it repeats means its first occurrence.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec

from booking.business import Business, Service, Staff
from booking.business.hours import MINUTES_A_DAY, Periods

Obstacle = Literal["closed", "off", "overruns", "off_grid"]


class Busy(msgspec.Struct):
    """Time that is taken, buffer included, in seconds since the epoch."""

    id: int
    staff: str | None
    staff_id: str | None
    start: float
    end: float


class Need(msgspec.Struct, frozen=True):
    """What is being looked for. `None` means any service, or anyone."""

    business: Business
    service: Service | None = None
    staff: Staff | None = None
    moving: Collection[int] = ()  # an appointment may overlap its own old time
    without: Collection[str] = ()  # names of staff who must not be offered or assigned

    def ways(self) -> Iterator[tuple[Service | None, Staff | None]]:
        """Each service and person that would do; `None` where the business lists none."""
        services: Sequence[Service | None] = self.business.services or [None]
        people: Sequence[Staff | None] = self.business.staff or [None]
        for service in [self.service] if self.service else services:
            # A booking for a service that has left the file can still be moved.
            retired = self.moving and service and not self.business.service(service.name)
            for person in [self.staff] if self.staff else people:
                if person and person.name in self.without:
                    continue
                if retired or does(person, service):
                    yield service, person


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


def grid(business: Business, weekday: int, opens: int, closes: int) -> range:
    """Start times within a period, counted from when the business opens."""
    anchor = max(start for start, _ in business.week[weekday] if start <= opens)
    return range(opens + (anchor - opens) % business.step_minutes, closes, business.step_minutes)


def obstacle(need: Need, day: date | None, at: time) -> Obstacle | None:
    """What the hours alone have against this start. With no day, the week's nearest miss."""
    business, minute = need.business, minute_of(at)
    if day in business.closed:
        return "closed"
    found: set[Obstacle | None] = {"closed"}
    for weekday in [day.weekday()] if day else range(7):
        if need.staff and any(a <= minute < b for a, b in business.week[weekday]):
            found.add("off")
        for service, person in need.ways():
            if person and day in person.days_off:
                continue
            for opens, closes in weekly_periods(business, weekday, person):
                if not opens <= minute < closes:
                    continue
                if minute + duration(business, service) > closes:
                    found.add("overruns")
                elif minute in grid(business, weekday, opens, closes):
                    return None
                else:
                    found.add("off_grid")
    return min(found, key=("off_grid", "overruns", "off", "closed").index)


def is_unassigned(business: Business, staff: str | None, staff_id: str | None) -> bool:
    return not any(_is(person, staff, staff_id) for person in business.staff)


def _is(person: Staff, staff: str | None, staff_id: str | None) -> bool:
    return staff == person.name or (staff_id is not None and staff_id == person.id)


def occupying(business: Business, person: Staff | None, busy: Iterable[Busy]) -> list[Busy]:
    """Time held by nobody in today's file blocks everyone, so a rename cannot resell it."""
    return [
        held
        for held in busy
        if not person
        or _is(person, held.staff, held.staff_id)
        or is_unassigned(business, held.staff, held.staff_id)
    ]


def is_clear(busy: Iterable[Busy], start: float, end: float) -> bool:
    for held in busy:  # noqa: SIM110 (the innermost loop of a search)
        if held.start < end and start < held.end:
            return False
    return True


def openings(
    need: Need, day: date, busy: Sequence[Busy], earliest: datetime, only: time | None = None
) -> Iterator[tuple[time, Staff | None]]:
    """Every free start that day (or `only` that one), with each person who could take it."""
    business, soonest = need.business, earliest.timestamp()
    clock = _day_clock(day, business.zone)
    busy = [held for held in busy if held.id not in need.moving] if need.moving else busy
    for service, person in need.ways():
        length = duration(business, service) * 60
        held_for = length + buffer(business, service) * 60
        theirs = occupying(business, person, busy)
        for opens, closes in periods(business, day, person):
            last = clock.closing(closes) - length
            starts: Sequence[int] = grid(business, day.weekday(), opens, closes)
            if only is not None:
                starts = [minute for minute in [minute_of(only)] if minute in starts]
            for minute in starts:
                start = clock.start(minute)
                if start is None or not soonest <= start <= last:
                    continue
                if is_clear(theirs, start, start + held_for):
                    yield time(*divmod(minute, 60)), person


def span_of(day: date, zone: ZoneInfo) -> tuple[float, float]:
    """From this midnight to the next, in seconds since the epoch."""
    return _day_clock(day, zone).midnight, _day_clock(day + timedelta(1), zone).midnight


def minute_of(at: time) -> int:
    return at.hour * 60 + at.minute


class _DayClock:
    """Wall minutes to instants. Plain addition on the days when the clocks do not change."""

    def __init__(self, day: date, zone: ZoneInfo) -> None:
        self.day, self.zone = day, zone
        midnight = datetime.combine(day, time(), zone)
        self.midnight = midnight.timestamp()
        next_midnight = (midnight + timedelta(1)).replace(fold=1)
        self.is_steady = midnight.utcoffset() == next_midnight.utcoffset()

    def start(self, minute: int) -> float | None:
        if self.is_steady:
            return self.midnight + minute * 60
        days, minute = divmod(minute, MINUTES_A_DAY)
        day, at = self.day + timedelta(days), time(*divmod(minute, 60))
        return instant(day, at, self.zone).timestamp() if exists(day, at, self.zone) else None

    def closing(self, minute: int) -> float:
        """A closing time that is skipped falls at the moment when the clocks jump."""
        while (found := self.start(minute)) is None:
            minute += 1
        return found


_day_clock = lru_cache(maxsize=1024)(_DayClock)
