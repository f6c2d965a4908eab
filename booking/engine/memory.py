"""What is remembered beside the slots, and its JSON in the `memo` column.

None of it chooses the step. It lets "pm" or "the second one" be understood, keeps what the
customer has ruled out, and ties a yes to its summary. Moments are seconds since the epoch.
"""

from datetime import date, time
from typing import Any, Literal

import msgspec

from booking.engine.replies import Prompt
from booking.reading.result import Day, Period, Window

_VERSION = 2
_LONG_AGO = 1  # not 0, which would make the customer a new one
_CLOCK_SKEW = 5  # between workers, in seconds


class Offer(msgspec.Struct, array_like=True, frozen=True):
    """An option, and the slot that it fills."""

    slot: str
    label: str
    value: str


class Question(msgspec.Struct, omit_defaults=True):
    """The last one, as it was put."""

    slot: str
    at: float = 0
    options: list[Offer] = []
    days: tuple[date, ...] = ()  # those in view, which a bare "Tuesday" is likeliest to mean
    # "waiting": the customer asked for time. "passed": they have been sent something else since.
    standing: Literal["put", "waiting", "passed"] = "put"


class Summary(msgspec.Struct):
    slots: str  # their fingerprint
    at: float
    yes: str  # the value of its button


class Wishes(msgspec.Struct, omit_defaults=True):
    period: Period | None = None
    window: Window | None = None
    hours: tuple[time, ...] = ()  # the readings of "at 8", while it is open which is meant
    hours_are_theirs: bool = False  # on the customer's clock, and yet to be converted
    not_days: tuple[Day, ...] = ()
    not_times: tuple[time, ...] = ()
    not_staff: tuple[str, ...] = ()

    @property
    def about_time(self) -> bool:
        return bool(self.window or self.hours)

    def rules_out(self, day: date) -> bool:
        return any(each.fits(day) for each in self.not_days)

    def suits(self, at: time) -> bool:
        return not self.window or self.window[0] <= at <= self.window[1]


class Draft(msgspec.Struct, omit_defaults=True):
    question: Question | None = None
    summary: Summary | None = None
    checked: str | None = None  # the fingerprint of the slots when the question was put
    misses: int = 0
    wishes: Wishes = msgspec.field(default_factory=Wishes)
    reopened: list[str] = []  # slots that the customer emptied, and that are asked, not computed
    items: dict[str, list[Any]] = {}  # what `several` has collected so far
    shown: str | None = None  # what is to be cancelled or moved, as the summary described it
    beside: int | None = None  # the appointment that a booking is to be added to
    clash: int | None = None  # the appointment at the same time that the customer has been told of
    kept_time: bool = False  # a move has tried the appointment's own time
    missed: dict[str, str] = {}  # the day and time last refused as taken, for the waiting list

    def forget_question(self) -> None:
        self.question = self.summary = self.checked = None
        self.misses = 0


class Held(msgspec.Struct):
    """A message that fits several flows, while the customer is asked which."""

    text: str
    flows: list[str]


class Memory(msgspec.Struct, omit_defaults=True):
    sent: float = 0  # when the latest message that has been applied was sent
    ended: float = 0  # and the one that last ended a flow
    expired: bool = False  # a draft has expired, and the customer is yet to be told
    focus: dict[str, Any] | None = None
    held: Held | None = None
    prompt: Prompt | None = None
    echo: tuple[str, int] | None = None  # a text that led nowhere, and how often in a row
    draft: Draft = msgspec.field(default_factory=Draft)
    paused: dict[str, Draft] = {}


_NO_DRAFT = Draft()


def load(memo: dict[str, Any], now: float) -> Memory:
    """Read the `memo` column. What cannot be read is forgotten, which costs a question at most."""
    try:
        memory = msgspec.convert(memo if "v" in memo else _from_version_1(memo), Memory)
    except (msgspec.ValidationError, RecursionError, TypeError, AttributeError):
        memory = Memory(sent=_LONG_AGO)
    # A clock that was ahead must not make every later message seem to come too early.
    future = now + _CLOCK_SKEW
    if memory.sent > future:
        memory.sent = _LONG_AGO
    if memory.ended > future:
        memory.ended = 0
    for put in memory.draft.question, memory.draft.summary:
        if put and put.at > future:
            put.at = 0
    return memory


def dump(memory: Memory) -> dict[str, Any]:
    memo: dict[str, Any] = msgspec.to_builtins(memory)
    if memory.draft == _NO_DRAFT:
        del memo["draft"]
    return memo | {"v": _VERSION}


def _from_version_1(memo: dict[str, Any]) -> dict[str, Any]:
    paused = {flow: _draft_from_version_1(notes) for flow, notes in memo.get("paused", {}).items()}
    return memo | {"draft": _draft_from_version_1(memo.get("notes", {})), "paused": paused}


def _draft_from_version_1(notes: dict[str, Any]) -> dict[str, Any]:
    clocks = {key: [f"{at}:00" for at in notes.get(key, ())] for key in ("window", "open")}
    wishes = {"window": clocks["window"] or None, "hours": clocks["open"]}
    question = {
        "slot": notes.get("asked"),
        "at": notes.get("asked_at", 0),
        "options": notes.get("options", []),
    }
    return notes | {
        "question": question if question["slot"] else None,
        "checked": notes.get("slots"),
        "wishes": wishes | {"period": notes.get("days")},
    }
