"""The inbox: what is still to do, conversations, the waiting list, taught answers and bars."""

from dataclasses import asdict
from typing import Annotated

from msgspec import Meta

from booking import Bot
from booking.contrib.bots import AnyBot
from booking.contrib.web.desk.cards import card, full_card, local
from booking.contrib.web.lines import as_typed
from booking.contrib.web.page import words_for
from booking.contrib.web.responses import Json

MAX_EXCHANGES = 100
MAX_LISTED = 100
RequestId = Annotated[str, Meta(max_length=64)]


async def lists(bot: Bot) -> dict[str, list[Json]]:
    desk = bot.desk
    found: dict[str, list[Json]] = {
        "tasks": await _tasks(bot),
        "people": [
            {"customer": each.customer_id, "at": local(bot, each.updated_at)}
            for each in await desk.hand_offs(limit=MAX_LISTED)
            if not each.has_lapsed
        ],
        "waiting": [
            {
                "id": each.id,
                "customer": each.customer_id,
                "wish": each.wish,
                "is_told": bool(each.told_at),
            }
            for each in (await desk.waiting())[:MAX_LISTED]
        ],
        "misses": [
            asdict(each) | {"id": each.id, "customer": each.customer_id, "at": local(bot, each.at)}
            for each in await desk.still_not_understood()
        ],
        "barred": [{"customer": each} for each in (await desk.barred())[:MAX_LISTED]],
    }
    of_customers = [item for items in found.values() for item in items if item["customer"]]
    known = await _customers(bot, [item["customer"] for item in of_customers])
    for item in of_customers:
        item["customer"] = known[item["customer"]]
    return found | {"answers": [asdict(each) for each in await desk.taught()]}


async def conversation(bot: Bot, customer: str) -> Json:
    held, lines = await bot.desk.conversation(customer), await _lines(bot, customer, MAX_EXCHANGES)
    await _add_unsent(bot, customer, lines)
    return {
        "customer": (await _customers(bot, [customer]))[customer],
        "is_with_a_person": bool(held and held.handed_off_until),
        "is_barred": await bot.desk.is_barred(customer),
        "lines": lines,
        "appointments": [card(bot, each) for each in await bot.desk.appointments_of(customer)],
    }


async def same_network(bot: Bot, customer: str) -> list[Json]:
    """What is upcoming for the other visitors who have booked from where this one did."""
    others = await bot.desk.sharing_a_note(customer, "origin:")
    booked = [each for who in others for each in await bot.desk.appointments_of(who)]
    return [full_card(bot, each) for each in sorted(booked, key=lambda each: each.starts_at)]


async def reply(bot: Bot, customer_id: str, text: str, request_id: RequestId) -> None:
    """A customer who was waiting stays with a person, even if their hand-off had lapsed."""
    is_waiting = any(each.customer_id == customer_id for each in await bot.desk.hand_offs())
    await bot.desk.send(customer_id, text, request_id=request_id)
    if is_waiting:
        await bot.desk.take_over(customer_id)


async def erase(whole: AnyBot, bot: Bot, customer_id: str = "", appointment_id: int = 0) -> None:
    """Someone who has no chat is known only by their appointment."""
    if not customer_id:
        await bot.desk.forget_booking(appointment_id)
    elif isinstance(whole, Bot):
        await bot.desk.forget(customer_id)
    else:  # a switchboard has its own copy of the conversation
        await whole.forget(customer_id, business=bot.id)


async def _customers(bot: Bot, ids: list[str]) -> dict[str, Json]:
    contacts = await bot.desk.contacts(ids)
    return {who: {"id": who, **asdict(contact)} for who, contact in contacts.items()}


async def _tasks(bot: Bot) -> list[Json]:
    """Whoever waits for a person is shown with what they last wrote."""
    items = []
    for task in map(asdict, (await bot.desk.tasks())[:MAX_LISTED]):
        booking = await bot.desk.appointment(task["appointment_id"] or 0)
        item = task | {"customer": task["customer_id"], "at": local(bot, task["at"])}
        if task["id"].startswith("person-"):
            lines = await _lines(bot, task["customer_id"], 5)
            item["text"] = next((a["text"] for a in lines[::-1] if a["from"] == "customer"), "")
        items.append(item | {"booking": booking and full_card(bot, booking)})
    return items


async def _lines(bot: Bot, customer_id: str, limit: int) -> list[Json]:
    said, lines = await bot.desk.transcript(customer_id, limit), []
    for each, text in zip(said, as_typed(said, words_for(bot)), strict=True):
        at = local(bot, each.at)
        if each.text:
            lines.append({"from": "customer", "text": text, "at": at})
        if each.reply:
            sender = "bot" if each.text or each.reply.options else "person"
            lines.append({"from": sender, "text": each.reply.text, "at": at})
    return lines


async def _add_unsent(bot: Bot, customer_id: str, lines: list[Json]) -> None:
    """A reply is in the transcript before it is sent, so it is marked there and not added."""
    for each in await bot.desk.outbox(customer_id, limit=MAX_EXCHANGES):
        text, at = each.reply.text, local(bot, each.created_at)
        mark = {"from": "failed" if each.failed_at else "queued", "reason": each.reason}
        ours = (line for line in lines if line["from"] in ("bot", "person") and line["at"] >= at)
        shown = next((line for line in ours if text in line["text"]), None)
        if shown and (each.kind == "reply" or each.reason):
            shown.update(mark)
        else:
            lines.append({"text": text, "at": at, **mark})
