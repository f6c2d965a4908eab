"""All that the page shows of one visitor. It is read afresh each time, so the server keeps none."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from booking import SLOT_ORDER, Appointment, Bot, Business, Conversation, Option
from booking.contrib import links
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web import lines, page
from booking.contrib.web.lines import Line

MAX_EXCHANGES = 100
Json = dict[str, Any]


async def of(bot: AnyBot, customer_id: str, *, inspect: bool) -> Json:
    held = [
        (each, conversation)
        for each in by_business(bot).values()
        if (conversation := await each.desk.conversation(customer_id))
    ]
    drafts = [_draft(each, draft, named=each is not bot) for each, draft in held if draft.intent]
    handed_off = any(conversation.handed_off_until for _, conversation in held)
    said = await lines.latest(bot, customer_id, MAX_EXCHANGES + 1)  # one more for labels
    words = page.words_for(bot.business)
    starters = [] if drafts or handed_off else [Option(each, each) for each in words["starters"]]
    return {
        "exchanges": _exchanges(said, words)[-MAX_EXCHANGES:],
        "options": _last_options(said) or starters,
        "appointments": [await _own_card(bot, *each) for each in await upcoming(bot, customer_id)],
        "handed_off": handed_off,
        "now": bot.clock(),
        "drafts": drafts if inspect else None,
    }


async def upcoming(bot: AnyBot, customer_id: str) -> list[tuple[Business, list[Appointment]]]:
    """The customer's visits, each with its parts."""
    visits: dict[object, tuple[Business, list[Appointment]]] = {}
    for each in by_business(bot).values():
        for part in await each.desk.appointments_of(customer_id):
            _, parts = visits.setdefault(part.visit or part.id, (each.business, []))
            parts.append(part)
    return sorted(visits.values(), key=lambda visit: visit[1][0].starts_at)


def card(business: Business, parts: Sequence[Appointment], *, names_business: bool) -> Json:
    """The buttons of its first part stand for the whole visit."""
    first = parts[0]
    about = [
        ", ".join(dict.fromkeys(filter(None, (getattr(part, column) for part in parts))))
        for column in ("name", "service", "staff")
    ]
    return {
        "id": first.id,
        "parts": [part.id for part in parts],
        "starts": [part.starts_at for part in parts],
        "starts_at": first.starts_at,
        # The desk may have moved one part away from the rest.
        "resumes_at": [b.starts_at for a, b in pairwise(parts) if b.starts_at > _free_from(a)],
        "zone": business.zone.key,
        "about": list(filter(None, [*about, names_business and business.name])),
        "buttons": {flow: f"{flow}:start:id{first.id}" for flow in ("reschedule", "cancel")},
    }


def _free_from(part: Appointment) -> datetime:
    return part.ends_at + timedelta(minutes=part.buffer_minutes)


async def _own_card(bot: AnyBot, business: Business, parts: Sequence[Appointment]) -> Json:
    is_one_of_several = len(by_business(bot)) > 1
    shown = card(business, parts, names_business=is_one_of_several)
    if is_one_of_several:  # the switchboard goes by the name, which the business does not read
        shown["buttons"] = {k: f"{business.name} {value}" for k, value in shown["buttons"].items()}
    return shown | {"link": await links.token_for(bot.desk, parts[0])}


def _exchanges(said: Sequence[Line], words: Json) -> list[Json]:
    shown = []
    for line, text in zip(said, lines.as_typed(said, words), strict=True):
        options = line.reply.options if line.reply else ()
        about = next(filter(None, (lines.CHANGE.search(each.value) for each in options)), None)
        shown.append(
            {
                "id": line.message_id,
                "text": text,
                "reply": line.reply,
                "appointment": about and int(about[2]),
            }
        )
    return shown


def _last_options(said: Sequence[Line]) -> Sequence[Option]:
    """They outlast a message that got no reply."""
    return next((line.reply.options for line in reversed(said) if line.reply), ())


def _draft(bot: Bot, conversation: Conversation, *, named: bool) -> Json:
    # PostgreSQL returns an object's keys by length, which would shuffle them as the panel fills.
    place = {slot: number for number, slot in enumerate(SLOT_ORDER)}
    slots = sorted(conversation.slots_filled.items(), key=lambda item: place.get(item[0], -1))
    return {
        "business": bot.business.id if named else None,
        "intent": conversation.intent,
        "slots_filled": dict(slots),
        "step": bot.desk.step_of(conversation),
    }
