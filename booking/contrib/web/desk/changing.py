"""Changing the calendar."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from starlette.requests import Request

from booking import BookingError, Bot, Taken
from booking.contrib.web import bodies
from booking.contrib.web.desk.reading import existing
from booking.contrib.web.desk.shapes import Json, Refusal, card, full_card

Wall = Annotated[datetime, Meta(tz=False)]
Id = Annotated[str, Meta(min_length=1, max_length=255)]
Name = Annotated[str, Meta(max_length=200, pattern=r"\S")]
Answer = Annotated[str, Meta(max_length=1000)] | bool | int | float


class _Change(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    notify: bool = True
    despite: list[Literal["hours", "twice", "went_through"]] = []  # refusals that were overruled

    @property
    def force(self) -> bool:
        return "hours" in self.despite


class _Booking(_Change, kw_only=True):
    request_id: Id
    start: Wall
    name: Name
    service: str | None = None
    staff: str | None = None
    customer_id: Id | None = None
    details: dict[str, Answer] = {}
    phone: str = ""  # whichever of the details that is


class _OfOne(_Change, kw_only=True):
    id: int
    revision: int  # the one that the page showed
    alone: bool = False


class _Move(_OfOne, kw_only=True):
    request_id: Id
    start: Wall
    staff: str | None = None
    service: str | None = None


class _Edit(_OfOne, kw_only=True):
    """Only what was changed, so that a colleague's edit of something else stands."""

    name: Name | None = None
    service: str | None = None
    details: dict[str, Answer | None] = {}
    confirmed: bool | None = None


class _Block(_Change, kw_only=True):
    request_id: Id
    start: Wall
    end: Wall
    staff: str | None = None
    reason: Name | None = None
    replacing: int | None = None
    displacing: list[int] = []  # those that the page has shown to be in the way


def _given(wanted: _Change, *names: str) -> Json:
    return {name: getattr(wanted, name) for name in ("notify", *names)}


async def book(bot: Bot, request: Request) -> Json:
    """A form has one request id, so sending it again with a correction makes no second booking."""
    wanted, desk = await bodies.read(request, _Booking), bot.desk
    start, name, placing = wanted.start, wanted.name, _given(wanted, "service", "staff", "force")
    same = await desk.same_person_on(
        start, name, phone=wanted.phone, customer_id=wanted.customer_id
    )
    earlier = await desk.requested(wanted.request_id)
    if earlier and "went_through" in wanted.despite:
        await desk.move(earlier.id, start, **placing)
        details = dict.fromkeys(earlier.details) | wanted.details
        return card(bot.business, await desk.edit(earlier.id, name=name, details=details))
    if same and not earlier and "twice" not in wanted.despite:
        raise Refusal("twice", card(bot.business, same[0]))
    about = _given(wanted, "customer_id", "details", "request_id")
    try:
        return card(bot.business, await desk.book(start, name, **placing | about))
    except BookingError as error:
        if earlier and error.reason == "went_through":
            raise Refusal("booked_already", card(bot.business, earlier)) from None
        raise


async def move(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _Move)
    given = _given(wanted, "staff", "service", "alone", "force", "revision", "request_id")
    return card(bot.business, await bot.desk.move(wanted.id, wanted.start, **given))


async def edit(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _Edit)
    old = await existing(bot, wanted.id)
    if wanted.service not in (None, old.service):
        await bot.desk.move(old.id, old.starts_at, **_given(wanted, "service", "force", "revision"))
    await bot.desk.edit(
        old.id, name=wanted.name, details=wanted.details, confirmed=wanted.confirmed
    )
    return {}


async def cancel(bot: Bot, request: Request) -> Json:
    wanted = await bodies.read(request, _OfOne)
    try:
        await bot.desk.cancel(wanted.id, **_given(wanted, "alone", "revision"))
    except BookingError:
        if (await existing(bot, wanted.id)).status != "cancelled":  # else this is a retry
            raise
    return {}


async def block(bot: Bot, request: Request) -> Json:
    """Nobody is displaced whom the receptionist has not seen listed."""
    wanted, desk = await bodies.read(request, _Block), bot.desk
    given = _given(wanted, "staff", "reason", "replacing", "request_id")
    try:
        await desk.block(wanted.start, wanted.end, **given)
    except Taken:
        affected = {
            part.id: part
            for each in await desk.in_the_way(wanted.start, wanted.end, staff=wanted.staff)
            if each.ends_at > bot.clock() and each.id != wanted.replacing
            for part in await desk.visit_of(each)
        }
        if any(a.status == "blocked" or a.id not in wanted.displacing for a in affected.values()):
            return {"in_the_way": [full_card(bot, each) for each in affected.values()]}
        await desk.block(wanted.start, wanted.end, displace=True, **given)
    return {"displaced": [full_card(bot, await existing(bot, each)) for each in wanted.displacing]}
