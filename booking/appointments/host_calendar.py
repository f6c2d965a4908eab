"""A host's diary, as one turn sees it. It may be slow, so it is asked for ranges, and seldom."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import msgspec

from booking import Appointment, BookingError, Taken
from booking.appointments import diary, draft
from booking.appointments.calendar import Calendar
from booking.appointments.context import IntentContext
from booking.appointments.schedule.availability import Obstacle
from booking.appointments.schedule.openings import IsRuledOut
from booking.engine.flow import CONFIRM
from booking.engine.replies import KEPT_FOR
from booking.reading.result import Window
from booking.text import to_json

_FIRST_RANGE = timedelta(weeks=4)
_NEEDS = {"list": "upcoming", "cancel": "cancel", "reschedule": "move"}
_FOLLOW_THE_TIME = ("date", "time", "name", "timezone", CONFIRM)


class Attempt(msgspec.Struct):
    """A change that a message began. A remote diary may have made it although our turn failed."""

    start: datetime | None
    before: list[tuple[int | str, datetime]]  # the customer's appointments


class HostCalendar(Calendar):
    def __init__(self, ctx: IntentContext, host: diary.Diary) -> None:
        self._ctx, self._host, self._zone = ctx, host, ctx.business.zone
        self.earliest = ctx.now
        self.today, self.last_day = ctx.business.bookable_days(ctx.now)
        self._free: dict[date, list[time]] = {}
        self._range: tuple[date, date] | None = None  # that `_free` covers
        self._range_is_for = ""  # these slots
        self._upcoming: dict[Any, datetime] | None = None
        self._attempt: Attempt | None = None
        self._may_be_a_retry = True

    def can(self, kind: str) -> bool:
        return hasattr(self._host, _NEEDS.get(kind, "book"))

    def is_ready(self) -> bool:
        flow = self._ctx.flow
        step = flow.next_step(self._ctx.slots) if flow else None
        order = list(flow.steps) if flow else []
        timed = [at for at, slot in enumerate(order) if slot in ("date", "time")]
        return not step or not timed or order.index(step) >= timed[0]

    async def free(self, day: date) -> list[time]:
        if not self.is_ready() or not self.today <= day <= self.last_day:
            return []
        return (await self._from(day)).get(day, [])

    async def is_free(self, day: date | None, at: time | None = None) -> bool:
        if not self.is_ready():  # it is checked again once the slots before it are filled
            return not day or self.today <= day <= self.last_day
        if not day:
            between = None if at is None else (at, at)
            return bool(await self.free_days(self.today, self.last_day, 1, between, None))
        times = await self.free(day)
        return bool(times) if at is None else at in times

    async def free_days(
        self, first: date, last: date, count: int, between: Window | None, skip: IsRuledOut | None
    ) -> list[date]:
        day, (earliest, latest) = max(first, self.today), between or (time.min, time.max)
        last, found = min(last, self.last_day), list[date]()
        while day <= last and len(found) < count and self.is_ready():
            times = () if skip and skip(day) else (await self._from(day)).get(day, ())
            if any(earliest <= at <= latest for at in times):
                found.append(day)
            day += timedelta(1)
        return found

    async def obstacle(self, day: date | None, at: time) -> Obstacle | None:
        """The free times are the only hours that a diary has."""
        on = day or self.today
        if not self.is_ready() or not self.today <= on <= self.last_day:
            return None
        free = await self._from(on)
        known = {each for times in free.values() for each in times}
        twin = at.replace(hour=(at.hour + 12) % 24)
        for times in free.get(on, ()) if day else (), known:
            if at in times or twin in times:
                return None if at in times else "closed"
        return "closed" if known and not min(known) <= at <= max(known) else None

    async def upcoming(self) -> list[Appointment]:
        attempt = await self._earlier_attempt()
        starts = dict(attempt.before) if attempt else await self._as_listed()
        own = [self.appointment(_as_json(id), start) for id, start in starts.items()]
        return sorted((a for a in own if a.starts_at > self.earliest), key=lambda a: a.starts_at)

    async def book(self, start: datetime) -> list[Appointment]:
        ctx = self._ctx
        if (id := await self._change("book", start)) is None:
            raise BookingError("The calendar's book() must return the new appointment's id.")
        about = {slot: ctx.slots.get(slot) for slot in ("name", "service", "staff")}
        return [self.appointment(id, start, details=draft.details(ctx), **about)]

    async def move(self, parts: Sequence[Appointment], start: datetime) -> list[Appointment]:
        await self._change("move", start, parts[0])
        return [self.appointment(parts[0].id, start)]

    async def cancel(self, appointment: Appointment) -> Appointment:
        await self._change("cancel", None, appointment)
        return self.appointment(appointment.id, appointment.starts_at, status="cancelled")

    def appointment(self, id: Any, start: datetime, **about: Any) -> Appointment:
        """One of the diary's in our own shape. It is never stored."""
        business, start = self._ctx.business, start.astimezone(UTC)
        minutes = business.minutes_of(business.service(about.get("service")))
        return Appointment(
            id=id,
            business=business.id,
            customer_id=self._ctx.conversation.customer_id,
            starts_at=start,
            ends_at=start + timedelta(minutes=minutes),
            **{"status": "booked", "details": {}, "buffer_minutes": 0} | about,
        )

    async def _from(self, day: date) -> dict[date, list[time]]:
        """Free times by day. Ask for four weeks and, if that was not enough, for all the rest."""
        slots = to_json({k: v for k, v in self._ctx.slots.items() if k not in _FOLLOW_THE_TIME})
        if not self._range:
            first = self.today if day - self.today < _FIRST_RANGE / 2 else day - timedelta(7)
            wanted = first, min(first + _FIRST_RANGE, self.last_day)
        elif self._range[0] <= day <= self._range[1]:
            wanted = self._range
        else:
            wanted = self.today, self.last_day
        if (wanted, slots) != (self._range, self._range_is_for):
            self._free = await self._ask(*wanted)
            self._range, self._range_is_for = wanted, slots
        return self._free

    async def _ask(self, first: date, last: date) -> dict[date, list[time]]:
        start, end = (self._midnight(day) for day in (first, last + timedelta(1)))
        starts = await diary.free(self._host, self._ctx, start, end)
        attempt = await self._earlier_attempt()
        if attempt and attempt.start and await self._may_be_theirs(attempt.start):
            starts.append(attempt.start)
        free = defaultdict(list)
        for each in sorted({each.astimezone(UTC) for each in starts if each > self.earliest}):
            local = each.astimezone(self._zone)
            if not local.fold:  # the slots cannot tell an hour that a clock change repeats
                free[local.date()].append(local.time())
        return dict(free)

    def _midnight(self, day: date) -> datetime:
        return self._ctx.business.instant(day).astimezone(self._zone)

    async def _as_listed(self) -> dict[Any, datetime]:
        if self._upcoming is None:
            can_list = self.can("list")
            self._upcoming = await diary.upcoming(self._host, self._ctx) if can_list else {}
        return self._upcoming

    async def _may_be_theirs(self, start: datetime) -> bool:
        return not self.can("list") or start in (await self._as_listed()).values()

    async def _change(
        self, name: str, start: datetime | None, old: Appointment | None = None
    ) -> Any:
        """The attempt is stored first and by itself, so that it outlives a turn that fails."""
        ctx, ids = self._ctx, list(await self._as_listed()) if old else []
        before = [(each.id, each.starts_at) for each in await self.upcoming()] if old else []
        await ctx.bot.desk.remember(
            self._attempt_key(),
            to_json(Attempt(start, list(before))),
            customer_id=ctx.conversation.customer_id,
            until=ctx.now + KEPT_FOR,
        )
        own_id = [next((id for id in ids if _as_json(id) == old.id), old.id)] if old else []
        try:
            result = await diary.call(self._host, name, ctx, *own_id, *([start] if start else []))
        except Taken:
            if start and start.time() in (times := self._free.get(start.date(), [])):
                times.remove(start.time())
            raise
        self._upcoming, self._attempt, self._range_is_for = None, None, ""
        return result

    async def _earlier_attempt(self) -> Attempt | None:
        """On a redelivery, the diary counts as it stood before that, and is asked once more."""
        if self._may_be_a_retry and self._ctx.awaits_yes:
            self._may_be_a_retry = False
            if stored := await self._ctx.bot.desk.recall(self._attempt_key()):
                self._attempt = msgspec.json.decode(stored, type=Attempt)
        return self._attempt

    def _attempt_key(self) -> str:
        message = repr((self._ctx.conversation.customer_id, self._ctx.message_id))
        return f"attempt:{hashlib.blake2s(message.encode()).hexdigest()}"


def _as_json(id: object) -> int | str:
    return id if isinstance(id, int) else str(id)
