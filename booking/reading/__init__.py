"""Text to clauses and their values. Pure, and the only code that looks at words.

A message is cut into tokens, and the lexicon gives them roles (`message`). It is split into
clauses, each tagged with what it holds (`plain`). The full reader (`clauses`) also finds names,
people, places, days and times. A bot may need none of those, so it is loaded on first use.
"""

from datetime import datetime

from booking.errors import BookingError
from booking.locales import Language, load_language
from booking.reading.answers import confirmation
from booking.reading.numbers import read_contacts, read_number
from booking.reading.plain import read_choice
from booking.reading.result import Reading, together

__all__ = ["read", "read_choice", "read_contacts", "read_number"]


def read(text: str, *, locale: str | Language, now: datetime, asked: str | None = None) -> Reading:
    """What `text` says. `now` is in the business's zone; `asked` names the slot just asked for."""
    from booking.reading.clauses import read_clauses

    if now.utcoffset() is None:
        raise BookingError("`now` must be an aware datetime, in the business's time zone")
    language = load_language(locale) if isinstance(locale, str) else locale
    said = read_clauses(text, language, now, asked)
    when = together([clause.when for clause in said.clauses])
    days = tuple(dict.fromkeys(day.on for day in when.days))
    return Reading(days, when.times, confirmation(said))
