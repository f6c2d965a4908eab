"""Runs the rules over a message, left to right. The longest match wins, then the first."""

from collections.abc import Callable, Container
from functools import cache

from booking.reading import choices, dates, spans, times
from booking.reading.mention import Mention
from booking.reading.message import Cursor, Message

Rule = Callable[[Cursor], Mention | None]

# Each rule with the roles that it can start from.
_RULES: list[tuple[Rule, set[str]]] = [
    (choices.idiom, {"idiom"}),
    (choices.wish, {"wish"}),
    (choices.position, {"position", "option", "ordinal", "last", "number"}),
    (dates.relative_day, {"relative_day"}),
    (dates.holiday, {"holiday"}),
    (dates.weekday, {"weekday", "which"}),
    (spans.counted_in_month, {"ordinal", "last"}),
    (dates.day_then_month, {"number", "ordinal"}),
    (dates.month_then_day, {"month"}),
    (dates.numeric_date, {"digits"}),
    (spans.offset, {"digits", "number", "one", "article"}),
    (spans.coming_days, {"coming"}),
    (spans.counted_weekday, {"number"}),
    (dates.day_of_month, {"number", "ordinal"}),
    (spans.period, {"stretch", "month", "relative_week", "relative_weekend", "relative_month"}),
    (times.minutes_then_hour, {"number", "fraction", "half_past"}),
    (times.written_time, {"digits"}),
    (times.hour_then_minutes, {"number", "named_hour"}),
    (times.part_of_day, {"part_of_day", "meridiem"}),
]
_STARTS = frozenset(role for _, roles in _RULES for role in roles)
# These bound the work on a message that is all numbers.
_MOST_MENTIONS = 40
_MOST_ATTEMPTS = 150


def scan(message: Message, names: Container[int]) -> list[Mention]:
    """The mentions outside the tokens that are names."""
    found: list[Mention] = []
    end = attempts = 0
    for i, roles in enumerate(message.starting):
        if i < end or i in names or _STARTS.isdisjoint(roles):
            continue
        if (attempts := attempts + 1) > _MOST_ATTEMPTS or len(found) == _MOST_MENTIONS:
            break
        if best := _longest(message, i, _rules_from(_STARTS.intersection(roles))):
            found.append(best)
            end = best.end
    return [mention for mention in found if mention.kind != "idiom"]


def _longest(message: Message, i: int, rules: list[Rule]) -> Mention | None:
    best = None
    for rule in rules:
        match = rule(Cursor(message, i))
        if match and (best is None or match.end > best.end):
            best = match
            if best.end >= message.size:
                break
    return best


@cache
def _rules_from(roles: frozenset[str]) -> list[Rule]:
    return [rule for rule, starts in _RULES if starts & roles]
