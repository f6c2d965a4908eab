"""Mentions of values: what a rule finds, how rules are run, and what joins two mentions."""

from collections.abc import Callable, Container
from datetime import date, time
from typing import Any, Literal

import msgspec

from booking.reading.message import Cursor, Message
from booking.reading.result import Period, Window

Kind = Literal["date", "time", "number", "period", "window", "wish", "position", "idiom"]
GLUE = ("article", "on", "at", "near", "of")
PAIRING = ("or", "and", "to", "dash")
LARGEST_PARTY = 6  # "for 7" is likelier an hour
# These bound the work on a message that is all numbers.
_MOST_MENTIONS, _MOST_ATTEMPTS = 40, 150


class Mention(msgspec.Struct, eq=False):
    """Tokens `start` to `end` and their meaning, which neighbouring mentions may still refine.

    A "number" could be a day, an hour or neither. An "idiom" only looks like a value.
    """

    kind: Kind
    start: int
    end: int
    dates: tuple[date, ...] = ()
    times: tuple[time, ...] = ()
    period: Period | None = None
    window: Window | None = None
    # Set while the date is only a guess from a weekday (1 is Monday) or a day of the month.
    weekday: int | None = None
    day: int | None = None
    # A time whose half of the day was stated, or the part of the day that stated it.
    settled: bool = False
    conflict: bool = False
    rejected: bool = False
    # The wish or the position.
    value: Any = None


Rule = Callable[[Cursor], Mention | None]
Rules = dict[Rule, set[str]]  # each with the roles that it can start from


def scan(message: Message, names: Container[int], rules: Rules) -> list[Mention]:
    """The mentions outside names, left to right. The longest match wins, then the first."""
    found: list[Mention] = []
    first, end, attempts = set[str]().union(*rules.values()), 0, 0
    for i, roles in enumerate(message.starting):
        if i < end or i in names or first.isdisjoint(roles):
            continue
        if (attempts := attempts + 1) > _MOST_ATTEMPTS or len(found) == _MOST_MENTIONS:
            break
        matches = (rule(Cursor(message, i)) for rule in rules if not rules[rule].isdisjoint(roles))
        if best := max(filter(None, matches), key=lambda match: match.end, default=None):
            found.append(best)
            end = best.end
    return [mention for mention in found if mention.kind != "idiom"]


def link(message: Message, first: Mention, second: Mention) -> str | None:
    """The role that joins two mentions: "" if they touch, None if they are apart."""
    for role in (*PAIRING, "comma", ""):
        c = Cursor(message, first.end)
        if role and not c.take_after(role, "comma", "dot"):
            continue
        if c.skip(*GLUE, until=second.start).i >= second.start:
            return role
    return None


def leads_to(message: Message, old: Mention, new: Mention) -> bool:
    """As in "from Tuesday to Friday" and "swap Tuesday for Friday", within one sentence."""
    between = range(old.end, new.start)
    is_apart = any(message.has(i, "full_stop") and not message.has(i, "dot") for i in between)
    if is_apart or (new.kind == "time" and message.follows(new.start, "until", GLUE)):
        return False
    is_swapped = "move" in message.roles and message.follows(new.start, "name_for|one", GLUE)
    return (is_swapped and old.kind == new.kind) or message.holds(between, "to")
