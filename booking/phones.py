"""Phone numbers as people type them, and as WhatsApp knows them."""

import re
from functools import cache
from importlib.resources import files
from typing import Protocol
from zoneinfo import ZoneInfo

from booking.errors import BookingError

WHATSAPP = "whatsapp:"
_TYPED = re.compile(r"[\W\d]+")  # digits and any punctuation
_FORMER_MEXICAN = re.compile(r"^\+?52\D*1(?=(\D*\d){10}$)")
# WhatsApp has the mobiles of Argentina and Brazil with or without a 9 in this place.
_OPTIONAL_NINE = re.compile(r"(\+54)(9?)(\d{10})|(\+55\d\d)(9?)([6-9]\d{7})")


class _Records(Protocol):
    async def conversation(self, customer_id: str) -> object: ...


def international(typed: str, zone: ZoneInfo | None) -> str | None:
    """As in +447700900123, or None if it is no number. A national one is of the zone's country."""
    import phonenumbers

    typed = _FORMER_MEXICAN.sub("+52", typed.strip())
    for spelling in typed, f"+{typed}":  # a country's code is often typed without its plus
        try:
            number = phonenumbers.parse(spelling, countries().get(zone.key) if zone else None)
        except phonenumbers.NumberParseException:
            continue
        fit = phonenumbers.is_possible_number_with_reason(number)
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE:
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def spellings(number: str) -> list[str]:
    """An international number, and then any other form of the same mobile."""
    number = _FORMER_MEXICAN.sub("+52", number)
    if not (found := _OPTIONAL_NINE.fullmatch(number)):
        return [number]
    before, nine, after = (part for part in found.groups() if part is not None)
    return [number, before + ("" if nine else "9") + after]


async def chat_id(desk: _Records, customer_id: str, zone: ZoneInfo | None) -> str:
    """The id under which a typed WhatsApp number chats. Any other id is returned as it is."""
    channel, _, typed = customer_id.partition(":")
    if f"{channel.strip().lower()}:" != WHATSAPP or not _TYPED.fullmatch(typed):
        return customer_id
    number = typed if re.fullmatch(r"\+[0-9]+", typed) else None
    if not (number := international(typed, zone) or number):
        problem = f"{typed!r} is not a whole phone number. Write it as +447700900123."
        raise BookingError(problem, reason="phone")
    first, *others = (WHATSAPP + each for each in spellings(number))
    if others and not await desk.conversation(first) and await desk.conversation(others[0]):
        return others[0]
    return first


@cache
def countries() -> dict[str, str]:
    """The code of each time zone's country."""
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {row[2]: row[0] for row in rows}
