"""All that the page shows of one visitor. It is read afresh each time, so the server keeps none."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from booking import SLOT_ORDER, Appointment, Bot, Conversation, Option
from booking.contrib import links
from booking.contrib.bots import AnyBot, by_business, with_our_calendar
from booking.contrib.links import Visit
from booking.contrib.web import lines, page
from booking.contrib.web.responses import Json
from booking.toolkit import Exchange

MAX_EXCHANGES = 100


async def of(bot: AnyBot, customer_id: str, *, inspect: bool) -> Json:
    held = [
        (each, conversation)
        for each in by_business(bot).values()
        if (conversation := await each.desk.conversation(customer_id))
    ]
    drafts = [_draft(each, draft, named=each is not bot) for each, draft in held if draft.intent]
    handed_off = [each for each, conversation in held if conversation.handed_off_until]
    barred = [each for each, _ in held if await each.desk.is_barred(customer_id)]
    said = await lines.latest(bot, customer_id, MAX_EXCHANGES + 1)  # one more for labels
    words = page.words_for(bot)
    may_start = not (drafts or handed_off or barred)
    starters = [Option(each, each) for each in words["starters"]] if may_start else []
    options = [*(_last_options(said) or starters)]
    if handed_off and not any(each.value.endswith(lines.BACK_TO_BOT) for each in options):
        options.append(Option(words["back_to_bot"], _button(bot, handed_off[0], lines.BACK_TO_BOT)))
    dead_ends = tuple(_button(bot, each, "") for each in barred)
    cards = []
    for visit in await upcoming(bot, customer_id):
        each, shown = visit.bot, card(bot, visit)
        shown["link"] = await links.token_for(bot.desk, visit.parts[0])
        shown["buttons"] = {flow: _button(bot, each, to) for flow, to in shown["buttons"].items()}
        if each in handed_off and await each.desk.is_with_a_person(customer_id):
            shown |= {"buttons": {}, "note": words["person_has_it"]}
        elif each in barred:
            shown["buttons"] = {}
        cards.append(shown)
    return {
        "exchanges": _exchanges(said, words)[-MAX_EXCHANGES:],
        "options": [each for each in options if not each.value.startswith(dead_ends)],
        "appointments": cards,
        "handed_off": bool(handed_off),
        "now": bot.clock(),
        "drafts": drafts if inspect else None,
    }


async def upcoming(bot: AnyBot, customer_id: str) -> list[Visit]:
    visits: dict[object, Visit] = {}
    for each in with_our_calendar(bot).values():
        for part in await each.desk.appointments_of(customer_id):
            new = Visit(part.id, each, customer_id, [])
            visits.setdefault(part.visit or part.id, new).parts.append(part)
    return sorted(visits.values(), key=lambda visit: visit.parts[0].starts_at)


def card(served: AnyBot, visit: Visit) -> Json:
    """The buttons of its first part stand for the whole visit."""
    bot, parts, first = visit.bot, visit.parts, visit.parts[0]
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
        "zone": str(bot.zone),
        "about": list(filter(None, [*about, len(by_business(served)) > 1 and bot.name])),
        "buttons": {flow: f"{flow}:start:id{first.id}" for flow in ("reschedule", "cancel")},
    }


def _free_from(part: Appointment) -> datetime:
    return part.ends_at + timedelta(minutes=part.buffer_minutes)


def _button(served: AnyBot, bot: Bot, value: str) -> str:
    return value if isinstance(served, Bot) else served.button(bot.id, value)


def _exchanges(said: Sequence[Exchange], words: Json) -> list[Json]:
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


def _last_options(said: Sequence[Exchange]) -> Sequence[Option]:
    """They outlast a message that got no reply."""
    return next((line.reply.options for line in reversed(said) if line.reply), ())


def _draft(bot: Bot, conversation: Conversation, *, named: bool) -> Json:
    # PostgreSQL returns an object's keys by length, which would shuffle them as the panel fills.
    place = {slot: number for number, slot in enumerate(SLOT_ORDER)}
    slots = sorted(conversation.slots_filled.items(), key=lambda item: place.get(item[0], -1))
    return {
        "business": bot.id if named else None,
        "intent": conversation.intent,
        "slots_filled": dict(slots),
        "step": bot.desk.step_of(conversation),
    }
