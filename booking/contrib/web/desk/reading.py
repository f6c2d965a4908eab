"""Looking at the calendar."""

import asyncio
import zlib
from datetime import date
from typing import TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

from booking import Appointment, Bot, Business
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web.desk.shapes import Json, card, full_card, span, wall

T = TypeVar("T")


class _Wanted(msgspec.Struct):
    day: date
    service: str | None = None
    staff: str | None = None
    moving: int | None = None
    alone: bool = False


def asked(request: Request, name: str, kind: type[T]) -> T:
    """A parameter of the query string."""
    return _converted(request.query_params.get(name), kind)


def _converted(given: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"{error}.") from None


async def existing(bot: Bot, appointment_id: int) -> Appointment:
    if not (found := await bot.desk.appointment(appointment_id)):
        raise HTTPException(404, "gone")
    return found


async def setup(whole: AnyBot, has_email: bool, bot: Bot, request: Request) -> Json:
    now = wall(bot.business, bot.clock())
    return _setup(whole, bot.business) | {"now": now, "has_email": has_email}


def _setup(whole: AnyBot, business: Business) -> Json:
    return {
        "businesses": {key: each.business.name for key, each in by_business(whole).items()},
        "id": business.id,
        "name": business.name,
        "step": business.step_minutes,
        "minutes": business.duration_minutes,
        "staff": [{"name": each.name, "services": each.services} for each in business.staff],
        "services": [
            {
                "name": each.name,
                "minutes": each.duration_minutes or business.duration_minutes,
                "price": each.price,
                "is_class": bool(each.capacity),
            }
            for each in business.services
        ],
        "questions": business.questions,
    }


async def pulse(whole: AnyBot, bot: Bot, request: Request) -> Json:
    """What an open page asks every few seconds. `after` is the cursor that it was last given."""
    after, cursor = request.query_params.get("after"), await bot.desk.last_cursor()
    is_behind = after not in (None, str(cursor))
    latest = await bot.desk.changes(cursor - 1, limit=1) if is_behind and cursor else []
    return {
        "cursor": cursor,
        "changes": [{"kind": each.kind, **card(bot.business, each.appointment)} for each in latest],
        "now": wall(bot.business, bot.clock()),
        "setup": zlib.crc32(msgspec.json.encode(_setup(whole, bot.business))),
        "fingerprint": "".join([await b.desk.fingerprint() for b in by_business(whole).values()]),
    }


async def counts(whole: AnyBot, bot: Bot, request: Request) -> dict[str, int]:
    """How much there is to do at each business."""
    return {key: len(await each.desk.tasks()) for key, each in by_business(whole).items()}


async def day(bot: Bot, request: Request) -> Json:
    business, wanted = bot.business, asked(request, "day", date)
    busy, columns = await bot.desk.busy_times(wanted), []
    for column in await bot.desk.sheet(wanted):
        await asyncio.sleep(0)  # a full day is hundreds of cards, and customers are waiting
        columns.append(
            {
                "staff": column.staff,
                "hours": [span(business, *period) for period in column.hours],
                "appointments": [card(business, each) for each in column.appointments],
                "classes": [
                    {
                        **span(business, meeting.starts_at, meeting.ends_at),
                        "service": meeting.service,
                        "capacity": meeting.capacity,
                        "places": [card(business, each) for each in meeting.places],
                    }
                    for meeting in column.classes
                ],
                "busy": [
                    span(business, each.starts_at, each.ends_at)
                    for each in busy
                    if each.staff in (None, column.staff)
                ],
            }
        )
    return {"day": wanted, "columns": columns}


async def openings(bot: Bot, request: Request) -> list[str]:
    wanted = _converted(dict(request.query_params), _Wanted)
    times = await bot.desk.openings(**msgspec.structs.asdict(wanted))
    return [f"{each:%H:%M}" for each in times]


async def search(bot: Bot, request: Request) -> list[Json]:
    limit = 2000 if "all" in request.query_params else 50
    found = await bot.desk.search(asked(request, "text", str), limit=limit)
    return [full_card(bot, each) for each in found]


async def appointment(bot: Bot, request: Request) -> Json:
    found = await existing(bot, asked(request, "id", int))
    theirs = await bot.desk.appointments_of(found.customer_id) if found.customer_id else []
    rest = {each.id: each for each in await bot.desk.visit_of(found) if each.id != found.id}
    others = [each for each in theirs if each.id not in (found.id, *rest)]
    return full_card(bot, found) | {
        "rest": [card(bot.business, each) for each in rest.values()],
        "others": [card(bot.business, each) for each in others],
    }
