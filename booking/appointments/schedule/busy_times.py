"""Reading taken time from the database, in pieces small enough not to hold up other customers."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from operator import attrgetter
from typing import Any

import msgspec

from booking import Appointment
from booking.appointments.business import Business, name_of
from booking.appointments.schedule.busy_day import EVERYONE, OUTSIDE, Busy, BusyDay, Holder
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.request import People, Request
from booking.appointments.schedule.search import Searches
from booking.appointments.sql import appointments as sql
from booking.appointments.sql import outside, waiting
from booking.db.database import Database
from booking.db.link import Query, Row

log = logging.getLogger("booking")
ROWS_A_READ = 4000
_ALL_ROWS = 2**31 - 1
_decode = msgspec.json.Decoder(list[Busy]).decode
_start = attrgetter("start")


class BusyTimes:
    """The calendar as of `now`. It remembers what it has read, so make one for each turn."""

    def __init__(
        self,
        database: Database,
        business: Business,
        now: datetime,
        searches: Searches | None = None,
    ) -> None:
        self.database, self.business, self.now = database, business, now
        self.today, self.last_day = business.bookable_days(now)
        self.earliest = now + timedelta(minutes=business.notice_minutes)
        self.needs_recent_copies = True  # of outside calendars, before anyone counts as free
        self.asker: str | None = None  # the customer to whom a time that is held for them is free
        self._searches = searches or Searches(business)
        self._roster = self._searches.roster
        self._spill = self._roster.longest_buffer  # which can reach into the next day
        self._rows: dict[date, list[Busy]] = {}
        self._days: dict[tuple[date, frozenset[int]], BusyDay] = {}
        self._upcoming: dict[str, list[Appointment]] = {}
        self._lapsed: list[Busy] | None = None
        self._offered: list[Busy] | None = None

    def _forget_reads(self) -> None:
        self._rows, self._days, self._upcoming = {}, {}, {}
        self._lapsed = self._offered = None

    async def run(self, query: Query, **values: Any) -> list[Row]:
        usual = {"business": self.business.id, "now": self.now}
        return await self.database.run(query, **usual | values)

    async def busy_on(self, day: date, request: Request, read_to: date) -> BusyDay:
        """What stands in the way. If a read is due, it also takes in the days to `read_to`."""
        if request.moving:  # it may keep an older, longer buffer
            spill = max(self.business.buffer_of(part) for part in request.parts)
            if spill > self._spill:
                self._spill, self._rows, self._days = spill, {}, {}
        if day not in self._rows and read_to > day:
            await self._load(day, read_to, ROWS_A_READ)
        if day not in self._rows:
            await self._load(day, day, _ALL_ROWS)
        moving = frozenset(request.moving)
        if (day, moving) not in self._days:
            rows = self._roster.counted(self._rows[day] + await self._unknown(), moving)
            self._days[day, moving] = BusyDay(self._roster, day, rows)
        return self._days[day, moving]

    async def busy_through(self, day: date, end: datetime, moving: Collection[int]) -> BusyDay:
        """A day and what follows it up to `end`, read afresh."""
        frame = day_in(self.business.zone, day)
        start = datetime.fromtimestamp(frame.midnight, UTC)
        end = max(end, datetime.fromtimestamp(frame.end + self._spill * 60, UTC))
        rows = await self._read(start, end, _ALL_ROWS)
        return BusyDay(self._roster, day, self._roster.counted(rows, moving))

    async def who_is_clear(
        self, people: People, start: datetime, end: datetime, moving: Collection[int]
    ) -> People:
        """Those who have nothing in a span, whatever the hours. To the second, and read afresh."""
        holders: set[Holder] = set()
        for row in self._roster.counted(await self._read(start, end, _ALL_ROWS), moving):
            if row.end > start.timestamp():
                holders |= self._roster.holders(row.staff, row.staff_id)
        if EVERYONE in holders:
            return []
        return [p for p in people if not holders or (p and p.name not in holders)]

    async def lapsed_calendars(self) -> dict[Holder, datetime]:
        """Those with an outside calendar that has no recent copy, and since when."""
        business, expiries, lapsed = self.business, defaultdict(list), {}
        if not business.has_calendars:
            return {}
        for row in await self.run(outside.TRUSTED):
            person = business.person(row["staff"], row["staff_id"])
            expiries[person.name if person else row["staff"]].append(row["expires_at"])
        for person in None, *business.staff:
            name, calendars = name_of(person), set((person or business).calendars)
            if len(expiries[name]) < len(calendars):
                whose = name or business.name
                log.warning("No time is offered for %s until `booking sync` has run.", whose)
                lapsed[name] = self.now
            elif calendars and min(expiries[name]) <= self.now:
                lapsed[name] = min(expiries[name])
        return lapsed

    async def _load(self, first: date, last: date, limit: int) -> None:
        """Keep those of the days that `limit` rows cover whole."""
        zone, spill = self.business.zone, self._spill * 60
        start = datetime.fromtimestamp(day_in(zone, first).midnight, UTC)
        end = datetime.fromtimestamp(day_in(zone, last).end + spill, UTC)
        rows = await self._read(start, end, limit)
        touching: list[Busy] = []
        passed = 0
        for offset in range((last - first).days + 1):
            day = first + timedelta(offset)
            frame = day_in(zone, day)
            reached = bisect_left(rows, frame.end + spill, passed, key=_start)
            if reached >= limit:
                return
            touching = [row for row in touching + rows[passed:reached] if row.end > frame.midnight]
            self._rows[day], passed = touching, reached

    async def _read(self, start: datetime, end: datetime, limit: int) -> list[Busy]:
        """In order of start. The first `limit` have no gap."""
        [found] = await self.run(sql.BUSY, limit=limit, **sql.bounds(start, end))
        rows = _decode(found["short"])
        if long := _decode(found["long"]):
            ids = {row.id for row in long}
            rows = [row for row in rows if row.id not in ids] + long
        if self.business.staff:
            self._warn_of_strangers(rows)
        rows += _decode(found["outside"])
        first, last = start.timestamp(), end.timestamp()
        rows += [row for row in await self._holds() if row.start < last and row.end > first]
        rows.sort(key=_start)
        return rows

    async def _holds(self) -> list[Busy]:
        """What the waiting list has just offered to others than the one who asks."""
        if self._offered is None and self.business.waiting_list:
            rows = await self.run(waiting.HOLDS)
            others = [row["hold"] for row in rows if row["customer_id"] != self.asker]
            self._offered = [busy for hold in others for busy in _decode(hold)]
        return self._offered or []

    async def _unknown(self) -> list[Busy]:
        """All the time of those whose outside calendar has no recent copy."""
        if self._lapsed is None and self.needs_recent_copies:
            lapsed = await self.lapsed_calendars()
            self._lapsed = [Busy(OUTSIDE, name, None, 0, 2**62) for name in lapsed]
        return self._lapsed or []

    def _warn_of_strangers(self, rows: list[Busy]) -> None:
        for staff, row in {row.staff: row for row in rows}.items():
            if staff and EVERYONE in self._roster.holders(staff, row.staff_id):
                log.warning(
                    "Appointment %d is with someone who is not in the business file, so it "
                    "blocks everyone. Reassign it with `booking move`.",
                    row.id,
                )
                return
