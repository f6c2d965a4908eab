"""Changing the calendar. A `revision` is the one that the page showed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from booking import BookingError, Bot, Taken
from booking.contrib.web.desk.cards import card, existing, full_card
from booking.contrib.web.responses import Json

Local = Annotated[datetime, Meta(tz=False)]
Id = Annotated[str, Meta(min_length=1, max_length=255)]
Name = Annotated[str, Meta(max_length=200, pattern=r"\S")]
Answer = Annotated[str, Meta(max_length=1000)] | bool | int | float
Overruled = Sequence[Literal["hours", "twice", "went_through"]]  # earlier refusals
FEWEST_DIGITS = 7  # of a phone number, as in the chat


class Refusal(Exception):
    """`code` is a key of the page's words, so that it has both languages."""

    def __init__(self, code: str, about: Json) -> None:
        self.code, self.about = code, about


async def book(
    bot: Bot,
    request_id: Id,
    start: Local,
    name: Name,
    service: str | None = None,
    staff: str | None = None,
    customer_id: Id | None = None,
    details: Mapping[str, Answer] = {},
    phone: str = "",  # whichever of the details that is
    whatsapp: bool = False,  # that number's chat is the customer
    notify: bool = True,
    despite: Overruled = (),
) -> Json:
    """A form has one request id, so sending it again with a correction makes no second booking."""
    _check_phones(bot, details)
    if whatsapp and not customer_id:
        if not _digits(phone) or any(map(str.isalpha, phone)):  # "(her mother)" is someone else
            raise BookingError("WhatsApp needs a number alone.", reason="only_a_number")
        customer_id = f"whatsapp:{phone}"
    desk = bot.desk
    how: Json = {"service": service, "staff": staff, "force": "hours" in despite, "notify": notify}
    same = await desk.same_person_on(start, name, phone=phone, customer_id=customer_id)
    earlier = await desk.requested(request_id)
    if earlier and "went_through" in despite:
        is_another_number = whatsapp and _digits(phone) != _digits(desk.phone_of(earlier) or "")
        if is_another_number or bool(customer_id) != bool(earlier.customer_id):
            raise BookingError("It was booked for another chat.", reason="another_chat")
        await desk.move(earlier.id, start, **how)
        corrected = {**dict.fromkeys(earlier.details), **details}
        return card(bot, await desk.edit(earlier.id, name=name, details=corrected))
    if same and not earlier and "twice" not in despite:
        raise Refusal("twice", card(bot, same[0]))
    how |= {"customer_id": customer_id, "details": details, "request_id": request_id}
    try:
        return card(bot, await desk.book(start, name, **how))
    except BookingError as error:
        if earlier and error.reason == "went_through":
            raise Refusal("booked_already", card(bot, earlier)) from None
        raise


async def move(
    bot: Bot,
    request_id: Id,
    id: int,
    revision: int,
    start: Local,
    service: str | None = None,
    staff: str | None = None,
    alone: bool = False,
    notify: bool = True,
    despite: Overruled = (),
) -> Json:
    how: Json = {"service": service, "staff": staff, "force": "hours" in despite, "notify": notify}
    moved = await bot.desk.move(
        id, start, alone=alone, revision=revision, request_id=request_id, **how
    )
    return card(bot, moved)


async def edit(
    bot: Bot,
    id: int,
    revision: int,
    name: Name | None = None,
    service: str | None = None,
    details: Mapping[str, Answer | None] = {},
    confirmed: bool | None = None,
    notify: bool = True,
    despite: Overruled = (),
) -> None:
    """It is given only what was changed, so that a colleague's edit of something else stands."""
    _check_phones(bot, details)
    old = await existing(bot, id)
    if service not in (None, old.service):
        how: Json = {"service": service, "force": "hours" in despite, "notify": notify}
        await bot.desk.move(id, old.starts_at, revision=revision, **how)
    await bot.desk.edit(id, name=name, details=details, confirmed=confirmed)


async def cancel(
    bot: Bot, id: int, revision: int, alone: bool = False, notify: bool = True
) -> None:
    try:
        await bot.desk.cancel(id, alone=alone, revision=revision, notify=notify)
    except BookingError:
        if (await existing(bot, id)).status != "cancelled":  # else this is a retry
            raise


async def block(
    bot: Bot,
    request_id: Id,
    start: Local,
    end: Local,
    staff: str | None = None,
    reason: Name | None = None,
    replacing: int | None = None,
    displacing: Sequence[int] = (),
) -> Json:
    """It displaces nobody but those whom the page has listed, and names in `displacing`."""
    desk = bot.desk
    how: Json = {"staff": staff, "reason": reason, "replacing": replacing, "request_id": request_id}
    try:
        await desk.block(start, end, **how)
    except Taken:
        affected = {
            part.id: part
            for each in await desk.in_the_way(start, end, staff=staff)
            if each.ends_at > bot.clock() and each.id != replacing
            for part in await desk.visit_of(each)
        }
        if any(a.status == "blocked" or a.id not in displacing for a in affected.values()):
            takers = await desk.stand_ins(start, end, staff=staff)
            cards = [full_card(bot, a) | {"goes_to": takers.get(a.id)} for a in affected.values()]
            return {"in_the_way": cards}
        await desk.block(start, end, displace=True, **how)
    return {"displaced": [full_card(bot, await existing(bot, each)) for each in displacing]}


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _check_phones(bot: Bot, details: Mapping[str, Answer | None]) -> None:
    """Words may stand beside a number, as in "07700 900123 (her mother)"."""
    kinds = {"phone": "phone"} | {each.slot: each.kind for each in bot.business.questions}
    numbers = [
        str(given) for slot, given in details.items() if given and kinds.get(slot) == "phone"
    ]
    if any(len(_digits(each)) < FEWEST_DIGITS for each in numbers):
        raise BookingError("That is not a whole phone number.", reason="phone")
