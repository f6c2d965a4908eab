"""The waiting list's entries, and what a change of the calendar does to them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import msgspec

from booking.appointments.business import Business
from booking.appointments.schedule.availability import bookable_days, instant
from booking.appointments.sql import waiting as sql
from booking.db.database import Database
from booking.db.link import Query, Row
from booking.db.models import Appointment
from booking.text import words


class Wish(msgspec.Struct, frozen=True):
    day: date
    earliest: time = time.min
    latest: time = time(23, 59)
    service: str | None = None
    staff: str | None = None
    name: str | None = None
    appointment: int | None = None  # the one that would move there, with its visit
    details: dict[str, Any] = {}  # answers to the business's questions, such as a phone number

    def holds(self, at: time) -> bool:
        return self.earliest <= at <= self.latest


@dataclass(frozen=True)
class Waiting:
    id: int
    customer_id: str
    wish: Wish
    created_at: datetime
    told_at: datetime | None  # of a time that is still free
    held_until: datetime | None  # until when that time is theirs alone


def entry_from(row: Row) -> Waiting:
    wish = msgspec.json.decode(row["wish"], type=Wish)
    times = row["created_at"], row["told_at"], row["held_until"]
    return Waiting(row["id"], row["customer_id"], wish, *times)


class WaitingEntries:
    """One business's waiting list as of one moment. Change it under the calendar's lock."""

    def __init__(self, database: Database, business: Business, now: datetime) -> None:
        self._database, self._business, self._now = database, business, now

    async def _run(self, query: Query, **values: Any) -> list[Row]:
        return await self._database.run(query, business=self._business.id, now=self._now, **values)

    async def remove(self, entry: Waiting) -> None:
        await self._run(sql.REMOVE, id=entry.id)
        if entry.held_until:
            await self._run(sql.WAKE, told_only=False, **self.days(entry.wish.day, entry.wish.day))

    async def note_change(self, new: Appointment, old: Appointment | None) -> None:
        """End the entries that a change settles, and have those that it may affect looked at."""
        if not self._business.waiting_list:
            return
        if old:
            await self._wake_around(old, told_only=False)
        # A booking frees nothing, and a block can call off a class.
        await self._wake_around(new, told_only=new.status == "booked")
        rows = await self._run(sql.THEIRS, customer_id=new.customer_id) if new.customer_id else []
        for entry in map(entry_from, rows):
            if self._settles(new, entry.wish):
                await self.remove(entry)

    def days(self, first: date, last: date) -> dict[str, datetime]:
        zone = self._business.zone
        return {
            "start": instant(first, time(), zone),
            "end": instant(last + timedelta(1), time(), zone),
        }

    async def _wake_around(self, row: Appointment, *, told_only: bool) -> None:
        first, last = (at.astimezone(self._business.zone) for at in (row.starts_at, row.ends_at))
        today, last_day = bookable_days(self._business, self._now)
        days = self.days(max(first.date(), today), min(last.date(), last_day))
        await self._run(sql.WAKE, told_only=told_only, **days)

    def _settles(self, new: Appointment, wish: Wish) -> bool:
        """Whether they now have what they waited for, or nothing left to move."""
        if new.status == "cancelled":
            return new.id == wish.appointment
        start = new.starts_at.astimezone(self._business.zone)
        if start.date() != wish.day or not wish.holds(start.time()):
            return False
        if wish.staff not in (None, new.staff):
            return False
        if wish.appointment:
            return new.id == wish.appointment
        is_for_them = not (wish.name and new.name) or words(wish.name)[:1] == words(new.name)[:1]
        return is_for_them and wish.service in (None, new.service)
