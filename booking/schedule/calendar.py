"""The stored calendar as of one moment: what is free, and the only code that changes it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from datetime import date, datetime, time, timedelta
from operator import attrgetter
from time import monotonic
from typing import Any

from booking.business import Business, Service, Staff
from booking.db import appointments as sql
from booking.db.database import Database
from booking.db.link import Overlap, Query
from booking.db.models import Appointment
from booking.errors import BookingError, Taken, TryAgain
from booking.schedule import availability
from booking.schedule.availability import Need
from booking.schedule.busy import BusyTimes
from booking.schedule.minutes import Minutes
from booking.schedule.search import EVERYONE, Search

_SLICE_SECONDS = 0.0005  # how long a search runs before other customers get a turn
_AGENDA_PAGE = 100


class Calendar:
    def __init__(self, database: Database, business: Business, now: datetime) -> None:
        self._database, self.business, self.now = database, business, now
        self.today, self.last_day = availability.bookable_days(business, now)
        self.earliest = now + timedelta(minutes=business.notice_minutes)
        self._busy: BusyTimes | None = None
        self._upcoming: dict[str, list[Appointment]] = {}

    async def free_times(self, need: Need, day: date) -> list[time]:
        search, anyones = Search(need, self.earliest, None), 0
        for _, starts in await self._free(search, day, day):
            anyones |= starts
        return search.times(day, anyones) if anyones else []

    async def is_free(self, need: Need, day: date, at: time | None = None) -> bool:
        search = Search(need, self.earliest, None if at is None else (at, at))
        return any(await self._free(search, day, day))

    async def who_is_free(self, need: Need, day: date, at: time) -> list[Staff | None]:
        free = await self._free(Search(need, self.earliest, (at, at)), day, day)
        return list({person and person.name: person for person, _ in free}.values())

    async def free_days(
        self,
        need: Need,
        first: date,
        last: date,
        count: int,
        *,
        between: tuple[time, time] | None = None,
        skip: Callable[[date], bool] | None = None,
    ) -> list[date]:
        """The first days with a free start `between` two times, both included."""
        search = Search(need, self.earliest, between)
        first, last = max(first, self.today), min(last, self.last_day)
        found: list[date] = []
        pause_at = monotonic() + _SLICE_SECONDS
        for looked_at in range((last - first).days + 1):
            day = first + timedelta(looked_at)
            if skip and skip(day):
                continue
            # Most searches end within a week. The longer one has run, the further it reads ahead.
            read_to = min(last, day + timedelta(6 + 7 * looked_at))
            if any(await self._free(search, day, read_to)):
                found.append(day)
            if len(found) == count:
                break
            if monotonic() > pause_at:
                await asyncio.sleep(0)
                pause_at = monotonic() + _SLICE_SECONDS
        return found

    async def upcoming(self, customer_id: str) -> list[Appointment]:
        if customer_id not in self._upcoming:
            found = await self.select(sql.UPCOMING, customer_id=customer_id, now=self.now)
            self._upcoming[customer_id] = found
        return self._upcoming[customer_id]

    async def between(self, start: datetime, end: datetime, cancelled: bool) -> list[Appointment]:
        """In pages by id, so that one that moves meanwhile is neither missed nor listed twice."""
        [listed] = await self._database.run(
            sql.AGENDA, business=self.business.id, cancelled=cancelled, **sql.bounds(start, end)
        )
        ids = listed["ids"].split(",") if listed["ids"] else []
        found: list[Appointment] = []
        for first in range(0, len(ids), _AGENDA_PAGE):
            page = ",".join(ids[first : first + _AGENDA_PAGE])
            rows = await self.select(sql.SEVERAL, ids=page, cancelled=cancelled)
            found += [each for each in rows if each.ends_at > start and each.starts_at < end]
        return sorted(found, key=attrgetter("starts_at", "id"))

    async def select(self, query: Query, **values: Any) -> list[Appointment]:
        rows = await self._database.run(query, business=self.business.id, **values)
        return [Appointment(**row) for row in rows]

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """What is read inside stays true until the transaction ends. Every write needs it."""
        async with self._database.transaction() as transaction:
            if not self._database.is_sqlite:
                await transaction.run(sql.LOCK, business=self.business.id)
            self._forget_reads()
            try:
                yield
            except Overlap:  # a writer that took no lock, such as plain SQL, came first
                raise Taken("That time overlaps another appointment.") from None
            finally:
                self._forget_reads()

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

    async def who_can_take(self, need: Need, start: datetime, force: bool) -> list[Staff | None]:
        """For the front desk, which needs no notice and no grid. Raises if nobody can."""
        business, local = self.business, start.astimezone(self.business.zone)
        length = availability.duration(business, need.service)
        people, minute = need.people(), availability.minute_of(local.time())
        if not force:
            hours = [(p, availability.periods(business, local.date(), p)) for p in people]
            people = [p for p, day in hours if any(a <= minute <= b - length for a, b in day)]
            is_over = start + timedelta(minutes=length) <= self.now
            if is_over or not people:
                problem = "has passed" if is_over else "does not fit the working hours"
                raise BookingError(f"{local:%a %F %R} {problem}. Use force to take it anyway.")
        end = start + timedelta(minutes=length + availability.buffer(business, need.service))
        if clear := await self.who_is_clear(people, start, end, need.moving):
            return clear
        raise Taken(f"{local:%a %F %R} overlaps a booking or a block.")

    async def book(
        self, need: Need, start: datetime, person: Staff | None, **about: Any
    ) -> Appointment:
        length = timedelta(minutes=availability.duration(self.business, need.service))
        return await self._write(
            sql.ADD,
            "booked",
            status="booked",
            service=need.service and need.service.name,
            buffer_minutes=availability.buffer(self.business, need.service),
            **_place(start, start + length, person, need.staff is None),
            **about,
        )

    async def block(
        self, start: datetime, end: datetime, person: Staff | None, reason: str | None
    ) -> Appointment:
        about: dict[str, Any] = {
            "customer_id": None,
            "name": reason,
            "service": None,
            "details": {},
        }
        place = _place(start, end, person, False)
        return await self._write(
            sql.ADD, "blocked", status="blocked", buffer_minutes=0, **about, **place
        )

    async def move(
        self, old: Appointment, need: Need, start: datetime, people: Sequence[Staff | None]
    ) -> Appointment:
        """Stays with the same person if they are among `people`."""
        current = staff_of(self.business, old)
        person = current if current in people else people[0]
        place = _place(start, start + (old.ends_at - old.starts_at), person, need.staff is None)
        return await self._write(sql.MOVE, "moved", id=old.id, **place)

    async def cancel(self, appointment: Appointment) -> Appointment:
        return await self._write(sql.CANCEL, "cancelled", id=appointment.id)

    async def _write(self, query: Query, kind: str, **values: Any) -> Appointment:
        if not (written := await self.select(query, now=self.now, **values)):
            raise TryAgain("The appointment was changed by plain SQL at the same moment.")
        await self.select(sql.RECORD_CHANGE, kind=kind, id=written[0].id)
        return written[0]

    def _forget_reads(self) -> None:
        self._busy = None
        self._upcoming.clear()

    def _busy_times(self) -> BusyTimes:
        self._busy = self._busy or BusyTimes(self._database, self.business)
        return self._busy

    async def _free(
        self, search: Search, day: date, read_to: date
    ) -> Iterable[tuple[Staff | None, Minutes]]:
        if not self.today <= day <= self.last_day or not search.is_worth_reading(day):
            return ()
        return search.free(day, await self._busy_times().on(day, search.need, read_to))


def staff_of(business: Business, appointment: Appointment) -> Staff | None:
    by_id = (p for p in business.staff if p.id and p.id == appointment.staff_id)
    by_name = (p for p in business.staff if p.name == appointment.staff)
    return next(by_id, None) or next(by_name, None)


def need_to_move(business: Business, old: Appointment, staff: Staff | None = None) -> Need:
    """The appointment keeps its length, even if its service has changed or gone since."""
    minutes = round((old.ends_at - old.starts_at).total_seconds() / 60)
    service = Service(
        name=old.service or business.name,
        duration_minutes=min(max(minutes, 1), 1440),
        buffer_minutes=old.buffer_minutes,
    )
    chosen = staff or (None if old.any_staff else staff_of(business, old))
    return Need(business, service, chosen, moving=[old.id])


def _place(start: datetime, end: datetime, person: Staff | None, anyone: bool) -> dict[str, Any]:
    return {
        "starts_at": start,
        "ends_at": end,
        "staff": person and person.name,
        "staff_id": person and person.id,
        "any_staff": anyone,
    }
