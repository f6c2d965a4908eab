"""Text to dates, times, yes or no, and names. Pure.

A message is cut into tokens, and the language's data gives them roles (`message`). The name is set
aside (`names`), rules find mentions in the rest (`scan`), and those refine each other (`context`,
`rejection`) and become values (`values`). Last, the message is weighed as a whole (`answers`).
"""

from datetime import datetime

from booking.errors import BookingError
from booking.locales import Language, load_language
from booking.reading.answers import answer_of
from booking.reading.context import resolve
from booking.reading.fallback import borrow_date_words
from booking.reading.message import Message
from booking.reading.names import find_name
from booking.reading.questions import is_question
from booking.reading.rejection import mark_rejected
from booking.reading.result import Reading
from booking.reading.scan import scan
from booking.reading.shifts import shift_of
from booking.reading.values import values_of

__all__ = ["Reading", "read"]


def read(text: str, *, locale: str | Language, now: datetime, asked: str | None = None) -> Reading:
    """What `text` says. `now` is in the business's zone; `asked` names the slot just asked for."""
    if now.utcoffset() is None:
        raise BookingError("`now` must be an aware datetime, in the business's time zone")
    language = load_language(locale) if isinstance(locale, str) else locale
    message = Message(text, language, now, asked)
    if "month" not in language.words or "weekday" not in language.words:
        borrow_date_words(message, language.code)
    name = find_name(message)
    mentions = resolve(message, scan(message, name))
    mark_rejected(message, mentions)
    answer = answer_of(message, mentions, name)
    return Reading(
        **values_of(message, mentions),
        shift=shift_of(message),
        confirm=answer.confirm,
        agrees=answer.agrees,
        name=message.typed(name.start, name.stop) if name else None,
        question=is_question(message, name),
        correction=answer.correction
        or (asked == "name" and any(mention.kind != "position" for mention in mentions)),
    )
