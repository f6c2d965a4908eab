"""What a message can do. Typed words and buttons both become these, and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, time
from typing import Literal

from booking.reading.mention import Period, Window
from booking.reading.result import Day, Zone

Topic = (
    Literal["faq", "hours", "services", "staff", "duration", "price", "description"]
    | Literal["help", "bot", "repeat", "waiting", "notice"]
)
Politeness = Literal["greeting", "thanks", "goodbye", "wait", "noted", "coming", "late", "answered"]


@dataclass(frozen=True)
class Start:
    """Open or resume a flow. The open one is set aside, unless this one `replaces` it."""

    flow: str
    replaces: bool = False


@dataclass(frozen=True)
class Choose:
    """The message fits these flows equally well."""

    flows: tuple[str, ...]


@dataclass(frozen=True)
class Give:
    """A value for one slot alone: a tapped option, or an answer in free text."""

    slot: str
    value: object


@dataclass(frozen=True)
class Mention:
    """Offer the message to each step's `extract`. The built-in ones find their values here."""

    found: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    """The further parts of a booking, as the slot `also` holds them."""

    also: list[dict[str, str | None]]


@dataclass(frozen=True)
class Usual:
    """The service and the person of the customer's last visit."""


@dataclass(frozen=True)
class Locate:
    """The customer names their time zone."""

    zone: Zone


@dataclass(frozen=True)
class Clear:
    """Empty a slot, so that it is asked for again."""

    slot: str


@dataclass(frozen=True)
class Narrow:
    """Keep offers within these days, or this part of the day."""

    period: Period | None = None
    window: Window | None = None


@dataclass(frozen=True)
class RuleOut:
    """Never offer or choose these for this draft."""

    days: tuple[Day, ...] = ()
    times: tuple[time, ...] = ()
    staff: tuple[str, ...] = ()


@dataclass(frozen=True)
class Browse:
    """Show other options for a slot: those beyond the ones on offer, or beyond its value."""

    slot: str
    towards: Literal["earliest", "earlier", "later", "latest", "more"]


@dataclass(frozen=True)
class Yes:
    """To the summary. A mere "ok" is not firm."""

    is_firm: bool = True
    token: str | None = None  # a button's, which names its summary


@dataclass(frozen=True)
class No:
    """To the summary."""


@dataclass(frozen=True)
class Drop:
    """Give up the open draft, or the paused one that is named."""

    flow: str | None = None


@dataclass(frozen=True)
class Undo:
    """Take back the last answer, or all of them."""

    everything: bool = False


@dataclass(frozen=True)
class Ask:
    """A side question, perhaps about certain days or services."""

    topic: Topic
    entry: int = 0  # of the FAQ
    days: tuple[date, ...] = ()
    services: tuple[str, ...] = ()


@dataclass(frozen=True)
class Courtesy:
    kind: Politeness


@dataclass(frozen=True)
class Decline:
    """Understood, but not something that the bot can do. `message` is the key of the reason."""

    message: str


@dataclass(frozen=True)
class Attend:
    """The answer to a reminder. A button's also names the `start` that the customer was shown."""

    appointment: int
    is_coming: bool = True
    start: int | None = None


@dataclass(frozen=True)
class Propose:
    """Begin a flow afresh, with values that the customer need not give again."""

    flow: str
    slots: Mapping[str, object]
    replaces: bool = False


@dataclass(frozen=True)
class Remind:
    """Turn this customer's reminders on or off."""

    is_wanted: bool


@dataclass(frozen=True)
class StopWaiting:
    """Leave the waiting list, for these days or for all."""

    days: tuple[Day, ...] = ()
    is_quiet: bool = False  # says nothing to someone who was not on it


@dataclass(frozen=True)
class HandOff:
    """The customer asks for a person."""


@dataclass(frozen=True)
class Unread:
    """Words that may matter but led to no other act. The fallbacks get their turn."""

    kind: Literal["noise", "question", "request", "service", "payment", "answer"]
    words: str = ""


Act = (
    (Start | Choose | Drop | Undo | HandOff)
    | (Give | Mention | Clear | Narrow | RuleOut | Browse | Yes | No)
    | (Visit | Usual | Locate)
    | (Attend | Propose | Remind | StopWaiting)
    | (Ask | Courtesy | Decline | Unread)
)


# What a `Mention` holds for the built-in steps, which settle it against the calendar.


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
