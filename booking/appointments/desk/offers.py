"""Whose turn it is to be offered a free time, which is then held for them."""

import asyncio
import json
from datetime import time, timedelta
from functools import partial
from operator import itemgetter

from msgspec.structs import replace

from booking.appointments.desk.notices import Notices
from booking.appointments.schedule.busy_day import OFFERED
from booking.appointments.schedule.request import Request, request_to_move
from booking.appointments.schedule.stored import StoredCalendar
from booking.appointments.schedule.waiting import Waiting, Wish, entry_from
from booking.appointments.sql import edits
from booking.appointments.sql import waiting as sql
from booking.appointments.visit import visit_with
from booking.db.link import Row
from booking.text import to_json

HELD_FOR = timedelta(minutes=30)
REVIEW_EVERY = timedelta(minutes=5)  # time also comes free without a change at the desk
# In a customer's store, when they said STOP to a person. It ends the entries made until then.
LEFT_AT = "left_waiting_list_at"
_ENTRIES_BETWEEN_RESTS, _REST_SECONDS = 4, 0.001
_UNTOLD = dict.fromkeys(["told_at", "offered", "message", "held_until", "hold"])


async def _request_for(calendar: StoredCalendar, customer_id: str, wish: Wish) -> Request | None:
    """None if its service or person has left the file, or there is nothing left to move."""
    business = calendar.business
    service, staff = business.service(wish.service), business.person(wish.staff)
    if (wish.service and not service) or (wish.staff and not staff):
        return None
    if not wish.appointment:
        return Request(business, service, staff)
    visit = visit_with(await calendar.upcoming(customer_id), wish.appointment)
    return request_to_move(business, visit, staff) if visit else None


async def _free(calendar: StoredCalendar, request: Request, wish: Wish) -> list[time]:
    return list(filter(wish.holds, await calendar.free_times(request, wish.day)))


async def free_for(calendar: StoredCalendar, customer_id: str, wish: Wish) -> list[time]:
    request = await _request_for(calendar, customer_id, wish)
    return await _free(calendar, request, wish) if request else []


class Offering:
    """Goes through the days that are due, each in the order of its queue.

    It reads without a lock, so that it holds nobody up, and takes the calendar's for each write.
    """

    def __init__(self, calendar: StoredCalendar) -> None:
        self._calendar, self._notices, self._now = calendar, Notices(calendar), calendar.now

    async def run(self) -> None:
        calendar, again = self._calendar, self._now + REVIEW_EVERY
        instant = calendar.business.instant
        while due := await calendar.run(sql.NEXT_DUE):
            day = entry_from(due[0]).wish.day
            bounds = {"start": instant(day), "end": instant(day + timedelta(1))}
            async with calendar.locked():
                rows = await calendar.run(sql.TAKE_DAY, id=due[0]["id"], again=again, **bounds)
            for count, row in enumerate(sorted(rows, key=itemgetter("id")), 1):
                await self._look_at(row)
                # A loop that never rests keeps SQLite's thread from Python's lock.
                await asyncio.sleep(0 if count % _ENTRIES_BETWEEN_RESTS else _REST_SECONDS)

    async def _look_at(self, row: Row) -> None:
        calendar, entry = self._calendar, entry_from(row)
        if not (request := await _request_for(calendar, entry.customer_id, entry.wish)):
            if entry.wish.appointment:
                await self._end(entry)
            elif await self._is_given_up(entry.wish.service) and await self._may_be_told(entry):
                await self._end(entry, is_called_off=True)
            return
        wish, free = entry.wish, await _free(calendar, request, entry.wish)
        if await calendar.is_called_off(request, wish.day, (wish.earliest, wish.latest)):
            if await self._may_be_told(entry):
                await self._end(entry, is_called_off=True)
            return
        if row["offered"] and await self._follow_up(row, request, free):
            return
        is_held = entry.held_until and entry.held_until > self._now
        news = [at for at in free if at not in _times(row["offered"]) and self._time_left(wish, at)]
        if news and not is_held and await self._may_be_told(entry):
            await self._offer(row, request, max(news, key=partial(self._time_left, wish)), free)

    async def _is_given_up(self, service: str | None) -> bool:
        """By the latest file too: this worker may have one from before the service was added."""
        if not service or self._calendar.business.service(service):
            return False
        recorded = await self._calendar.run(edits.RECORDED)
        return all(service not in json.loads(row["outline"])["services"] for row in recorded)

    def _time_left(self, wish: Wish, at: time) -> timedelta:
        """For how long an offer could be held, before it is too soon to book."""
        left = self._calendar.business.instant(wish.day, at) - self._calendar.earliest
        return max(timedelta(0), min(left, HELD_FOR))

    async def _follow_up(self, row: Row, request: Request, free: list[time]) -> bool:
        """Keep an earlier offer true. If that changes the entry, its day is looked at again."""
        calendar, wish = self._calendar, entry_from(row).wish
        unbooked = await _free(calendar, replace(request, moving=[*request.moving, OFFERED]), wish)
        told, *others = _times(row["offered"])
        is_ahead = bool(self._time_left(wish, told))
        is_held = row["held_until"] and row["held_until"] > self._now
        changes: Row = {"offered": _listed([told, *(at for at in others if at in unbooked)])}
        if is_ahead and told not in unbooked:
            changes = _UNTOLD
        elif is_ahead and told not in free and not is_held:  # it has passed to the next in line
            changes["message"] = None
        if row | changes == row:
            return False
        async with calendar.locked():
            if await self._is_as_read(row):
                await calendar.run(sql.SET_OFFER, **row | changes)
        return True

    async def _may_be_told(self, entry: Waiting) -> bool:
        left_at = (await self._notices.store_of(entry.customer_id)).get(LEFT_AT)
        if isinstance(left_at, int) and int(entry.created_at.timestamp()) <= left_at:
            await self._end(entry)
            return False
        night = await self._notices.night_of(entry.customer_id)
        return not night or self._now < night.start

    async def _offer(self, row: Row, request: Request, at: time, free: list[time]) -> None:
        """The other times that are free count as told too: to hear of each in turn would nag."""
        entry = entry_from(row)
        until = self._now + self._time_left(entry.wish, at)
        async with self._calendar.locked():
            hold = await self._calendar.would_take(request, entry.wish.day, at)
            if not (hold and await self._is_as_read(row)):
                return
            told = {
                "told_at": self._now,
                "offered": _listed([at, *(each for each in free if each != at)]),
                "message": await self._notices.opening(entry, at, until),
                "held_until": until,
                "hold": to_json(hold),
            }
            await self._calendar.run(sql.SET_OFFER, **row | told)

    async def _end(self, entry: Waiting, *, is_called_off: bool = False) -> None:
        async with self._calendar.locked():
            if is_called_off and await self._calendar.run(sql.ONE, id=entry.id):
                await self._notices.called_off(entry)
            await self._calendar.end_wait(entry)

    async def _is_as_read(self, row: Row) -> bool:
        """Whether the entry has been left alone since, by its customer and by other senders."""
        rows = await self._calendar.run(sql.ONE, id=row["id"])
        return bool(rows) and all(rows[0][column] == row[column] for column in _UNTOLD)


def _times(listed: str | None) -> list[time]:
    return [time.fromisoformat(each) for each in (listed or "").split()]


def _listed(times: list[time]) -> str:
    return " ".join(f"{at:%H:%M}" for at in times)
