"""The stored calendar as of one moment: what is free, and the only code that changes it."""

import logging
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from booking.business import Business, Service, Staff
from booking.db import appointments as sql
from booking.db.database import Database
from booking.db.link import Overlap, Query
from booking.db.models import Appointment
from booking.errors import BookingError, Taken, TryAgain
from booking.schedule import availability
from booking.schedule.availability import Busy, Need

log = logging.getLogger("booking")
_SEARCH_DAYS = (7, 60)  # then the rest of the horizon, so a search is three reads at most
_DAY = timedelta(1)


class Calendar:
    def __init__(self, database: Database, business: Business, now: datetime) -> None:
        self._database, self.business, self.now = database, business, now
        self.today, self.last_day = availability.bookable_days(business, now)
        self.earliest = now + timedelta(minutes=business.notice_minutes)
        self._busy: dict[date, list[Busy]] = {}
        self._upcoming: dict[str, list[Appointment]] = {}

    async def free_times(self, need: Need, day: date) -> list[time]:
        return sorted({at for at, _ in await self._openings(need, day)})

    async def is_free(self, need: Need, day: date, at: time | None = None) -> bool:
        return any(await self._openings(need, day, at))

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
        opens, closes = between or (time.min, time.max)
        first, last = max(first, self.today), min(last, self.last_day)
        found: list[date] = []
        for length in (*_SEARCH_DAYS, (last - first).days + 1):
            days = [first + _DAY * n for n in range(min(length, (last - first).days + 1))]
            await self._load(days)
            for day in days:
                if skip and skip(day):
                    continue
                if any(opens <= at <= closes for at, _ in await self._openings(need, day)):
                    found.append(day)
                    if len(found) == count:
                        return found
            first += _DAY * len(days)
        return found

    async def upcoming(self, customer_id: str) -> list[Appointment]:
        if customer_id not in self._upcoming:
            found = await self.select(sql.UPCOMING, customer_id=customer_id, now=self.now)
            self._upcoming[customer_id] = found
        return self._upcoming[customer_id]

    async def between(self, start: datetime, end: datetime, cancelled: bool) -> list[Appointment]:
        found = await self.select(sql.AGENDA, cancelled=cancelled, **_span(start, end))
        found = [each for each in found if each.ends_at > start and each.starts_at < end]
        return sorted(found, key=lambda each: (each.starts_at, each.id))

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

    async def who_is_free(self, need: Need, day: date, at: time) -> list[Staff | None]:
        return [person for _, person in await self._openings(need, day, at)]

    async def who_is_clear(
        self,
        people: Iterable[Staff | None],
        start: datetime,
        end: datetime,
        moving: Collection[int] = (),
    ) -> list[Staff | None]:
        """Like `who_is_free`, whatever the opening hours, the notice and the grid."""
        busy = [held for held in await self._read(start, end) if held.id not in moving]
        span = start.timestamp(), end.timestamp()
        return [
            person
            for person in people
            if availability.is_clear(availability.occupying(self.business, person, busy), *span)
        ]

    async def who_can_take(self, need: Need, start: datetime, force: bool) -> list[Staff | None]:
        """For the front desk, which needs no notice and no grid. Raises if nobody can."""
        business, local = self.business, start.astimezone(self.business.zone)
        length = availability.duration(business, need.service)
        people, minute = [person for _, person in need.ways()], availability.minute_of(local.time())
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
        if not (written := await self.select(query, **values)):
            raise TryAgain("The appointment was changed by plain SQL at the same moment.")
        await self.select(sql.RECORD_CHANGE, kind=kind, id=written[0].id)
        return written[0]

    def _forget_reads(self) -> None:
        self._busy.clear()
        self._upcoming.clear()

    async def _openings(
        self, need: Need, day: date, only: time | None = None
    ) -> Iterable[tuple[time, Staff | None]]:
        if not self.today <= day <= self.last_day or not availability.periods(self.business, day):
            return ()
        await self._load([day])
        return availability.openings(need, day, self._busy[day], self.earliest, only)

    async def _load(self, days: Sequence[date]) -> None:
        if not (days := [day for day in days if day not in self._busy]):
            return
        business, services = self.business, [None, *self.business.services]
        # The last appointment's buffer can reach into the next day.
        spill = max(availability.buffer(business, service) for service in services) * 60
        spans = [availability.span_of(day, business.zone) for day in days]
        first, last = (datetime.fromtimestamp(t, UTC) for t in (spans[0][0], spans[-1][1] + spill))
        busy = await self._read(first, last)
        for day, (start, end) in zip(days, spans, strict=True):
            self._busy[day] = [
                held for held in busy if held.start < end + spill and held.end > start
            ]

    async def _read(self, start: datetime, end: datetime) -> list[Busy]:
        rows = await self._database.run(sql.BUSY, business=self.business.id, **_span(start, end))
        busy = [Busy(*row.values()) for row in rows]
        for held in busy if self.business.staff else ():
            if held.staff and availability.is_unassigned(self.business, held.staff, held.staff_id):
                log.warning(
                    "Appointment %d is with someone who is not in the business file, so it "
                    "blocks everyone. Reassign it with `booking move`.",
                    held.id,
                )
                break
        return busy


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


def _span(start: datetime, end: datetime) -> dict[str, datetime]:
    short = timedelta(minutes=sql.SHORT_MINUTES + 1)
    return {"short_from": start - short, "long_from": start - _DAY * 2, "end": end}
