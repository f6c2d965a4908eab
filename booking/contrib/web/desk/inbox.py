"""What needs a person: hand-offs, undelivered messages, the waiting list, the bot's misses."""

import hashlib
from datetime import date, timedelta
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.requests import Request

from booking import Bot, Outgoing
from booking.contrib.web import bodies
from booking.contrib.web.bots import AnyBot
from booking.contrib.web.desk import shapes
from booking.contrib.web.desk.reading import asked
from booking.contrib.web.desk.shapes import Json, wall
from booking.contrib.web.lines import as_typed
from booking.contrib.web.page import words_for
from booking.toolkit import words

MAX_EXCHANGES = 100
MAX_LISTED = 100
OVERDUE = timedelta(minutes=10)  # a message that is still queued by then needs a look
DISMISSED_FOR = timedelta(days=366)
_DISMISSED = "desk:dismissed:"


class _About(msgspec.Struct, forbid_unknown_fields=True):
    customer_id: str


class _Reply(_About):
    text: str
    request_id: Annotated[str, Meta(max_length=64)]


class _Leaving(_About):
    day: date


class _Dismissal(msgspec.Struct, forbid_unknown_fields=True):
    key: Annotated[str, Meta(max_length=64)]


async def lists(whole: AnyBot, bot: Bot, request: Request) -> dict[str, list[Json]]:
    found = {
        "people": await _people(bot),
        "undelivered": await _not_dismissed(bot, await _undelivered(whole, bot)),
        "waiting": await _waiting(bot),
        "misses": await _not_dismissed(bot, await _misses(bot)),
    }
    for items in found.values():
        last = await bot.desk.last_bookings(item["customer"] for item in items)
        for item in items:
            who = item["customer"]
            item["customer"] = shapes.customer(bot.business, who, last.get(who))
    return found


async def conversation(bot: Bot, request: Request) -> Json:
    business, who = bot.business, asked(request, "customer", str)
    held, last = await bot.desk.conversation(who), await bot.desk.last_bookings([who])
    queued = await bot.desk.outbox(who, limit=MAX_EXCHANGES)
    return {
        "customer": shapes.customer(business, who, last.get(who)),
        "is_with_a_person": bool(held and held.handed_off_until),
        "lines": await _lines(bot, who, MAX_EXCHANGES),
        "unsent": [_unsent(bot, each) for each in queued if each.kind != "reply"],
        "appointments": [shapes.card(business, a) for a in await bot.desk.appointments_of(who)],
    }


async def reply(bot: Bot, request: Request) -> Json:
    """A customer who was waiting stays with a person, even if their hand-off had lapsed."""
    message = await bodies.read(request, _Reply)
    is_waiting = any(each.customer_id == message.customer_id for each in await bot.desk.hand_offs())
    await bot.desk.send(message.customer_id, message.text, request_id=message.request_id)
    if is_waiting:
        await bot.desk.take_over(message.customer_id)
    return {}


async def take_over(bot: Bot, request: Request) -> Json:
    await bot.desk.take_over((await bodies.read(request, _About)).customer_id)
    return {}


async def hand_back(bot: Bot, request: Request) -> Json:
    await bot.desk.release((await bodies.read(request, _About)).customer_id)
    return {}


async def stop_waiting(bot: Bot, request: Request) -> Json:
    leaving = await bodies.read(request, _Leaving)
    await bot.desk.stop_waiting(leaving.customer_id, leaving.day)
    return {}


async def dismiss(bot: Bot, request: Request) -> Json:
    key = _DISMISSED + (await bodies.read(request, _Dismissal)).key
    await bot.desk.remember(key, "yes", until=bot.clock() + DISMISSED_FOR)
    return {}


async def _people(bot: Bot) -> list[Json]:
    """The unanswered first, and of those whoever has waited longest."""
    people = []
    for each in await bot.desk.hand_offs(limit=MAX_LISTED):
        lines = await _lines(bot, each.customer_id, 5)
        theirs = [line["text"] for line in lines if line["from"] == "customer"]
        people.append(
            {
                "customer": each.customer_id,
                "text": theirs[-1] if theirs else "",
                "at": wall(bot.business, each.updated_at),
                "is_answered": each.is_answered,
            }
        )
    return sorted(people, key=lambda each: (each["is_answered"], each["at"] or ""))


async def _lines(bot: Bot, customer_id: str, limit: int) -> list[Json]:
    said, lines = await bot.desk.transcript(customer_id, limit), []
    for each, text in zip(said, as_typed(said, words_for(bot.business)), strict=True):
        at = wall(bot.business, each.at)
        if each.text:
            lines.append({"from": "customer", "text": text, "at": at})
        if each.reply:
            sender = "bot" if each.text or each.reply.options else "person"
            lines.append({"from": sender, "text": each.reply.text, "at": at})
    return lines


async def _undelivered(whole: AnyBot, bot: Bot) -> list[Json]:
    queued = await bot.desk.outbox(limit=MAX_LISTED)
    if whole is not bot:  # a switchboard sends the replies of all of its businesses
        replies = await whole.desk.outbox(failed=True, limit=MAX_LISTED)
        queued += [each for each in replies if await bot.desk.conversation(each.customer_id)]
    stuck = [each for each in queued if each.failed_at or each.created_at <= bot.clock() - OVERDUE]
    return [_unsent(bot, each) for each in sorted(stuck, key=lambda each: -each.id)]


def _unsent(bot: Bot, message: Outgoing) -> Json:
    return {
        "key": f"message-{message.id}",
        "customer": message.customer_id,
        "text": message.reply.text,
        "at": wall(bot.business, message.created_at),
        "has_failed": bool(message.failed_at),
        "reason": message.reason,
    }


async def _waiting(bot: Bot) -> list[Json]:
    return [
        {"customer": each.customer_id, "wish": each.wish, "is_told": bool(each.told_at)}
        for each in (await bot.desk.waiting())[:MAX_LISTED]
    ]


async def _misses(bot: Bot) -> list[Json]:
    """The same words from several customers are one item, which returns if they come again."""
    alike: dict[str, Json] = {}
    for each in await bot.desk.not_understood(limit=MAX_LISTED):
        which = f"{each.customer_id}\0{each.message_id}".encode()
        newest = {
            "key": f"miss-{hashlib.sha256(which).hexdigest()[:32]}",
            "customer": each.customer_id,
            "text": each.text,
            "reply": each.reply,
            "at": wall(bot.business, each.at),
            "count": 0,
        }
        alike.setdefault(" ".join(words(each.text[:200])), newest)["count"] += 1
    return list(alike.values())


async def _not_dismissed(bot: Bot, items: list[Json]) -> list[Json]:
    dismissed = await bot.desk.recall_each(_DISMISSED + item["key"] for item in items)
    return [item for item in items if _DISMISSED + item["key"] not in dismissed]
