"""What a rule finds."""

from datetime import date, time
from typing import Any, Literal

import msgspec

Kind = Literal["date", "time", "number", "period", "window", "wish", "position", "idiom"]
Period = tuple[date, date]
Window = tuple[time, time]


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
