"""What a step can raise and what a turn returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import msgspec

from booking.text import to_json

if TYPE_CHECKING:
    from booking.db.models import Appointment

KEPT_FOR = timedelta(days=7)  # in the outbox, unless a message goes stale sooner
_PARTLY_UNREAD = 2  # no miss, but listed with them for the desk


@dataclass(frozen=True, slots=True)
class Option:
    """A button. Sending its value as the next text chooses it."""

    label: str
    value: str


@dataclass(frozen=True, slots=True)
class Reply:
    """What the customer is sent. The text is complete without the options."""

    text: str
    options: Sequence[Option] = ()
    # Of a reply that asks, what is still worth sending once its question is out of date.
    lasting: str | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.options != ():
            object.__setattr__(self, "options", _options(self.options))


@dataclass(frozen=True, slots=True)
class IntentResult:
    """What a turn came to. By the time that a handler returns it, it has been committed."""

    reply: Reply | None = None
    clear_state: bool = False
    duplicate: bool = False
    understood: bool = True
    appointment: "Appointment | None" = None
    handed_off: bool = False
    appointments: "Sequence[Appointment]" = ()  # all of `ctx.changed`; `appointment` is the first

    def __post_init__(self) -> None:
        parts = tuple(self.appointments)
        if self.appointment and not parts:
            parts = (self.appointment,)
        if parts and not self.appointment:
            object.__setattr__(self, "appointment", parts[0])
        object.__setattr__(self, "appointments", parts)


@dataclass(frozen=True, slots=True)
class Exchange:
    """One line of the transcript."""

    message_id: str
    text: str
    reply: Reply | None
    at: datetime


class Offer(msgspec.Struct, array_like=True, frozen=True):
    """An option, and the slot that it fills."""

    slot: str
    label: str
    value: str


class Prompt(msgspec.Struct, omit_defaults=True):
    """What the customer was last sent unprompted, and so may be answering."""

    kind: str  # the message's; "unsent" if it failed; or a follow-up's own
    at: float
    is_last: bool = True  # the customer has been sent nothing since
    appointment: int | None = None
    options: list[Option] = []
    proposal: dict[str, Any] = {}  # the slots of the booking that it invites


class Invalid(Exception):
    """Refuses a value. A miss, unless the answer was `understood` but cannot be granted."""

    def __init__(
        self, text: str, options: Iterable[Option | str] = (), understood: bool = False
    ) -> None:
        super().__init__(text)
        self.text, self.options, self.understood = text, _options(options), understood


class FollowUp(Invalid):
    """The answer leads to a question about the same slot, which is put in place of the next."""

    def __init__(self, text: str, options: Iterable[Option | str] = ()) -> None:
        super().__init__(text, options, understood=True)


class Stop(Exception):
    """Ends the flow with this text, and without its last action."""

    def __init__(self, text: str, options: Iterable[Option | str] = ()) -> None:
        super().__init__(text)
        self.text, self.reply = text, Reply(text, _options(options))


def as_reply(reply: Reply | str) -> Reply:
    return Reply(reply) if isinstance(reply, str) else reply


def _options(options: Iterable[Option | str]) -> tuple[Option, ...]:
    return tuple([Option(each, each) if isinstance(each, str) else each for each in options])


def _common_prefix(texts: Sequence[str]) -> str:
    first, last = min(texts, default=""), max(texts, default="")  # no two differ earlier
    for at, character in enumerate(first):
        if character != last[at]:
            return first[:at]
    return first


def pack(
    result: IntentResult, references: Sequence[Any] = (), *, left_unread: bool = False
) -> str | None:
    """What a redelivery needs beside the reply's text. Every message stores it, so it is terse."""
    options = result.reply.options if result.reply else ()
    prefix = _common_prefix([option.value for option in options])
    parts = {
        "p": prefix,
        "o": [part for each in options for part in (each.label, each.value[len(prefix) :])],
        "c": int(result.clear_state),
        "m": _PARTLY_UNREAD if left_unread and result.understood else int(not result.understood),
        "h": int(result.handed_off),
        "a": references[0] if references else None,
        "v": references[1:],
    }
    parts = {key: value for key, value in parts.items() if value}
    return to_json(parts) if parts else None


def unpack(text: str | None, outcome: str | None) -> tuple[IntentResult, list[Any]]:
    """The stored result, and the references to what it changed."""
    parts: dict[str, Any] = msgspec.json.decode(outcome or "{}")
    prefix, flat = parts.get("p", ""), parts.get("o", [])
    options = [Option(flat[n], prefix + flat[n + 1]) for n in range(0, len(flat), 2)]
    result = IntentResult(
        reply=None if text is None else Reply(text, options),
        clear_state="c" in parts,
        understood=parts.get("m") in (None, _PARTLY_UNREAD),
        handed_off="h" in parts,
    )
    return result, [parts["a"], *parts.get("v", [])] if "a" in parts else []
