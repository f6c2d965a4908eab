"""The one number in a message, for a step that asks for one."""

import re

from booking.locales import Language
from booking.reading.message import Message

_NUMBER = re.compile(r"(?<![\w.,])-?\d[\d.,]{0,30}(?<![.,])")
_DECIMAL_POINT = ("MX", "US", "GT", "DO", "HN", "NI", "PA", "PE", "PR", "SV")
_MOST_WORDS = 6  # in a longer sentence, "one" is seldom the answer


def number_in(message: Message, language: Language) -> float | None:
    last_part = max((i for i in range(message.size) if message.has(i, "comma")), default=0)
    if any(message.has(i, "denial") for i in range(last_part, message.size)):
        return None  # "not 2"
    match _NUMBER.findall(message.text):
        case []:
            return _spelled(message)
        case [digits]:
            has_comma = language.code != "en" and language.region not in _DECIMAL_POINT
            group = "." if has_comma else ","
            digits = re.sub(rf"[{group}](?=\d{{3}}(?!\d))", "", digits).replace(",", ".")
            return float(digits) if digits.count(".") <= 1 else None
    return None


def _spelled(message: Message) -> float | None:
    if message.size > _MOST_WORDS or "larger_number" in message.roles:
        return None
    found, i = [], 0
    while i < message.size:
        end, number = message.starting[i].get("number", (i + 1, None))
        is_a_word = number == 0 and message.has(i, "ambiguous")  # "oh"
        found += [] if number is None or is_a_word else [number]
        i = end
    return float(found[0]) if len(found) == 1 else None
