"""Free starts: those that the hours allow, less those that run into held time. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, datetime, time
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import msgspec

from booking.business import Business, Staff
from booking.business.hours import Periods
from booking.schedule.availability import Need, minute_of, weekly_periods
from booking.schedule.minutes import Clock, Day, Minutes, day_in, running_into, span

Holder = str | None  # a person's name, or EVERYONE
EVERYONE = None


class Busy(msgspec.Struct, array_like=True, gc=False):
    """Time that is taken, buffer included, in seconds since the epoch."""

    id: int
    staff: str | None
    staff_id: str | None
    start: int
    end: int


class Roster:
    """Whose time a stored row takes."""

    def __init__(self, business: Business) -> None:
        self._names = {person.name for person in business.staff}
        self._by_id = {person.id: person.name for person in business.staff if person.id}

    def holders(self, staff: str | None, staff_id: str | None) -> set[Holder]:
        """Time held by nobody in today's file blocks everyone, so a rename cannot resell it."""
        known: set[Holder] = {staff, self._by_id.get(staff_id or "")} & self._names
        return known or {EVERYONE}

    def held(
        self, day: Day, busy: Iterable[Busy], moving: Collection[int]
    ) -> dict[Holder, Minutes]:
        """Each holder's minutes that day. A minute that is taken in part is taken."""
        stored: dict[tuple[str | None, str | None], Minutes] = defaultdict(int)
        midnight = day.midnight
        furthest = day.end + 24 * 3600  # no buffer is longer
        for row in busy:
            if row.id not in moving:
                first = row.start - midnight if row.start > midnight else 0
                end = (row.end if row.end < furthest else furthest) - midnight
                stored[row.staff, row.staff_id] |= span(first // 60, (end + 59) // 60)
        held: dict[Holder, Minutes] = defaultdict(int)
        for who, minutes in stored.items():
            for holder in self.holders(*who):
                held[holder] |= minutes
        return held


class _Way(NamedTuple):
    """One way to meet a need, and the starts that the weekly hours allow it."""

    person: Staff | None
    held_for: int
    starts: Minutes


class Search:
    """For one need, from `earliest` on, and for starts `between` two times, both included."""

    def __init__(self, need: Need, earliest: datetime, between: tuple[time, time] | None) -> None:
        self.need = need
        self._business, self._earliest = need.business, earliest.timestamp()
        self._between = between or (time.min, time.max)
        self._lengths = need.lengths()
        self._weekly: dict[tuple[int, Clock], list[_Way]] = {}

    def is_worth_reading(self, day: date) -> bool:
        """False if the hours alone leave nothing that day."""
        return bool(self._ways(day))

    def free(
        self, day: date, held: Mapping[Holder, Minutes]
    ) -> Iterator[tuple[Staff | None, Minutes]]:
        """Those who are free that day, in the file's order, with starts. One may come twice."""
        too_soon = span(0, ceil((self._earliest - day_in(self._business.zone, day).midnight) / 60))
        everyones = held.get(EVERYONE, 0)
        for person, held_for, allowed in self._ways(day):
            if person and day in person.days_off:
                continue
            theirs = everyones | held.get(person.name, 0) if person else everyones
            if starts := allowed & ~too_soon & ~running_into(theirs, held_for):
                yield person, starts

    def times(self, day: date, starts: Minutes) -> list[time]:
        business = self._business
        clock = day_in(business.zone, day).clock
        grid = _grid(business.week[day.weekday()], business.step_minutes, clock)
        return [at for minute, at in grid.items() if starts & minute]

    def _ways(self, day: date) -> list[_Way]:
        if day in self._business.closed:
            return []
        alike = day.weekday(), day_in(self._business.zone, day).clock
        if alike not in self._weekly:
            self._weekly[alike] = list(self._allowed(*alike))
        return self._weekly[alike]

    def _allowed(self, weekday: int, clock: Clock) -> Iterator[_Way]:
        business = self._business
        first, last = map(minute_of, self._between)
        wanted = sum(_grid(business.week[weekday], business.step_minutes, clock))
        wanted &= span(clock.real(first), clock.real(last + 1))
        if not wanted:
            return
        for person, lengths in self._lengths:
            hours = weekly_periods(business, weekday, person)
            for length, held_for in lengths:
                if starts := wanted & _fitting(hours, length, clock):
                    yield _Way(person, held_for, starts)


@lru_cache(maxsize=256)
def _grid(hours: Periods, step: int, clock: Clock) -> Mapping[Minutes, time]:
    """Each start time, counted from when the business opens, under the set of just that minute."""
    return {
        1 << clock.real(wall): time(*divmod(wall, 60))
        for opens, closes in hours
        for wall in range(opens, closes, step)
        if not clock.skips(wall)
    }


@lru_cache(maxsize=4096)
def _fitting(hours: Periods, length: int, clock: Clock) -> Minutes:
    """The starts from which `length` minutes end within the same period."""
    return sum(span(clock.real(opens), clock.real(closes) - length + 1) for opens, closes in hours)
