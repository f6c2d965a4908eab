"""Free starts: those that the hours allow, less those that run into held time. Pure."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, time
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from booking.business import Service, Staff
from booking.business.hours import Periods, shared
from booking.schedule.availability import class_starts, minute_of
from booking.schedule.held import Held
from booking.schedule.minutes import Clock, Minutes, day_in, running_into, span
from booking.schedule.need import Leg, Need, Task


class _Way(NamedTuple):
    """One way to do a leg, and the starts of the visit that the hours allow it."""

    person: Staff | None
    task: Task
    starts: Minutes


class Search:
    """For one need, from `earliest` on, and for starts `between` two times, both included."""

    def __init__(self, need: Need, earliest: datetime, between: tuple[time, time] | None) -> None:
        self.need, self.legs = need, need.legs()
        self._business, self._earliest = need.business, earliest.timestamp()
        self._between = between or (time.min, time.max)
        self._by_kind_of_day: dict[tuple[date | int, Clock], list[list[_Way]]] = {}

    def is_worth_reading(self, day: date) -> bool:
        """False if the hours alone leave nothing that day."""
        return day not in self._business.closed and all(self._ways(day))

    def starts(self, day: date, held: Held) -> Minutes:
        """Legs never overlap each other, so each can be looked at by itself."""
        too_soon = ceil((self._earliest - day_in(self._business.zone, day).midnight) / 60)
        starts = ~span(0, too_soon)
        for leg, ways in zip(self.legs, self._ways(day), strict=True):
            anyones = 0
            for _, theirs in self._free(leg, ways, day, held):
                anyones |= theirs
            if not (starts := starts & anyones):
                break
        return starts

    def takers(self, day: date, held: Held) -> list[list[Staff | None]]:
        """For each leg, those who are free for it, in the file's order."""
        starts = self.starts(day, held)
        takers = []
        for leg, ways in zip(self.legs, self._ways(day), strict=True):
            free = [person for person, own in self._free(leg, ways, day, held) if own & starts]
            takers.append(list({person and person.name: person for person in free}.values()))
        return takers

    def times(self, day: date, starts: Minutes) -> list[time]:
        clock = day_in(self._business.zone, day).clock
        grid = _grid(self._business.timetable.on(day), 1, clock)
        return [at for minute, at in grid.items() if starts & minute]

    def _free(
        self, leg: Leg, ways: list[_Way], day: date, held: Held
    ) -> Iterator[tuple[Staff | None, Minutes]]:
        for person, (_, held_for, service), allowed in ways:
            if person and day in person.days_off:
                continue
            if service and service.classes:
                free = self._with_places(service, person, len(leg.parts), day, held)
            else:
                free = ~running_into(held.of(person) | held.lacking(service), held_for)
            yield person, allowed & free >> leg.offset

    def _with_places(
        self, service: Service, person: Staff | None, places: int, day: date, held: Held
    ) -> Minutes:
        midnight, _, clock = day_in(self._business.zone, day)
        return sum(
            1 << start
            for start in class_starts(service, day, clock)
            if person in held.teachers(service, midnight + start * 60, places)
        )

    def _ways(self, day: date) -> list[list[_Way]]:
        kind = day if self._business.has_own_hours(day) else day.weekday()
        alike = kind, day_in(self._business.zone, day).clock
        if alike not in self._by_kind_of_day:
            self._by_kind_of_day[alike] = [list(self._allowed(leg, *alike)) for leg in self.legs]
        return self._by_kind_of_day[alike]

    def _allowed(self, leg: Leg, day: date | int, clock: Clock) -> Iterator[_Way]:
        opening = self._business.timetable.on(day)
        first, last = map(minute_of, self._between)
        wanted = span(clock.real(first), clock.real(last + 1))
        step = self._business.step_minutes if self.need.keeps_to_grid else 1
        on_grid = wanted & _on_grid(opening, step, clock)
        for person, tasks in leg.takers:
            shift = opening
            if person and person.timetable:
                shift = shared(opening, person.timetable.on(day))
            for task in tasks:
                service, hours, starts = task.service, shift, on_grid
                if service and service.timetable:
                    hours = shared(shift, service.timetable.on(day))
                if service and service.classes:
                    starts = sum(1 << at for at in class_starts(service, day, clock)) >> leg.offset
                    starts &= wanted & _on_grid(opening, 1, clock)
                if starts := starts & _fitting(hours, task.minutes, clock) >> leg.offset:
                    yield _Way(person, task, starts)


@lru_cache(maxsize=256)
def _grid(hours: Periods, step: int, clock: Clock) -> Mapping[Minutes, time]:
    """Each start time, counted from when the business opens, under the set of just that minute."""
    return {
        1 << clock.real(wall): time(*divmod(wall, 60))
        for opens, closes in hours
        for wall in range(opens, closes, step)
        if not clock.skips(wall)
    }


@lru_cache(maxsize=256)
def _on_grid(hours: Periods, step: int, clock: Clock) -> Minutes:
    return sum(_grid(hours, step, clock))


@lru_cache(maxsize=4096)
def _fitting(hours: Periods, length: int, clock: Clock) -> Minutes:
    """The starts from which `length` minutes end within the same period."""
    return sum(span(clock.real(opens), clock.real(closes) - length + 1) for opens, closes in hours)
