"""The stored calendar as of one moment: when it has room, and with whom."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from math import ceil
from time import monotonic

from booking.appointments.business import Business, Service, Staff
from booking.appointments.schedule import availability
from booking.appointments.schedule.assigning import People, ranked
from booking.appointments.schedule.busy import BusyTimes
from booking.appointments.schedule.held import EVERYONE, OUTSIDE
from booking.appointments.schedule.minutes import Minutes, day_in, span
from booking.appointments.schedule.need import Need, duration, task_of
from booking.appointments.schedule.search import Search, Searches
from booking.db.database import Database
from booking.errors import BookingError, Taken

_SLICE_SECONDS = 0.0005  # how long a search runs before other customers get a turn
Window = tuple[time, time]  # both ends are included


class Openings:
    """Its searches remember what they have read, so make a new one for each turn."""

    def __init__(
        self,
        database: Database,
        business: Business,
        now: datetime,
        searches: Searches | None = None,
    ) -> None:
        self._database, self.business, self.now = database, business, now
        self.today, self.last_day = availability.bookable_days(business, now)
        self.earliest = now + timedelta(minutes=business.notice_minutes)
        self._searches = searches or Searches(business)
        self._busy: BusyTimes | None = None

    async def free_times(self, need: Need, day: date) -> list[time]:
        search = self._searches.of(need)
        starts = await self._starts(search, day, None, day)
        return search.times(day, starts) if starts else []

    async def is_free(self, need: Need, day: date, at: time | None = None) -> bool:
        between = None if at is None else (at, at)
        return bool(await self._starts(self._searches.of(need), day, between, day))

    async def who_is_free(self, need: Need, day: date, at: time) -> People:
        """For the first part, the best choice first. Nobody, unless all the parts fit."""
        people = await self._people(need, day, at, [])
        return people[0] if people else []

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

    async def who_is_clear(
        self,
        people: Iterable[Staff | None],
        start: datetime,
        end: datetime,
        moving: Collection[int] = (),
    ) -> list[Staff | None]:
        """Like `who_is_free`, whatever the opening hours, the notice and the grid."""
        holders = await self._busy_times().holders(start, end, moving)
        if EVERYONE in holders:
            return []
        return [p for p in people if not holders or (p and p.name not in holders)]

    async def who_can_take(self, need: Need, start: datetime, force: bool) -> People:
        """For the front desk, which needs no notice and no grid. Raises if nobody can."""
        local = start.astimezone(self.business.zone)
        people = need.people() if force else self._working(need, local)
        with suppress(Taken):
            return await self._takers(need, start, people, need.moving)
        takers = await self._takers(need, start, people, [*need.moving, OUTSIDE])
        if not force:
            raise Taken(f"{local:%a %F %R} overlaps outside busy time. Use force to take it.")
        return takers

    async def _takers(
        self, need: Need, start: datetime, people: People, ignored: Collection[int]
    ) -> People:
        """Those of `people` who are free, the least booked first. Raises `Taken` if none is."""
        local, service = start.astimezone(self.business.zone), need.service
        end = start + timedelta(minutes=task_of(self.business, service).held_for)
        held = await self._busy_times().through(local.date(), end, ignored)
        first, when = int(start.timestamp()), f"{local:%a %F %R}"
        if service and service.classes and (service.name, first) in held.sessions:
            if teachers := [p for p in held.teachers(service, first, 1) if p in people]:
                return teachers
            raise Taken(f"{service.name} on {when} is full, or is not with that person.")
        minutes = held.minutes(first, int(end.timestamp()))
        clear = await self.who_is_clear(people, start, end, ignored)
        if not clear:
            raise Taken(f"{when} overlaps a booking or a block.")
        clear = [person for person in clear if not held.kept_for_classes(person) & minutes]
        if not clear:
            raise Taken(f"{when} overlaps a class.")
        if service and held.lacking(service) & minutes:
            raise Taken(f"{when} has no {' or no '.join(service.needs)} free.")
        return sorted(clear, key=held.workload)

    def _working(self, need: Need, local: datetime) -> People:
        """Those whose hours hold the whole appointment. Raises if there are none."""
        business, service, day = self.business, need.service, local.date()
        midnight, _, clock = day_in(business.zone, day)
        minute, seconds = divmod(int(local.timestamp()) - midnight, 60)
        length = duration(business, service)

        def has_time(person: Staff | None) -> bool:
            hours = availability.periods(business, day, person, service)
            return availability.minutes_left(hours, minute, clock) >= length

        def is_off_timetable(a_class: Service) -> bool:
            return seconds > 0 or minute not in availability.class_starts(a_class, day, clock)

        people = list(filter(has_time, need.people()))
        if local.timestamp() + length * 60 <= self.now.timestamp():
            problem = "has passed"
        elif service and service.classes and is_off_timetable(service):
            problem = f"is not when {service.name} starts"
        elif not people:
            problem = "does not fit the working hours"
        else:
            return people
        raise BookingError(f"{local:%a %F %R} {problem}. Use force to take it anyway.")

    async def _people(self, need: Need, day: date, at: time, usual: People) -> list[People]:
        """Who is free for each leg, the best choice first. Empty if the visit does not fit."""
        search = self._searches.of(need)
        if not (starts := await self._starts(search, day, (at, at), day)):
            return []
        held = await self._busy_times().on(day, need, day)
        return ranked(search.legs, search.takers(day, held, starts), held, usual)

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
        self._busy = self._busy or BusyTimes(self._database, self._searches.roster)
        return self._busy
