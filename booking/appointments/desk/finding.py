"""Finding a booking by its number, its name, its phone or its customer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from booking import Appointment, BookingError
from booking.appointments.desk.waiting_list import WaitingList
from booking.appointments.schedule.request import details_of
from booking.appointments.sql import finding as sql
from booking.desk.base import checked_limit
from booking.phones import international
from booking.text import checked_id, to_json, words

LONGEST_SEARCH = 100
_PAGE = 40  # so that the event loop runs in between
_DIGITS = r"\+?\(?[0-9][0-9 ()./-]{%d,}[0-9]"
_PART_OF_A_NUMBER, _NUMBER = re.compile(_DIGITS % 1), re.compile(_DIGITS % 5)
_LONGEST_CODE = 3  # of a country
_CHANCE_MATCHES = 20  # rows that are read for each that is wanted
_LATIN_GREEK_AND_CYRILLIC = (*range(0x41, 0x500), *range(0x1E00, 0x1F00))


@dataclass(frozen=True)
class Contact:
    name: str | None
    phone: str | None


class Finding(WaitingList):
    async def search(self, text: str, *, limit: int = 50) -> list[Appointment]:
        """Bookings by parts of a name or of a phone number: the upcoming, then the latest."""
        if len(text) > LONGEST_SEARCH:
            raise BookingError(f"A search may have up to {LONGEST_SEARCH} characters.")
        name, limit = words(_PART_OF_A_NUMBER.sub(" ", text)), checked_limit(limit)
        if number := _PART_OF_A_NUMBER.search(text):
            found = await self._by_number(number[0], limit)
            named = [a for a in found if all(w in "".join(words(a.name or "")) for w in name)]
            if found or not name:
                return named or found  # the word beside it may be "mobile"
        if not (patterns := [_pattern(word) for word in words(text)]):
            return []
        given = dict.fromkeys(sql.WORDS, "") | dict(zip(sql.WORDS, patterns, strict=False))
        return await self._calendar().select(sql.BY_NAME, **given, limit=limit)

    async def _by_number(self, typed: str, limit: int) -> list[Appointment]:
        """The database finds the digits after any country's code. Its rows are then sifted."""
        digits = _digits(typed).lstrip("0")
        may_have_code = typed.startswith(("+", "00")) or len(digits) > 7
        core = digits[_LONGEST_CODE:] if may_have_code else digits
        most = min(limit * _CHANCE_MATCHES, 2**31 - 1)
        rows = await self._calendar().select(sql.BY_DIGITS, digits=core, limit=most)
        return [
            each
            for each in rows
            if any(self._is_part_of(number, typed) for number in _numbers_of(each))
        ][:limit]

    def _is_part_of(self, number: str, typed: str) -> bool:
        """Of the number as it was written, as it is dialled from abroad, or as it is at home."""
        digits, abroad = _digits(typed), _digits(international(number, self._business.zone) or "")
        if digits in _digits(number) or digits in f"00{abroad}":
            return True
        at_home = [f"0{abroad[code:]}" for code in range(1, _LONGEST_CODE + 1)]
        is_same = abroad == _digits(international(typed, self._business.zone) or "")
        return bool(abroad) and (is_same or any(each.startswith(digits) for each in at_home))

    async def same_person_on(
        self, start: datetime, name: str, *, phone: str = "", customer_id: str | None = None
    ) -> list[Appointment]:
        """Bookings that day under this name, and any at this time under this phone or customer."""
        start, zone = self._instant(start), self._business.zone
        number = international(phone, zone)

        def is_theirs(other: Appointment) -> bool:
            if sorted(words(other.name or "")) == sorted(words(name)):
                return True
            if not other.starts_at <= start < other.ends_at:
                return False
            has_number = number and number == international(self.phone_of(other) or "", zone)
            return bool(has_number or (customer_id and customer_id == other.customer_id))

        day = self._days(start.astimezone(zone).date(), None)
        booked = await self._calendar().between(*day)
        return [each for each in booked if each.status == "booked" and is_theirs(each)]

    def phone_of(self, appointment: Appointment) -> str | None:
        """The number on which to ring them."""
        return self._phone_in(details_of(appointment), appointment.customer_id)

    async def contacts(self, customer_ids: Iterable[str]) -> dict[str, Contact]:
        """Who each customer is, by their last booking or else by what they have told the bot."""
        customers, found = set(customer_ids), {}
        last = await self.last_bookings(customers)
        for who in customers:
            known: dict[str, object] = {}
            if who in last:
                known = {**details_of(last[who]), "name": last[who].name}
            elif said := await self.conversation(who):
                known = said.store | (said.slots_filled if said.intent == "book" else {})
            for entry in [] if known.get("name") else await self.waiting(who):
                known |= entry.wish.details | {"name": entry.wish.name or known.get("name")}
            name, phone = known.get("name"), self._phone_in(known, who)
            found[who] = Contact(name if isinstance(name, str) else None, phone)
        return found

    def _phone_in(self, answers: Mapping[str, object], customer_id: str | None) -> str | None:
        slots = [each.slot for each in self._business.questions if each.kind == "phone"]
        given = [answers.get(slot) for slot in (*slots, "phone")]
        if (address := _address(customer_id)).startswith("+"):  # other ids are digits too
            given.append(address)
        numbers = (_NUMBER.search(each) for each in given if isinstance(each, str))
        return next((number[0] for number in numbers if number), None)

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


def _address(customer_id: str | None) -> str:
    return (customer_id or "").rpartition(":")[2]


def _numbers_of(appointment: Appointment) -> list[str]:
    """Digits also turn up by chance in a random id, so an id counts only if it is a number."""
    address = _address(appointment.customer_id)
    texts = [appointment.name, *details_of(appointment).values()]
    found = _PART_OF_A_NUMBER.findall(", ".join(map(str, texts)))
    return [*found, address] if _PART_OF_A_NUMBER.fullmatch(address) else found


def _pattern(word: str) -> str:
    """Neither database can be relied on to fold case and accents."""
    return "".join(f"[{_spellings().get(letter, letter)}]" for letter in word)


@cache
def _spellings() -> dict[str, str]:
    spellings: dict[str, str] = defaultdict(str)
    for character in map(chr, _LATIN_GREEK_AND_CYRILLIC):
        spellings["".join(words(character))] += character
    return spellings
