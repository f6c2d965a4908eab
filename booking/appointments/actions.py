"""The side actions that a message about appointments can have."""

from dataclasses import dataclass
from datetime import date, time
from typing import Literal

from booking.engine.acts import Action, Courtesy, Politeness
from booking.reading.result import Day, Period, Window, Zone

Topic = (
    Literal["faq", "hours", "services", "staff", "duration", "price", "description"]
    | Literal["help", "bot", "repeat", "waiting", "notice"]
)


@dataclass(frozen=True)
class Narrow(Action):
    """Keep offers within these days, or this part of the day."""

    period: Period | None = None
    window: Window | None = None


@dataclass(frozen=True)
class RuleOut(Action):
    """Never offer or choose these for this draft."""

    days: tuple[Day, ...] = ()
    times: tuple[time, ...] = ()
    staff: tuple[str, ...] = ()


@dataclass(frozen=True)
class Visit(Action):
    """The further parts of a booking, as the slot `also` holds them."""

    also: list[dict[str, str | None]]


@dataclass(frozen=True)
class Usual(Action):
    """The service and the person of the customer's last visit."""


@dataclass(frozen=True)
class Locate(Action):
    """The customer names their time zone."""

    zone: Zone


@dataclass(frozen=True)
class Ask(Action):
    """A side question, perhaps about certain days or services."""

    topic: Topic
    entry: int = 0  # of the FAQ
    days: tuple[date, ...] = ()
    services: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attend(Action):
    """The answer to a reminder. A button's also names the `start` that the customer was shown."""

    appointment: int
    is_coming: bool = True
    start: int | None = None


@dataclass(frozen=True)
class Remind(Action):
    """Turn this customer's reminders on or off."""

    is_wanted: bool


@dataclass(frozen=True)
class StopWaiting(Action):
    """Leave the waiting list, for these days or for all."""

    days: tuple[Day, ...] = ()
    is_quiet: bool = False  # says nothing to someone who was not on it


@dataclass(frozen=True)
class SeeYou(Courtesy):
    """The customer says that they will come."""

    kind: Politeness = "noted"


@dataclass(frozen=True)
class RunningLate(Courtesy):
    kind: Politeness = "noted"
