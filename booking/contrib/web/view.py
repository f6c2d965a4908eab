"""All that the page shows of one visitor. It is read afresh each time, so the server keeps none."""

from typing import Any

from booking import SLOT_ORDER, Appointment, Bot, Business, Conversation
from booking.contrib.web.bots import AnyBot, by_business

MAX_EXCHANGES = 100
Json = dict[str, Any]


async def of(bot: AnyBot, customer_id: str, *, inspect: bool) -> Json:
    held = [
        (each, conversation)
        for each in by_business(bot).values()
        if (conversation := await each.desk.conversation(customer_id))
    ]
    drafts = [_draft(each, draft, named=each is not bot) for each, draft in held if draft.intent]
    return {
        "exchanges": await _exchanges(bot, customer_id),
        "appointments": [_card(*each) for each in await upcoming(bot, customer_id)],
        "handed_off": any(conversation.handed_off_until for _, conversation in held),
        "drafts": drafts if inspect else None,
    }


async def upcoming(bot: AnyBot, customer_id: str) -> list[tuple[Business, Appointment]]:
    found = [
        (each.business, appointment)
        for each in by_business(bot).values()
        for appointment in await each.desk.appointments_of(customer_id)
    ]
    return sorted(found, key=lambda pair: pair[1].starts_at)


async def _exchanges(bot: AnyBot, customer_id: str) -> list[Json]:
    """A tapped button is stored as its value, and shown as its label."""
    labels: dict[str, str] = {}
    shown = []
    for each in await bot.desk.transcript(customer_id, MAX_EXCHANGES + 1):  # one more for labels
        shown.append(
            {"id": each.message_id, "text": labels.get(each.text, each.text), "reply": each.reply}
        )
        if each.reply:
            labels |= {option.value: option.label for option in each.reply.options}
    return shown[-MAX_EXCHANGES:]


def _card(business: Business, appointment: Appointment) -> Json:
    return {
        "id": appointment.id,
        "starts_at": appointment.starts_at,
        "zone": business.zone.key,
        "about": [part for part in (business.name, appointment.service, appointment.staff) if part],
    }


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
