"""Looking at the calendar."""

import asyncio
import zlib
from datetime import date

import msgspec

from booking import Bot, Business
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web.desk.cards import card, existing, full_card, local, span
from booking.contrib.web.responses import Json


async def setup(whole: AnyBot, channels: Json, bot: Bot) -> Json:
    now = local(bot, bot.clock())
    return _setup(whole, bot.business) | {"now": now} | channels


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


async def pulse(whole: AnyBot, bot: Bot, after: str | None = None) -> Json:
    """What an open page asks every few seconds. `after` is the cursor that it was last given."""
    cursor = await bot.desk.last_cursor()
    is_behind = after not in (None, str(cursor))
    latest = await bot.desk.changes(cursor - 1, limit=1) if is_behind and cursor else []
    return {
        "cursor": cursor,
        "changes": [{"kind": each.kind, **card(bot, each.appointment)} for each in latest],
        "now": local(bot, bot.clock()),
        "setup": zlib.crc32(msgspec.json.encode(_setup(whole, bot.business))),
        "fingerprint": "".join([await b.desk.fingerprint() for b in by_business(whole).values()]),
    }


async def counts(whole: AnyBot, bot: Bot) -> dict[str, int]:
    """How much there is to do at each business."""
    return {key: len(await each.desk.tasks()) for key, each in by_business(whole).items()}


async def day(bot: Bot, day: date) -> Json:
    busy, columns = await bot.desk.busy_times(day), []
    for column in await bot.desk.sheet(day):
        await asyncio.sleep(0)  # a full day is hundreds of cards, and customers are waiting
        columns.append(
            {
                "staff": column.staff,
                "hours": [span(bot, *period) for period in column.hours],
                "appointments": [card(bot, each) for each in column.appointments],
                "classes": [
                    {
                        **span(bot, meeting.starts_at, meeting.ends_at),
                        "service": meeting.service,
                        "capacity": meeting.capacity,
                        "places": [card(bot, each) for each in meeting.places],
                    }
                    for meeting in column.classes
                ],
                "busy": [
                    span(bot, each.starts_at, each.ends_at)
                    for each in busy
                    if each.staff in (None, column.staff)
                ],
            }
        )
    return {"day": day, "columns": columns}


async def search(bot: Bot, text: str, all: bool = False) -> list[Json]:
    return [full_card(bot, each) for each in await bot.desk.search(text, limit=2000 if all else 50)]


async def appointment(bot: Bot, id: int) -> Json:
    found = await existing(bot, id)
    theirs = await bot.desk.appointments_of(found.customer_id) if found.customer_id else []
    rest = {each.id: each for each in await bot.desk.visit_of(found) if each.id != found.id}
    others = [each for each in theirs if each.id not in (found.id, *rest)]
    return full_card(bot, found) | {
        "rest": [card(bot, each) for each in rest.values()],
        "others": [card(bot, each) for each in others],
    }


async def openings(
    bot: Bot,
    day: date,
    service: str | None = None,
    staff: str | None = None,
    moving: int | None = None,
    alone: bool = False,
) -> list[str]:
    times = await bot.desk.openings(day, service=service, staff=staff, moving=moving, alone=alone)
    return [f"{each:%H:%M}" for each in times]
