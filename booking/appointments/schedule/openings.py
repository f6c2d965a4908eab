"""The stored calendar as of one moment: when it has room, and with whom."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from math import ceil
from time import monotonic

from booking.appointments.business import Staff, name_of
from booking.appointments.schedule import availability
from booking.appointments.schedule.busy_day import OFFERED, Busy, BusyDay
from booking.appointments.schedule.busy_times import BusyTimes
from booking.appointments.schedule.minutes import Minutes, day_in, span
from booking.appointments.schedule.request import Leg, People, Request, job_of
from booking.appointments.schedule.search import Search
from booking.reading.result import Window

_SLICE_SECONDS = 0.0005  # how long a search runs before other customers get a turn
IsRuledOut = Callable[[date], bool]


class Openings(BusyTimes):
    async def free_times(self, request: Request, day: date) -> list[time]:
        search = self._searches.of(request)
        starts = await self._starts(search, day, None, day)
        return search.times(day, starts) if starts else []

    async def is_free(self, request: Request, day: date, at: time | None = None) -> bool:
        between = None if at is None else (at, at)
        return bool(await self._starts(self._searches.of(request), day, between, day))

    async def free_days(
        self,
        request: Request,
        first: date,
        last: date,
        count: int,
        between: Window | None = None,
        skip: IsRuledOut | None = None,
    ) -> list[date]:
        """The first days with a free start `between` two times."""
        search = self._searches.of(request)
        first, last = max(first, self.today), min(last, self.last_day)
        found: list[date] = []
        pause_at = monotonic() + _SLICE_SECONDS
        for looked_at in range((last - first).days + 1):
            day = first + timedelta(looked_at)
            if skip and skip(day):
                continue
            # Most searches end within a week. The longer one has run, the further it reads ahead.
            read_to = min(last, day + timedelta(6 + 7 * looked_at))
            if await self._starts(search, day, between, read_to):
                found.append(day)
            if len(found) == count:
                break
            if monotonic() > pause_at:
                await asyncio.sleep(0)
                pause_at = monotonic() + _SLICE_SECONDS
        return found

    async def would_take(self, request: Request, day: date, at: time) -> list[Busy]:
        """The time that booking this would take, as a hold. Empty if it is not free."""
        start, taken = int(self.business.instant(day, at).timestamp()), []
        people = await self.people_for(request, day, at, [])
        for leg, (person, *_) in zip(request.legs(), people, strict=False):
            first = start + leg.offset * 60
            end = first + job_of(self.business, leg.service).with_buffer * 60
            busy = Busy(OFFERED, name_of(person), person.id if person else None, first, end)
            if leg.service:
                busy.service, busy.capacity = leg.service.name, leg.service.capacity
            taken += [busy] * len(leg.parts)
        return taken

    async def is_called_off(self, request: Request, day: date, between: Window) -> bool:
        """Whether it is a class, and none of it meets `between` two times."""
        if not (request.service and request.service.classes):
            return False
        # Not `busy_on`, for which a teacher whose outside calendar has lapsed is never free.
        busy = await self.busy_through(day, self.now, [OFFERED])
        starts = [start for name, start in busy.sessions if name == request.service.name]
        local = [datetime.fromtimestamp(start, self.business.zone) for start in starts]
        return not any(at.date() == day and between[0] <= at.time() <= between[1] for at in local)

    async def people_for(
        self, request: Request, day: date, at: time, usual: People
    ) -> list[People]:
        """Who is free for each leg, the best choice first. Empty if the visit does not fit."""
        search = self._searches.of(request)
        if not (starts := await self._starts(search, day, (at, at), day)):
            return []
        busy = await self.busy_on(day, request, day)
        return _ranked(search.legs, search.takers(day, busy, starts), busy, usual)

    async def _starts(
        self, search: Search, day: date, between: Window | None, read_to: date
    ) -> Minutes:
        """The day's free starts. If the database must be read, it is read up to `read_to`."""
        if not self.today <= day <= self.last_day:
            return 0
        midnight, _, clock = day_in(self.business.zone, day)
        too_soon = ceil((self.earliest.timestamp() - midnight) / 60)
        wanted = search.allowed(day) & ~span(0, too_soon)
        if between:
            first, last = map(availability.minute_of, between)
            wanted &= span(clock.real(first), clock.real(last + 1))
        if not wanted:
            return 0  # and nothing needs to be read
        busy = await self.busy_on(day, search.request, read_to)
        return search.starts(day, busy, wanted)


def _ranked(
    legs: Sequence[Leg], free: Sequence[People], busy: BusyDay, usual: People
) -> list[People]:
    """Each leg's people, the best first. `usual` is who each part is with already.

    If all of those are free, they stay. Otherwise whoever is free for the most legs is best, then
    the usual person, and then the least booked.
    """
    kept = [usual[leg.parts[0]] if usual else None for leg in legs]
    if usual and all(person in people for person, people in zip(kept, free, strict=True)):
        return [[person] for person in kept]
    legs_free = Counter(person.name for people in free for person in people if person)

    def best_first(leg: Leg, people: People, own: Staff | None) -> People:
        if leg.service and leg.service.classes:
            return people  # its teacher comes first

        def rank(person: Staff | None) -> tuple[int, bool, int]:
            free_for = legs_free[person.name] if person else 0
            return -free_for, person is not own, busy.workload(person)

        return sorted(people, key=rank)

    return list(map(best_first, legs, free, kept))
