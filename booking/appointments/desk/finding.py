"""Finding a booking by its number, its name, its phone or its customer."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from booking.appointments.desk.base import DeskBase
from booking.appointments.sql import appointments
from booking.appointments.sql import finding as sql
from booking.db.models import Appointment
from booking.desk.base import checked_limit
from booking.errors import BookingError
from booking.text import checked_id, to_json, words

LONGEST_SEARCH = 100
_FEWEST_DIGITS = 3
_PAGE = 40  # so that the event loop runs in between
_PHONE = re.compile(r"\+?[0-9 ().-]+")
_LATIN_GREEK_AND_CYRILLIC = (*range(0x41, 0x500), *range(0x1E00, 0x1F00))


class Finding(DeskBase):
    async def appointment(self, appointment_id: int) -> Appointment | None:
        """A booking or a block, even a cancelled one."""
        if not 0 < appointment_id < 2**63:
            return None
        found = await self._calendar().select(appointments.ONE, id=appointment_id)
        return found[0] if found else None

    async def search(self, text: str, *, limit: int = 50) -> list[Appointment]:
        """Bookings by parts of a name or of a phone number: the upcoming, then the latest."""
        if len(text) > LONGEST_SEARCH:
            raise BookingError(f"A search may have up to {LONGEST_SEARCH} characters.")
        calendar = self._calendar()
        bounds = {"limit": checked_limit(limit), "now": calendar.now}
        if _PHONE.fullmatch(text.strip()):
            digits = _digits(text).lstrip("0")  # which stand in for a country's code
            if len(digits) < _FEWEST_DIGITS:
                return []
            found = await calendar.select(sql.BY_DIGITS, digits=digits, **bounds)
            return [each for each in found if _has_number(each, digits)]
        if not (patterns := [_pattern(word) for word in words(text)]):
            return []
        given = dict.fromkeys(sql.WORDS, "") | dict(zip(sql.WORDS, patterns, strict=False))
        return await calendar.select(sql.BY_NAME, **given, **bounds)

    async def last_bookings(self, customer_ids: Iterable[str]) -> dict[str, Appointment]:
        """The one that each of them made last, which says who they are."""
        customers = [checked_id(each, "customer_id") for each in set(customer_ids)]
        calendar, found = self._calendar(), []
        for first in range(0, len(customers), _PAGE):
            page = to_json(customers[first : first + _PAGE])
            found += await calendar.select(sql.LAST_OF_EACH, customers=page)
        return {str(each.customer_id): each for each in found}


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def _has_number(appointment: Appointment, digits: str) -> bool:
    """Digits also turn up by chance in a random id."""
    details = appointment.details if isinstance(appointment.details, dict) else {}
    address = (appointment.customer_id or "").rpartition(":")[2]
    values = map(str, [address, *details.values()])
    return any(digits in _digits(value) for value in values if _PHONE.fullmatch(value))


def _pattern(word: str) -> str:
    """Neither database can be relied on to fold case and accents."""
    return "".join(f"[{_spellings().get(letter, letter)}]" for letter in word)


@cache
def _spellings() -> dict[str, str]:
    spellings: dict[str, str] = defaultdict(str)
    for character in map(chr, _LATIN_GREEK_AND_CYRILLIC):
        spellings["".join(words(character))] += character
    return spellings
