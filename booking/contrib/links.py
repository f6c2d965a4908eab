"""A private link stands for one visit, for as long as any part of it is still to come."""

import hmac
import re
import secrets
from dataclasses import dataclass
from datetime import timedelta

import msgspec

from booking import Appointment, Bot, Desk
from booking.contrib.bots import AnyBot, with_our_calendar

_TOKEN = re.compile(r"([0-9]{1,18})-([0-9a-f]{32})")
_KEPT_FOR = timedelta(days=3 * 366)  # only bounds the note: the visit may yet be moved


class _Note(msgspec.Struct):
    secret: str
    business: str
    customer_id: str
    visit: str | None


@dataclass(frozen=True)
class Visit:
    number: int  # the appointment that the link was made for
    bot: Bot
    customer_id: str
    parts: list[Appointment]


async def token_for(desk: Desk, booked: Appointment) -> str:
    """The same each time. It is kept among the notes of `desk`, which `forget` erases."""
    key, customer_id = f"link:{booked.id}", booked.customer_id or ""
    if not (kept := await desk.recall(key)):
        note = _Note(secrets.token_hex(16), booked.business, customer_id, booked.visit)
        until = booked.ends_at + _KEPT_FOR
        value = msgspec.json.encode(note).decode()
        kept = await desk.remember(key, value, customer_id=customer_id, until=until)
    return f"{booked.id}-{msgspec.json.decode(kept, type=_Note).secret}"


def address(page_url: str, token: str) -> str:
    """Browsers send no fragment, so the token stays out of logs."""
    return f"{page_url.rstrip('/')}/visit#{token}"


async def visit_of(served: AnyBot, token: str) -> Visit | None:
    """None alike for a wrong token and for one that has expired."""
    if not (given := _TOKEN.fullmatch(token)):
        return None
    number, bots = int(given[1]), with_our_calendar(served)
    if not (kept := await served.desk.recall(f"link:{number}")):
        return None
    note = msgspec.json.decode(kept, type=_Note)
    if not hmac.compare_digest(given[2], note.secret) or note.business not in bots:
        return None
    bot = bots[note.business]
    upcoming = await bot.desk.appointments_of(note.customer_id)
    # The appointment may have joined or left a visit since, or be the part that has gone.
    visit = next((each.visit for each in upcoming if each.id == number), note.visit)
    parts = [each for each in upcoming if each.id == number or (visit and each.visit == visit)]
    return Visit(number, bot, note.customer_id, parts) if parts else None
