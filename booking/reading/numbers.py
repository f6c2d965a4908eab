"""The one number in a message, or its phone numbers and addresses, for a step that asks."""

import re

from booking.locales import Language
from booking.reading.message import Message
from booking.reading.tokens import tokenize

_NUMBER = re.compile(r"(?<![\w.,])-?\d[\d.,]{0,30}(?<![.,])")
_DECIMAL_POINT = ("MX", "US", "GT", "DO", "HN", "NI", "PA", "PE", "PR", "SV")
_MOST_WORDS = 6  # in a longer sentence, "one" is seldom the answer


def read_contacts(text: str) -> dict[str, list[str]]:
    """What can only be a "phone" number or an "email" address, whatever was asked."""
    codes = [text[each.start : each.end] for each in tokenize(text) if each.kind == "code"]
    return {
        "phone": [each for each in codes if not any(map(str.isalpha, each))],
        "email": [each for each in codes if "@" in each and "/" not in each],
    }


def read_number(text: str, language: Language) -> float | None:
    message = Message(text, language)
    last_part = max((i for i in range(message.size) if message.has(i, "comma")), default=0)
    if message.holds(range(last_part, message.size), "denial"):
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


def counts_in(text: str, question: str, language: Language) -> str:
    """The "2" of "2 road bikes on the 8th", where the question is "How many bikes?"."""
    asked, message = Message(question, language), Message(text, language)
    ends = [asked.end_of(i, "how_many") for i in range(asked.size)]
    things = {asked.tokens[end].text.removesuffix("s") for end in ends if end}
    counts = []
    for i in range(message.size):
        end = message.end_of(i, "number", "digits")
        if not end or message.has(i, "ordinal") or message.follows(i, "denial|at|label"):
            continue
        may_describe = not message.has(end, "pause", "conjunction", "with", "meridiem", "unit")
        following = message.tokens[end : end + 2 if may_describe else end + 1]
        if any(token.text.removesuffix("s") in things for token in following):
            counts.append(message.typed(i, end))
    return " ".join(counts)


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
