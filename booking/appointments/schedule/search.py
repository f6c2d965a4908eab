"""Free starts: those that the hours allow, less those that run into taken time. Pure."""

from collections.abc import Hashable, Iterator, Mapping
from datetime import date, time
from functools import lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple

from booking.appointments.business import Business, Service, Staff, name_of
from booking.appointments.business.hours import Periods, shared
from booking.appointments.schedule.availability import class_starts
from booking.appointments.schedule.busy_day import BusyDay, Roster
from booking.appointments.schedule.minutes import Clock, Minutes, day_in, running_into, span
from booking.appointments.schedule.request import Job, Leg, People, Request

_MOST_KEPT = 32


class _Way(NamedTuple):
    """One way to do a leg, and the starts of the visit that the hours allow it."""

    person: Staff | None
    job: Job
    starts: Minutes


class _Hours(NamedTuple):
    """What the hours allow on one kind of day."""

    ways: list[list[_Way]]  # for each leg
    starts: Minutes  # at which every leg has a way


class Search:
    """For one request. What it remembers follows from the business file alone."""

    def __init__(self, request: Request) -> None:
        self.request, self.legs = request, request.legs()
        self._business = request.business
        self._step = request.business.step_minutes if request.keeps_to_grid else 1
        # Bounded, since a rota may give every date its own hours.
        self._hours_by_kind_of_day = lru_cache(_MOST_KEPT)(self._work_out_hours)

    def allowed(self, day: date) -> Minutes:
        """The starts that the hours leave, if nothing is booked."""
        return 0 if day in self._business.closed else self._hours(day).starts

    def starts(self, day: date, busy: BusyDay, among: Minutes) -> Minutes:
        """The free starts `among` these. Legs never overlap, so each is looked at by itself."""
        for leg, ways in zip(self.legs, self._hours(day).ways, strict=True):
            anyones = 0
            for way in ways:
                if way.starts & among:
                    anyones |= self._free(leg, way, day, busy)
            among &= anyones
        return among

    def takers(self, day: date, busy: BusyDay, starts: Minutes) -> list[People]:
        """For each leg, those who are free for it, in the file's order."""
        takers = []
        for leg, ways in zip(self.legs, self._hours(day).ways, strict=True):
            free = [way.person for way in ways if self._free(leg, way, day, busy) & starts]
            takers.append(list({name_of(person): person for person in free}.values()))
        return takers

    def times(self, day: date, starts: Minutes) -> list[time]:
        clock = day_in(self._business.zone, day).clock
        grid = _grid(self._business.timetable.on(day), self._step, clock)
        return [at for minute, at in grid.items() if starts & minute]

    def _free(self, leg: Leg, way: _Way, day: date, busy: BusyDay) -> Minutes:
        person, (_, with_buffer, service), allowed = way
        if person and day in person.days_off:
            return 0
        if service and service.classes:
            free = self._with_places(service, person, len(leg.parts), day, busy)
        else:
            free = ~running_into(busy.of(person) | busy.lacking(service), with_buffer)
        return allowed & (free >> leg.offset)

    def _with_places(
        self, service: Service, person: Staff | None, places: int, day: date, busy: BusyDay
    ) -> Minutes:
        midnight, _, clock = day_in(self._business.zone, day)
        return sum(
            1 << start
            for start in class_starts(service, day, clock)
            if person in busy.teachers(service, midnight + start * 60, places)
        )

    def _hours(self, day: date) -> _Hours:
        kind = day if self._business.has_own_hours(day) else day.weekday()
        return self._hours_by_kind_of_day(kind, day_in(self._business.zone, day).clock)

    def _work_out_hours(self, day: date | int, clock: Clock) -> _Hours:
        ways = [list(self._ways(leg, day, clock)) for leg in self.legs]
        anyones = (reduce(or_, (way.starts for way in each), 0) for each in ways)
        return _Hours(ways, reduce(and_, anyones))

    def _ways(self, leg: Leg, day: date | int, clock: Clock) -> Iterator[_Way]:
        opening = self._business.timetable.on(day)
        on_grid = _on_grid(opening, self._step, clock)
        for person, jobs in leg.takers:
            shift = opening
            if person and person.timetable:
                shift = shared(opening, person.timetable.on(day))
            for job in jobs:
                service, hours, starts = job.service, shift, on_grid
                if service and service.timetable:
                    hours = shared(shift, service.timetable.on(day))
                if service and service.classes:
                    starts = sum(1 << at for at in class_starts(service, day, clock)) >> leg.offset
                    starts &= _on_grid(opening, 1, clock)
                starts &= _fitting(hours, job.minutes, clock) >> leg.offset
                if starts:
                    yield _Way(person, job, starts)


class Searches:
    """One business's latest searches. Most customers need the same, so a bot keeps them."""

    def __init__(self, business: Business) -> None:
        self.roster = Roster(business)
        self._kept: dict[Hashable, Search] = {}

    def of(self, request: Request) -> Search:
        # A search holds on to its request, so these identities cannot pass to other objects.
        people_and_parts = tuple(map(id, (request.staff, request.service, *request.then)))
        key = people_and_parts, tuple(request.moving), tuple(request.without), request.off_grid
        if key not in self._kept:
            if len(self._kept) == _MOST_KEPT:
                self._kept.clear()
            self._kept[key] = Search(request)
        return self._kept[key]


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
