"""A move from whatever was agreed before: "an hour later", "the week after", "delay it a day"."""

from datetime import timedelta

from booking.reading.mention import Mention
from booking.reading.message import Cursor, Message

_UNITS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(1),
    "week": timedelta(7),
}
_DIRECTIONS = {"later": 1, "earlier": -1}
_STARTING = ("article", "of", "mine", "myself", "you", "relative_day", "weekday")
_DIRECTING = ("wish", "which", "which_after", "shift_after", "shift_before", "defer", "advance")


def shift_of(message: Message, span: range) -> timedelta | None:
    if "unit" not in message.roles or message.roles.isdisjoint(_DIRECTING):
        return None
    found = (_shift(Cursor(message, i)) for i in span[:60])
    return next(filter(None, found), None)


def minute_of(message: Message, span: range, mentions: list[Mention]) -> int | None:
    """Minutes with no hour, as in "half past" or "y cuarto". Negative for "quarter to"."""
    if "fraction" not in message.roles or any(mention.times for mention in mentions):
        return None
    for i in span[:60]:
        c = Cursor(message, i)
        sign = 1 if c.take("plus") else -1 if c.take("minus") else 0
        if not (minutes := c.take("fraction")):
            continue
        sign = sign or (1 if c.take("past") else -1 if c.take("to_hour") else 0)
        if sign and message.stands_free(i, c.i):
            return int(sign * minutes)
    return None


def _shift(c: Cursor) -> timedelta | None:
    is_any_other = c.sees("other_days") and not c.message.follows(c.start, "article")  # "otro día"
    if is_any_other or c.message.follows(c.start, "within|negation"):
        return None
    units = ("day", "week") if c.sees("following") else ("day",)
    if c.take_value("which", "next"):  # "the next day"; "next week" counts from today
        return _UNITS[named] if (named := c.take("unit")) in units else None
    if minutes := c.take("fraction"):
        count = minutes / 60
        c.skip("of", "one")
    else:
        count = c.take("number") or int(bool(c.take("one") or c.take("article")))
        is_bare = not c.message.follows(c.i, "which|whichever|demonstrative")  # "day after that"
        ends = ("following", "shift_after", "shift_before", "wish") if is_bare else ("following",)
        is_single = not c.message.tokens[c.i].text.endswith("s")
        count = count or (is_single and c.message.has(c.message.end_of(c.i, "unit"), *ends))
    unit = _UNITS.get(c.take("unit"))
    return unit * count * _direction(c, unit) if unit and count else None


def _direction(c: Cursor, unit: timedelta) -> int:
    if sign := _DIRECTIONS.get(c.fork().take("wish")):
        return sign
    if (unit == _UNITS["day"] or c.sees("following")) and c.fork().take("which_after") == "next":
        return 1
    sign = 1 if c.take("shift_after") else -1 if c.take("shift_before") else 0
    sign = sign or _direction_of_verb(c)
    c.skip("demonstrative", until=c.i + 1)
    if unit < _UNITS["day"] and not c.sees("article", "mine", "number"):
        return sign
    # "The day after tomorrow" has a starting point of its own.
    is_followed = c.sees("pause", "polite", "at", "change", "propose", "same", "doubt")
    return sign if is_followed or (c.sees("filler", "yes") and not c.sees(*_STARTING)) else 0


def _direction_of_verb(c: Cursor) -> int:
    """As in "push it back an hour", but not "push it back to the day that I said"."""
    message = c.message
    if message.has(c.start, "article") and not message.has(c.start, "one", "number"):
        return 0
    clause = max((i + 1 for i in range(c.start) if message.has(i, "pause")), default=0)
    verbs = {role for ending in message.ending[clause : c.start + 1] for role in ending}
    return ("defer" in verbs) - ("advance" in verbs)
