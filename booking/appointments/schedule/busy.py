"""Reading taken time from the database, in pieces small enough not to hold up other customers."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from operator import attrgetter

import msgspec

from booking.appointments.business import Business
from booking.appointments.schedule.held import EVERYONE, OUTSIDE, Busy, Held, Holder, Roster
from booking.appointments.schedule.minutes import day_in
from booking.appointments.schedule.need import Need, buffer
from booking.appointments.sql import appointments as sql
from booking.appointments.sql import outside, waiting
from booking.db.database import Database

log = logging.getLogger("booking")
ROWS_A_READ = 4000
_ALL_ROWS = 2**31 - 1
_decode = msgspec.json.Decoder(list[Busy]).decode
_start = attrgetter("start")


async def lapsed_calendars(
    database: Database, business: Business, now: datetime
) -> dict[Holder, datetime]:
    """Those with an outside calendar that has no recent copy, and since when."""
    if not business.has_calendars:
        return {}
    expiries = defaultdict(list)
    for row in await database.run(outside.TRUSTED, business=business.id):
        person = business.person(row["staff"], row["staff_id"])
        expiries[person.name if person else row["staff"]].append(row["expires_at"])
    lapsed = {}
    for person in None, *business.staff:
        name, calendars = person.name if person else EVERYONE, set((person or business).calendars)
        if len(expiries[name]) < len(calendars):
            whose = name or business.name
            log.warning("No time is offered for %s until `booking sync` has run.", whose)
            lapsed[name] = now
        elif calendars and min(expiries[name]) <= now:
            lapsed[name] = min(expiries[name])
    return lapsed


class BusyTimes:
    """Remembers the days that it has read. Make a new one to see later changes."""

    def __init__(
        self,
        database: Database,
        roster: Roster,
        now: datetime | None = None,
        asker: str | None = None,
        needs_recent_copies: bool = True,
    ) -> None:
        """Without `now`, nothing counts as held for the waiting list."""
        self._now, self._asker = now, asker
        self._lapsed: list[Busy] | None = None if needs_recent_copies else []
        self._offered: list[Busy] | None = None
        self._database, self._business, self._roster = database, roster.business, roster
        self._spill = roster.longest_buffer  # the last appointment's can reach into the next day
        self._rows: dict[date, list[Busy]] = {}
        self._held: dict[tuple[date, frozenset[int]], Held] = {}

    async def on(self, day: date, need: Need, read_to: date) -> Held:
        """What stands in the need's way. If a read is due, it also takes in days to `read_to`."""
        if need.moving:  # it may keep an older, longer buffer
            spill = max(buffer(self._business, part) for part in need.parts)
            if spill > self._spill:
                self._spill, self._rows, self._held = spill, {}, {}
        if day not in self._rows and read_to > day:
            await self._load(day, read_to, ROWS_A_READ)
        if day not in self._rows:
            await self._load(day, day, _ALL_ROWS)
        moving = frozenset(need.moving)
        if (day, moving) not in self._held:
            rows = self._roster.counted(self._rows[day] + await self._unknown(), moving)
            self._held[day, moving] = Held(self._roster, day, rows)
        return self._held[day, moving]

    async def through(self, day: date, end: datetime, moving: Collection[int]) -> Held:
        """A day and what follows it up to `end`, read afresh."""
        frame = day_in(self._business.zone, day)
        start = datetime.fromtimestamp(frame.midnight, UTC)
        end = max(end, datetime.fromtimestamp(frame.end + self._spill * 60, UTC))
        rows = await self._read(start, end, _ALL_ROWS)
        return Held(self._roster, day, self._roster.counted(rows, moving))

    async def holders(self, start: datetime, end: datetime, moving: Collection[int]) -> set[Holder]:
        """Who holds any time in a span. Exact to the second, and always read afresh."""
        first = start.timestamp()
        rows = await self._read(start, end, _ALL_ROWS)
        return {
            holder
            for row in self._roster.counted(rows, moving)
            if row.end > first
            for holder in self._roster.holders(row.staff, row.staff_id)
        }

    async def _load(self, first: date, last: date, limit: int) -> None:
        """Keep those of the days that `limit` rows cover whole."""
        zone, spill = self._business.zone, self._spill * 60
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
        [found] = await self._database.run(
            sql.BUSY, business=self._business.id, limit=limit, **sql.bounds(start, end)
        )
        rows = _decode(found["short"])
        if long := _decode(found["long"]):
            ids = {row.id for row in long}
            rows = [row for row in rows if row.id not in ids] + long
        if self._business.staff:
            self._warn_of_strangers(rows)
        rows += _decode(found["outside"])
        first, last = start.timestamp(), end.timestamp()
        rows += [row for row in await self._holds() if row.start < last and row.end > first]
        rows.sort(key=_start)
        return rows

    async def _holds(self) -> list[Busy]:
        """What the waiting list has just offered to others than the one who asks."""
        if self._offered is None and self._now and self._business.waiting_list:
            rows = await self._database.run(
                waiting.HOLDS, business=self._business.id, now=self._now
            )
            others = [row["hold"] for row in rows if row["customer_id"] != self._asker]
            self._offered = [busy for hold in others for busy in _decode(hold)]
        return self._offered or []

    async def _unknown(self) -> list[Busy]:
        """All the time of those whose outside calendar has no recent copy."""
        if self._lapsed is None and self._now:
            lapsed = await lapsed_calendars(self._database, self._business, self._now)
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
