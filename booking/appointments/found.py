"""What the rules find for the built-in steps, and what their slots hold, as values."""

from dataclasses import dataclass
from datetime import date, time

Found = dict[str, object]  # by slot


@dataclass(frozen=True)
class Days:
    """Any of these. With `conflict`, a weekday contradicted its date."""

    options: tuple[date, ...]
    conflict: bool = False


@dataclass(frozen=True)
class Times:
    """Any of these, likeliest first: "at 8" is two."""

    options: tuple[time, ...]
    is_ours: bool = False  # on the business's clock, whatever the customer's zone


@dataclass(frozen=True)
class Beside:
    """Straight after, or before, the visit that this appointment belongs to."""

    appointment: int
    is_before: bool = False


@dataclass(frozen=True)
class Extreme:
    """The first or the last that is free."""

    is_last: bool = False


@dataclass(frozen=True)
class Among:
    """The customer's appointments that fit what they said: one of them, or with `every` all."""

    ids: tuple[int, ...]
    every: bool = False


def as_day(value: object) -> date | None:
    """A stored date. Plain SQL can put anything in a slot, and that counts as none."""
    if not isinstance(value, (str, date)) or len(text := str(value)) != len("YYYY-MM-DD"):
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def as_time(value: object) -> time | None:
    """A stored time, likewise: a whole minute, with no zone."""
    if not isinstance(value, (str, time)) or (text := str(value))[2:3] != ":":
        return None
    try:
        at = time.fromisoformat(text)
    except ValueError:
        return None
    return None if at.tzinfo or at.second or at.microsecond else at
