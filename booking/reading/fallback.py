"""dateparser, for languages whose data file names no months or no weekdays.

Given a whole message, it reads "at 3" as March and "ok" as a date, and can take seconds. So it is
asked about one word at a time, in one language, and the grammar does the rest.
"""

from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate
from typing import Any

from booking.reading.message import Message

_MOST_WORDS = 12
_BASE = datetime(2001, 1, 10)
# In the Germanic languages one word is both "tomorrow" and "morning". After these, it is morning.
_BEFORE_MORNING = {"guten", "schönen", "am", "jeden", "frühen", "goede", "goeie", "elke", "god"}


def borrow_date_words(message: Message, code: str) -> None:
    """Give roles to the unknown words that dateparser knows as months or days."""
    ends = [max((end for end, _ in roles.values()), default=0) for roles in message.starting]
    words = [i for i, t in enumerate(message.tokens) if t.kind == "word" and 3 <= len(t.text) <= 20]
    reach = list(accumulate(ends, max))  # of the phrases that have begun by each token
    unknown = [i for i in words if reach[i] <= i]
    for i in unknown[:_MOST_WORDS]:
        word = message.typed(i, i + 1).lower()
        numbered = message.holds(range(max(i - 2, 0), min(i + 2, message.size)), "digits")
        if numbered and (month := _month(code, word)):
            message.add("month", i, i + 1, month)
            _mark_joints(message, i)
        elif len(word) > 3 and (day := _day(code, word)):  # Shorter ones are also common words.
            if day == ("relative_day", 1) and _means_morning(message, i):
                continue
            message.add(day[0], i, i + 1, day[1])


def _means_morning(message: Message, i: int) -> bool:
    """As in "Guten Morgen", "heute Morgen" and "Montag Morgen"."""
    is_cued = i > 0 and message.typed(i - 1, i).lower() in _BEFORE_MORNING
    return is_cued or message.has(i - 1, "relative_day", "weekday")


def _mark_joints(message: Message, month: int) -> None:
    """The short words of "5 de janeiro de 2027"."""
    for joint, number in ((month - 1, month - 2), (month + 1, month + 2)):
        if 0 <= number < message.size and message.has(number, "digits"):
            token = message.tokens[joint]
            if token.kind == "word" and len(token.text) <= 3 and not message.starting[joint]:
                message.add("of", joint, joint + 1)


@lru_cache(maxsize=4096)
def _month(code: str, word: str) -> int | None:
    found = _parse(code, f"15 {word} 2003", _BASE, strict=True)
    return found.month if found and (found.day, found.year) == (15, 2003) else None


@lru_cache(maxsize=4096)
def _day(code: str, word: str) -> tuple[str, int] | None:
    """Asked on two days running, a relative day moves and a weekday stays a weekday."""
    first = _parse(code, word, _BASE)
    second = first and _parse(code, word, _BASE + timedelta(days=1))
    if not first or not second or abs((first - _BASE).days) > 7:
        return None
    if second - first == timedelta(days=1):
        return "relative_day", (first - _BASE).days
    return ("weekday", first.isoweekday()) if first.weekday() == second.weekday() else None


def _parse(code: str, text: str, base: datetime, *, strict: bool = False) -> datetime | None:
    from dateparser.date import DateDataParser  # Importing it takes 170 ms.

    # Without a zone it asks for the machine's, and fails on one such as TZ=UTC0.
    settings: Any = {"RELATIVE_BASE": base, "STRICT_PARSING": strict, "TIMEZONE": "UTC"}
    try:
        found = DateDataParser(languages=[code], settings=settings).get_date_data(text)
    except (ValueError, OverflowError):  # Also raised for a language that it lacks.
        return None
    day: datetime | None = found.date_obj
    return day.replace(tzinfo=None) if day and found.period == "day" else None
