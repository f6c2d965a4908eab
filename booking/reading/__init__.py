"""Text to clauses and their values. Pure, and the only code that looks at words.

A message is cut into tokens, and the lexicon gives them roles (`message`). Names are set aside
(`glossary`, `names`), rules find mentions of days and times in the rest (`scan`), and those refine
each other (`context`, `rejection`). It is then split (`splitting`), and each clause is tagged with
what it holds (`clauses`).
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from booking.errors import BookingError
from booking.locales import Language, load_language
from booking.reading.answers import agreement
from booking.reading.clauses import Reader
from booking.reading.fallback import borrow_date_words
from booking.reading.glossary import Glossary
from booking.reading.message import Message
from booking.reading.numbers import number_in
from booking.reading.result import Reading, Utterance
from booking.reading.tokens import tokenize
from booking.reading.values import together

__all__ = ["read", "read_choice", "read_clauses", "read_contacts", "read_number"]


def read_clauses(
    text: str,
    language: Language,
    now: datetime,
    asked: str | None = None,
    glossary: Glossary | None = None,
) -> Utterance:
    message = Message(text, language, now, asked)
    if "month" not in language.words or "weekday" not in language.words:
        borrow_date_words(message, language.code)
    return Reader(message, glossary).utterance()


def read_choice(
    text: str, language: Language, now: datetime, spellings: Mapping[str, Sequence[str]]
) -> list[str]:
    """Those of the choices that the text asks for. They are read just as services are."""
    glossary = Glossary(language)
    for value, names in spellings.items():
        glossary.add_service(value, names)
    said = read_clauses(text, language, now, "service", glossary)
    return list(dict.fromkeys(name for each in said.clauses for name in each.services.wanted))


def read_contacts(text: str) -> dict[str, list[str]]:
    """What can only be a "phone" number or an "email" address, whatever was asked."""
    codes = [text[each.start : each.end] for each in tokenize(text) if each.kind == "code"]
    return {
        "phone": [each for each in codes if not any(map(str.isalpha, each))],
        "email": [each for each in codes if "@" in each and "/" not in each],
    }


def read_number(text: str, language: Language, now: datetime) -> float | None:
    return number_in(Message(text, language, now, None), language)


def read(text: str, *, locale: str | Language, now: datetime, asked: str | None = None) -> Reading:
    """What `text` says. `now` is in the business's zone; `asked` names the slot just asked for."""
    if now.utcoffset() is None:
        raise BookingError("`now` must be an aware datetime, in the business's time zone")
    language = load_language(locale) if isinstance(locale, str) else locale
    said = read_clauses(text, language, now, asked)
    when = together([clause.when for clause in said.clauses])
    return Reading(tuple(dict.fromkeys(day.on for day in when.days)), when.times, _confirm(said))


def _confirm(said: Utterance) -> bool | None:
    if not agreement(said.clauses):
        return False if said.refuses else None
    # "Yes, Friday is right" approves the day that was said; "yes, Friday" may ask for another.
    stated = [clause for clause in said.clauses if clause.has_values]
    is_approved = said.has("plain_yes") and all(
        clause.stance == "yes" and not clause.has("plain_yes") for clause in stated
    )
    return True if not stated or is_approved else None
