"""Changing the calendar. A refusal is a key of the page's words, so that it has both languages."""

from collections.abc import Awaitable
from datetime import datetime, timedelta
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.exceptions import HTTPException
from starlette.requests import Request

from booking import Appointment, BookingError, Bot, Taken, TryAgain
from booking.contrib.web import bodies
from booking.contrib.web.desk.reading import existing
from booking.contrib.web.desk.shapes import Json, card, full_card, wall

Wall = Annotated[datetime, Meta(tz=False)]
Id = Annotated[str, Meta(min_length=1, max_length=255)]
Name = Annotated[str, Meta(max_length=200, pattern=r"\S")]
Answer = Annotated[str, Meta(max_length=1000)] | bool | int | float


class _Body(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class _Booking(_Body):
    request_id: Id
    start: Wall
    name: Name
    service: str | None = None
    staff: str | None = None
    customer_id: Id | None = None
    details: dict[str, Answer] = {}
    force: bool = False


class _Move(_Body):
    request_id: Id
    id: int
    was: str  # the start that the page showed
    start: Wall
    staff: str | None = None
    notify: bool = False
    force: bool = False


class _Cancellation(_Body):
    id: int
    was: str
    notify: bool = False


class _Block(_Body):
    request_id: Id
    start: Wall
    end: Wall
    staff: str | None = None
    reason: Name | None = None
    displacing: list[int] = []  # those that the page has shown to be in the way


async def book(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _Booking)
    # This refuses an unknown service or person in its own words, which leaves only the time.
    await bot.desk.openings(wanted.start.date(), service=wanted.service, staff=wanted.staff)
    service = bot.business.service(wanted.service)
    minutes = (service.duration_minutes if service else None) or bot.business.duration_minutes
    write = bot.desk.book(**msgspec.structs.asdict(wanted))
    return await _placed(bot, write, wanted, timedelta(minutes=minutes))


async def move(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _Move)
    old = await existing(bot, wanted.id)
    if old.status != "booked":
        raise HTTPException(409, "gone")
    if wall(bot.business, old.starts_at) not in (wanted.was, f"{wanted.start:%FT%R}"):  # a retry
        raise HTTPException(409, "changed")
    write = bot.desk.move(
        wanted.id,
        wanted.start,
        staff=wanted.staff,
        force=wanted.force,
        notify=wanted.notify,
        request_id=wanted.request_id,
    )
    return await _placed(bot, write, wanted, old.ends_at - old.starts_at)


async def cancel(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _Cancellation)
    old = await existing(bot, wanted.id)
    if wall(bot.business, old.starts_at) != wanted.was:
        raise HTTPException(409, "changed")
    try:
        await bot.desk.cancel(old.id, notify=wanted.notify)
    except BookingError:
        if (await existing(bot, old.id)).status != "cancelled":  # else this is a retry
            raise
    return {}


async def block(bot: Bot, request: Request) -> Json:
    """Nobody is displaced whom the receptionist has not seen listed."""
    wanted = await bodies.read(request, _Block)
    if wanted.end <= wanted.start:
        raise HTTPException(400, "backwards")
    try:
        await _block(bot, wanted, displace=False)
        return {"displaced": []}
    except Taken:
        in_the_way = await bot.desk.in_the_way(wanted.start, wanted.end, staff=wanted.staff)
    affected = [each for each in in_the_way if each.ends_at > bot.clock()]
    if any(each.status == "blocked" or each.id not in wanted.displacing for each in affected):
        return {"in_the_way": [full_card(bot.business, each) for each in affected]}
    try:
        await _block(bot, wanted, displace=True)
    except Taken:
        raise HTTPException(409, "cannot_clear") from None
    displaced = [await existing(bot, each.id) for each in affected]
    return {"displaced": [full_card(bot.business, each) for each in displaced]}


async def _block(bot: Bot, wanted: _Block, *, displace: bool) -> None:
    await bot.desk.block(
        wanted.start,
        wanted.end,
        staff=wanted.staff,
        reason=wanted.reason,
        displace=displace,
        request_id=wanted.request_id,
    )


async def _placed(
    bot: Bot, write: Awaitable[Appointment], wanted: _Booking | _Move, length: timedelta
) -> Json:
    """The page offers to force what is "busy" or "outside_hours"."""
    try:
        return card(bot.business, await write)
    except Taken:
        is_busy = not wanted.force and await _is_busy(bot, wanted, length)
        raise HTTPException(409, "busy" if is_busy else "taken") from None
    except BookingError as error:
        if wanted.force or isinstance(error, TryAgain):
            raise
        raise HTTPException(409, "outside_hours") from None


async def _is_busy(bot: Bot, wanted: _Booking | _Move, length: timedelta) -> bool:
    start = wanted.start.replace(tzinfo=bot.business.zone)
    return any(
        each.starts_at < start + length and each.ends_at > start
        for each in await bot.desk.busy_times(start.date())
        if not wanted.staff or each.staff in (None, wanted.staff)
    )
