"""What is remembered beside the slots, and its JSON in the `memo` column.

None of it chooses the step. It lets "the second one" be understood, keeps the steps' own notes,
and ties a yes to its summary. Moments are seconds since the epoch.
"""

import time
from typing import Any, Literal, TypeVar

import msgspec

from booking.engine.old_memos import VERSION, upgraded
from booking.engine.replies import Offer, Prompt

Notes = TypeVar("Notes")
CLOCK_SKEW = 5  # between workers and channels, in seconds
_LONG_AGO = 1  # not 0, which would make the customer a new one


class Question(msgspec.Struct, omit_defaults=True):
    """The last one, as it was put."""

    slot: str
    at: float = 0
    options: list[Offer] = []
    # "waiting": the customer asked for time. "passed": they have been sent something else since.
    standing: Literal["put", "waiting", "passed"] = "put"


class Summary(msgspec.Struct):
    slots: str  # their fingerprint
    at: float
    yes: str  # the value of its button
    made: float = 0  # when it was saved, by the machine's clock
    turn: int = 0  # the number of the one that put it


class Draft(msgspec.Struct, omit_defaults=True):
    question: Question | None = None
    summary: Summary | None = None
    checked: str | None = None  # the fingerprint of the slots when the question was put
    misses: int = 0
    reopened: list[str] = []  # slots that the customer emptied, and that are asked, not computed
    notes: dict[str, Any] = {}  # the steps' own, by the name of their class

    def forget_question(self) -> None:
        self.question = self.summary = self.checked = None
        self.misses = 0

    def pass_over_question(self) -> None:
        """It is no longer the last thing that the customer saw."""
        if self.question:
            self.question.standing = "passed"


class Held(msgspec.Struct):
    """A message that fits several flows, while the customer is asked which."""

    text: str
    flows: list[str]


class Waiting(msgspec.Struct):
    """The customer has asked for a person, and no turn has yet seen one answer."""

    at: float
    turn: int
    is_told: bool = False  # how things stand


class Memory(msgspec.Struct, omit_defaults=True):
    sent: float = 0  # when the latest message that has been applied was sent
    ended: float = 0  # and the one that last ended a flow
    expired: bool = False  # a draft has expired, and the customer is yet to be told
    focus: dict[str, Any] | None = None
    held: Held | None = None
    prompt: Prompt | None = None
    waiting: Waiting | None = None
    notes: dict[str, Any] = {}
    echo: tuple[str, int] | None = None  # a text that led nowhere, and how often in a row
    draft: Draft = msgspec.field(default_factory=Draft)
    paused: dict[str, Draft] = {}
    shelved: str | None = None  # the flow that was open, until a worker that lacks it got a turn


def notes_in(notes: dict[str, Any], kind: type[Notes]) -> Notes:
    kept = notes.get(kind.__name__)
    if not isinstance(kept, kind):
        try:
            kept = msgspec.convert(kept, kind) if kept else kind()
        except msgspec.ValidationError:  # their class has changed since
            kept = kind()
        notes[kind.__name__] = kept
    return kept


def load(memo: dict[str, Any], now: float) -> Memory:
    """Read the `memo` column. What cannot be read is forgotten, which costs a question at most."""
    try:
        memory = msgspec.convert(upgraded(memo), Memory)
    except (msgspec.ValidationError, RecursionError, TypeError, AttributeError):
        memory = Memory(sent=_LONG_AGO)
    # A clock that was ahead must not make every later message seem to come too early.
    future, summary = now + CLOCK_SKEW, memory.draft.summary
    if memory.sent > future:
        memory.sent = _LONG_AGO
    if memory.ended > future:
        memory.ended = 0
    for put in memory.draft.question, summary:
        if put and put.at > future:
            put.at = 0
    if summary and summary.made > time.time() + CLOCK_SKEW:
        summary.made = 0
    return memory


def dump(memory: Memory) -> dict[str, Any]:
    memo: dict[str, Any] = msgspec.to_builtins(memory)
    for holder in memo, memo["draft"], *memo.get("paused", {}).values():
        if notes := {name: each for name, each in holder.pop("notes", {}).items() if each}:
            holder["notes"] = notes
    if not memo["draft"]:
        del memo["draft"]
    return memo | {"v": VERSION}
