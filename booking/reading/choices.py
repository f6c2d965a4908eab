"""Rules for a choice that is described rather than stated: "the second one", "asap"."""

from booking.reading.mention import Mention, Rules
from booking.reading.message import Cursor

# Nobody counts further down a list, so "the ninth" is a date.
_LAST_COUNTED = 5
_LISTS = ("service", "staff", "appointment")


def wish(c: Cursor) -> Mention | None:
    value = c.take("wish")
    return Mention("wish", c.start, c.i, value=value)


def position(c: Cursor) -> Mention | None:
    for rule in (_named_position, _numbered_option, _ordinal_position):
        ahead = c.fork()
        if (index := rule(ahead)) is not None:
            return Mention("position", c.start, ahead.i, value=index)
    return None


def _named_position(c: Cursor) -> int | None:
    """As in "la segunda", which can be no date."""
    place: int | None = c.take("position")
    if place is None or not (c.take("option") or c.message.stands_free(c.start, c.i)):
        return None
    return place - 1 if place > 0 else place


def _numbered_option(c: Cursor) -> int | None:
    """As in "option 2", and "2" or "la 2" where the question was a list."""
    is_labelled = c.sees("label") and c.take("option")
    number: int | None = c.take_after("number", "label")
    is_all = c.message.asked in _LISTS and c.start <= 1 and c.message.is_all(c.start, c.i)
    is_meant = is_all or (is_labelled and not c.sees("meridiem", "oclock", "counted"))
    return number - 1 if number and number <= 10 and is_meant else None


def _ordinal_position(c: Cursor) -> int | None:
    """As in "the second one", "the last", "el primero"."""
    if not c.sees("ordinal", "last"):
        return None
    message, in_digits = c.message, c.sees("digits")
    place: int | None = c.take("ordinal")
    is_last = c.take_after("last", "to")
    index = -(place or 1) if is_last else (place or 1) - 1
    if c.take("option"):
        return index if index < 10 and not c.sees("meridiem", "oclock") else None
    could_be_date = in_digits or message.asked == "date" or index >= _LAST_COUNTED
    on = message.start_of(c.start, "on", ["article"])
    if index >= 0 and (could_be_date or (on is not None and not message.has(on, "article"))):
        return None
    return index if message.is_all(c.start, c.i) else None


def idiom(c: Cursor) -> Mention | None:
    """As in "good morning", "one moment": consumed so that no other rule reads them."""
    return Mention("idiom", c.start, c.i) if c.take("idiom") else None


def some_day(c: Cursor) -> Mention | None:
    """That a day is named, for a reader that cannot tell which."""
    end = c.message.end_of(c.start, "weekday", "relative_day", "relative_week", "month")
    return None if c.sees("ambiguous") else Mention("period", c.start, end)


_PLACES = {"position", "option", "ordinal", "last", "number"}
RULES: Rules = {idiom: {"idiom"}, wish: {"wish"}, position: _PLACES}
DAYS: Rules = {some_day: {"weekday", "relative_day", "relative_week", "month"}}
