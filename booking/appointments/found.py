"""What the rules find for the built-in steps, which settle it against the calendar."""

from dataclasses import dataclass
from datetime import date, time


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
