"""The waiting list: who wants what, and whose turn it is to hear of a free time."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import msgspec

from booking.appointments.schedule.availability import instant
from booking.appointments.schedule.calendar import Calendar, need_to_move_visit
from booking.appointments.schedule.need import Need
from booking.appointments.schedule.notices import Notices
from booking.appointments.sql import waiting as sql
from booking.db import outbox
from booking.db.database import Database
from booking.db.link import Row
from booking.db.models import Appointment

HEAD_START = timedelta(minutes=30)  # before the next in line hears of the same times
REVIEW_EVERY = timedelta(minutes=5)  # time also comes free without a change at the desk
# In a customer's store, when they said STOP to a person. It ends the entries made until then.
LEFT_AT = "left_waiting_list_at"


class Wish(msgspec.Struct, frozen=True):
    day: date
    earliest: time = time.min
    latest: time = time(23, 59)
    service: str | None = None
    staff: str | None = None
    name: str | None = None
    appointment: int | None = None  # the one that would move there, with its visit

    def holds(self, at: time) -> bool:
        return self.earliest <= at <= self.latest


@dataclass(frozen=True)
class Waiting:
    id: int
    customer_id: str
    wish: Wish
    created_at: datetime
    told_at: datetime | None  # of a time that is still free


def entry_from(row: Row) -> Waiting:
    wish = msgspec.json.decode(row["wish"], type=Wish)
    return Waiting(row["id"], row["customer_id"], wish, row["created_at"], row["told_at"])


async def free_for(calendar: Calendar, customer_id: str, wish: Wish) -> list[time]:
    business = calendar.business
    staff = business.person(wish.staff)
    need = Need(business, business.service(wish.service), staff)
    if wish.appointment:
        own = await calendar.upcoming(customer_id)
        if not (old := next((each for each in own if each.id == wish.appointment), None)):
            return []
        visit = [each for each in own if each == old or (old.visit and each.visit == old.visit)]
        need = need_to_move_visit(business, visit, staff)
    return list(filter(wish.holds, await calendar.free_times(need, wish.day)))


def proposal_for(wish: Wish, at: time) -> dict[str, Any]:
    """The slots that would take the time."""
    slots = {name: getattr(wish, name) for name in ("service", "staff", "name")}
    slots["appointment"] = wish.appointment and f"id{wish.appointment}"  # its whole visit
    slots |= {"date": wish.day.isoformat(), "time": f"{at:%H:%M}"}
    return {slot: value for slot, value in slots.items() if value is not None}


class Review:
    """One pass over the list, by whoever holds the outbox's lock. Nothing is reserved."""

    def __init__(self, database: Database, calendar: Calendar, notices: Notices) -> None:
        self._database, self._calendar, self._notices = database, calendar, notices
        self._keys = {"business": calendar.business.id, "now": calendar.now}

    async def run_if_due(self) -> None:
        run, now = self._database.run, self._calendar.now
        if not await run(sql.IS_TO_REVIEW, **self._keys):
            return
        await run(sql.MARK_REVIEWED, again=now + REVIEW_EVERY, **self._keys)
        spoken_for: set[tuple[date, time]] = set()
        untold: list[tuple[Waiting, list[time]]] = []
        for row in await run(sql.ALL, **self._keys):
            entry = entry_from(row)
            if await self._is_settled(entry) or await self._has_left(entry):
                await run(sql.REMOVE, id=entry.id, **self._keys)
                continue
            free = await free_for(self._calendar, entry.customer_id, entry.wish)
            if not entry.told_at:
                untold.append((entry, free))
            elif time.fromisoformat(row["offered"]) not in free:
                await self._mark(entry, told_at=None, offered=None, message=None)
                untold.append((entry, free))
            elif now < entry.told_at + HEAD_START:
                spoken_for.add((entry.wish.day, time.fromisoformat(row["offered"])))
        for entry, free in untold:
            if left := [at for at in free if self._is_clear(entry.wish.day, at, spoken_for)]:
                await self._tell(entry, left[0])
                spoken_for.add((entry.wish.day, left[0]))

    def _is_clear(self, day: date, at: time, spoken_for: set[tuple[date, time]]) -> bool:
        """Starts that are less than an appointment apart are the same gap."""
        length = timedelta(minutes=self._calendar.business.duration_minutes)
        start = datetime.combine(day, at)
        return all(abs(start - datetime.combine(*other)) >= length for other in spoken_for)

    async def _is_settled(self, entry: Waiting) -> bool:
        """They have since got what they waited for, or have nothing left to move."""
        wish, own = entry.wish, await self._calendar.upcoming(entry.customer_id)
        if wish.appointment and all(each.id != wish.appointment for each in own):
            return True
        return any(self._grants(each, entry) for each in own)

    async def _has_left(self, entry: Waiting) -> bool:
        keys = {"business": self._calendar.business.id, "customer_id": entry.customer_id}
        match await self._database.run(outbox.STORE, **keys):
            case [{"store": dict(store)}] if isinstance(store.get(LEFT_AT), int):
                return bool(int(entry.created_at.timestamp()) <= store[LEFT_AT])
        return False

    def _grants(self, appointment: Appointment, entry: Waiting) -> bool:
        start = appointment.starts_at.astimezone(self._calendar.business.zone)
        is_newer = appointment.revised_at is not None and appointment.revised_at >= entry.created_at
        return is_newer and start.date() == entry.wish.day and entry.wish.holds(start.time())

    async def _tell(self, entry: Waiting, at: time) -> None:
        start = instant(entry.wish.day, at, self._calendar.business.zone)
        message = await self._notices.opening(
            entry.customer_id, start, proposal_for(entry.wish, at)
        )
        await self._mark(entry, told_at=self._calendar.now, offered=f"{at:%H:%M}", message=message)

    async def _mark(self, entry: Waiting, **told: object) -> None:
        await self._database.run(sql.MARK_TOLD, id=entry.id, **told, **self._keys)
