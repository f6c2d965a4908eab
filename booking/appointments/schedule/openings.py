"""The stored calendar as of one moment: when it has room, and with whom."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from math import ceil
from time import monotonic
from typing import Any

from booking.appointments.business import Business, Staff
from booking.appointments.schedule import availability
from booking.appointments.schedule.busy import BusyTimes
from booking.appointments.schedule.held import EVERYONE, OFFERED, Busy, Held
from booking.appointments.schedule.minutes import Minutes, day_in, span
from booking.appointments.schedule.need import Leg, Need, task_of
from booking.appointments.schedule.search import Search, Searches
from booking.db.database import Database
from booking.db.link import Query, Row
from booking.db.models import Appointment

_SLICE_SECONDS = 0.0005  # how long a search runs before other customers get a turn
Window = tuple[time, time]  # both ends are included
People = list[Staff | None]  # None is the one chair of a business that lists nobody


class Openings:
    """Its searches remember what they have read, so make a new one for each turn."""

    def __init__(
        self,
        database: Database,
        business: Business,
        now: datetime,
        searches: Searches | None = None,
    ) -> None:
        self.database, self.business, self.now = database, business, now
        self.today, self.last_day = availability.bookable_days(business, now)
        self.earliest = now + timedelta(minutes=business.notice_minutes)
        self._searches = searches or Searches(business)
        self._busy: BusyTimes | None = None
        self._upcoming: dict[str, list[Appointment]] = {}
        self.needs_recent_copies = True  # of outside calendars, before anyone counts as free
        self.asker: str | None = None  # the customer to whom a time that is held for them is free

    async def run(self, query: Query, **values: Any) -> list[Row]:
        usual = {"business": self.business.id, "now": self.now}
        return await self.database.run(query, **usual | values)

    async def free_times(self, need: Need, day: date) -> list[time]:
        search = self._searches.of(need)
        starts = await self._starts(search, day, None, day)
        return search.times(day, starts) if starts else []

    async def is_free(self, need: Need, day: date, at: time | None = None) -> bool:
        between = None if at is None else (at, at)
        return bool(await self._starts(self._searches.of(need), day, between, day))

    async def free_days(
        self,
        need: Need,
        first: date,
        last: date,
        count: int,
        *,
        between: Window | None = None,
        skip: Callable[[date], bool] | None = None,
    ) -> list[date]:
        """The first days with a free start `between` two times."""
        search = self._searches.of(need)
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

    async def would_take(self, need: Need, day: date, at: time) -> list[Busy]:
        """The time that booking this would take, as a hold. Empty if it is not free."""
        start, taken = int(availability.instant(day, at, self.business.zone).timestamp()), []
        people = await self.people_for(need, day, at, [])
        for leg, (person, *_) in zip(need.legs(), people, strict=False):
            first = start + leg.offset * 60
            end = first + task_of(self.business, leg.service).held_for * 60
            name, id = (person.name, person.id) if person else (None, None)
            busy = Busy(OFFERED, name, id, first, end)
            if leg.service:
                busy.service, busy.capacity = leg.service.name, leg.service.capacity
            taken += [busy] * len(leg.parts)
        return taken

    async def is_called_off(self, need: Need, day: date, between: Window) -> bool:
        """Whether it is a class, and none of it meets `between` two times."""
        if not (need.service and need.service.classes):
            return False
        # Not `on`, for which a teacher whose outside calendar has lapsed is never free.
        held = await self._busy_times().through(day, self.now, [OFFERED])
        starts = [start for name, start in held.sessions if name == need.service.name]
        local = [datetime.fromtimestamp(start, self.business.zone) for start in starts]
        return not any(at.date() == day and between[0] <= at.time() <= between[1] for at in local)

    async def who_is_clear(
        self,
        people: Iterable[Staff | None],
        start: datetime,
        end: datetime,
        moving: Collection[int] = (),
    ) -> People:
        """Those who hold no time in a span, whatever the opening hours, the notice and the grid."""
        holders = await self._busy_times().holders(start, end, moving)
        if EVERYONE in holders:
            return []
        return [p for p in people if not holders or (p and p.name not in holders)]

    async def people_for(self, need: Need, day: date, at: time, usual: People) -> list[People]:
        """Who is free for each leg, the best choice first. Empty if the visit does not fit."""
        search = self._searches.of(need)
        if not (starts := await self._starts(search, day, (at, at), day)):
            return []
        held = await self._busy_times().on(day, need, day)
        return _ranked(search.legs, search.takers(day, held, starts), held, usual)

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
        held = await self._busy_times().on(day, search.need, read_to)
        return search.starts(day, held, wanted)

    def _busy_times(self) -> BusyTimes:
        if not self._busy:
            self._busy = BusyTimes(
                self.database, self._searches.roster, self.now, self.asker, self.needs_recent_copies
            )
        return self._busy


def _ranked(legs: Sequence[Leg], free: Sequence[People], held: Held, usual: People) -> list[People]:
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
            return -free_for, person is not own, held.workload(person)

        return sorted(people, key=rank)

    return list(map(best_first, legs, free, kept))
