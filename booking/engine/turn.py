"""The record of one turn: the message, its conversation, and what has come of it so far."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from inspect import isawaitable
from typing import Any, Literal

import msgspec

from booking.db.leases import Lease
from booking.db.models import Conversation
from booking.engine.acts import Browse, HandOff, Understanding
from booking.engine.flow import Flow, Slots, Step
from booking.engine.memory import Draft, Memory
from booking.engine.replies import IntentResult, Invalid, Prompt, Reply, as_reply
from booking.engine.script import Script

Delivery = bool | Literal["receipts"]
_canonical = msgspec.json.Encoder(order="sorted", enc_hook=str).encode


@dataclass(frozen=True, slots=True)
class Arrival:
    """The message, and where it stands in its conversation."""

    text: str
    message_id: str
    payload: dict[str, Any] | None
    origin: str | None
    now: datetime
    sent_at: datetime
    received: float  # by the machine's clock, before any wait for the lease
    deliver: Delivery  # which replies go through the outbox
    is_too_long: bool
    is_first: bool  # the customer has not written before
    is_late: bool  # it was sent before one that has been applied
    is_after_a_break: bool


@dataclass(slots=True)
class Pending:
    """What the message has put to the open draft's steps. Another draft starts with a new one."""

    asked: str | None = None  # the slot whose question it answers
    found: Mapping[str, object] = field(default_factory=dict)  # values on their way to their steps
    refusals: dict[str, Invalid] = field(default_factory=dict)
    browsing: Browse | None = None
    said_yes: bool = False
    step: str | None = None  # the slot whose step is running
    checked: str | None = None  # the fingerprint of the slots when last rechecked
    last_given: tuple[str, Slots] | None = None  # that slot, and all the slots then


@dataclass(slots=True)
class Outcome:
    """What the turn will commit, besides the conversation."""

    said: list[Reply] = field(default_factory=list)
    lasting: list[Reply] = field(default_factory=list)  # what a later reply does not replace
    has_prompted: bool = False  # the reply asks something that belongs to no flow
    heard: bool = False  # something made sense of the message
    understood: bool = True
    left_unread: bool = False
    ended: bool = False  # a flow has ended
    hand_off: HandOff | None = None  # the customer's request for a person, which ends the turn
    changed: Sequence[Any] = ()  # what a last action made or changed
    tasks: list[str] = field(default_factory=list)  # the kinds of those that the desk is to get


class Turn:
    """The private side of a `Context`, which the stages of the pipeline share."""

    ctx: Any

    def __init__(
        self,
        script: Script,
        lease: Lease,
        conversation: Conversation,
        memory: Memory,
        arrival: Arrival,
    ) -> None:
        self.script, self.lease, self.arrival = script, lease, arrival
        self.conversation, self.memory = conversation, memory
        self._columns = vars(conversation)  # read a hundred times a turn, so not through the ORM
        self.pending, self.outcome = Pending(), Outcome()
        self.wording = script.wording(arrival.now, self._variable, conversation.store)
        self.message = self.wording.message
        self.only: str | None = None  # the flow that the host's dispatcher has chosen
        self.prompt: Prompt | None = None  # what was said unprompted, if the message may answer it
        self.doubted: Understanding | None = None  # a reading that waits for the eager fallbacks
        self.is_finishing = False  # a last action is running
        self.result: IntentResult | None = None
        self.failed = False

    @property
    def flow(self) -> Flow | None:
        return self.script.flows.get(self._columns["intent"])

    @property
    def steps(self) -> Mapping[str, Step]:
        """The open flow's, in order."""
        flow = self.script.flows.get(self._columns["intent"])
        return flow.steps if flow else {}

    @property
    def slots(self) -> Slots:
        slots: Slots = self._columns["slots_filled"]
        return slots

    @property
    def draft(self) -> Draft:
        return self.memory.draft

    @property
    def paused(self) -> dict[str, Slots]:
        """The drafts that were set aside, oldest first, less those of flows that this bot lacks."""
        drafts = self.conversation.paused
        return {d["intent"]: d["slots"] for d in drafts if d["intent"] in self.script.flows}

    @property
    def changeable(self) -> list[str]:
        """The slots that the customer has answered, and could answer again."""
        slots = self.slots
        answerable = [slot for slot, step in self.steps.items() if step.ask or step.extract]
        return [slot for slot in answerable if slots.get(slot) is not None]

    @property
    def is_obsolete(self) -> bool:
        """Whether the customer has ended a flow since they sent the message."""
        return self.arrival.is_late and self.arrival.sent_at.timestamp() < self.memory.ended

    def applies(self, step: Step) -> bool:
        return bool(self.flow and self.flow.applies(step, self.slots))

    def fingerprint(self) -> str:
        """Stands for the values of the open flow's slots. Unknown keys do not count."""
        steps = self.steps
        known = {key: each for key, each in self.slots.items() if key in steps and each is not None}
        return hashlib.blake2s(_canonical(known), digest_size=8).hexdigest()

    async def call(self, callback: Callable[..., Any], *values: object) -> Any:
        """Run one of a flow's functions of `ctx`, plain or async."""
        result = callback(self.ctx, *values)
        return await result if result is not None and isawaitable(result) else result

    def say(self, text: Reply | str, *, lasting: bool = False) -> None:
        self.outcome.said.append(line := as_reply(text))
        if lasting:
            self.outcome.lasting.append(line)

    def _variable(self, name: str) -> object:
        """A template's variable: from the running step, then the flow, then the slots."""
        if name.startswith("store."):
            return self.conversation.store.get(name.removeprefix("store."))
        for scope in self.steps.get(self.pending.step or ""), self.flow:
            if scope and name in scope.variables:
                return scope.variables[name]
        slot = name.removeprefix("slots.")
        return (self.ctx.shown(slot) or None) if slot in self.steps else None
