"""The record of one turn: the message, its conversation, and what has come of it so far."""

import hashlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from inspect import isawaitable
from typing import Any

import msgspec

from booking.appointments.business import Business
from booking.appointments.business.wording import Wording, zone_in
from booking.appointments.desk import Desk
from booking.appointments.schedule.calendar import Calendar
from booking.appointments.visit import ALSO, COMPANION, Guest, guests_in
from booking.db.leases import Lease
from booking.db.models import Appointment, Conversation
from booking.engine import memory
from booking.engine.acts import Browse
from booking.engine.flow import Flow, Kind, Slots, Step
from booking.engine.replies import IntentResult, Invalid, Prompt, Reply, as_reply
from booking.engine.script import Script
from booking.reading.clauses import read_clauses
from booking.reading.result import Utterance

_canonical = msgspec.json.Encoder(order="sorted", enc_hook=str).encode


@dataclass(eq=False, repr=False, kw_only=True)
class Incoming:
    """The fields of an `IntentContext`."""

    text: str
    message_id: str
    payload: dict[str, Any] | None
    now: datetime
    sent_at: datetime
    business: Business
    conversation: Conversation
    flows: Mapping[str, Flow]
    desk: Desk
    previous: IntentResult | None = None
    appointment: Appointment | None = None  # made, moved or cancelled in this turn
    # Called with the reply and the built-in messages in it, by name, before the turn commits.
    rewrite: Callable[[Reply, Mapping[str, str]], Awaitable[Reply]] | None = None
    _turn: "Turn" = field(init=False)


@dataclass(frozen=True)
class Mentioned:
    """A built-in step's `extract`: what the one reading of the message found for this slot."""

    slot: str

    def __call__(self, ctx: Incoming) -> object:
        return ctx._turn.found.get(self.slot)


class Turn:
    """The private side of an `IntentContext`, which the stages of the pipeline share."""

    def __init__(self, ctx: Incoming, script: Script, lease: Lease, calendar: Calendar) -> None:
        ctx._turn, self.ctx = self, ctx
        self.script, self.lease, self.calendar = script, lease, calendar
        self.conversation = ctx.conversation
        # These are read a hundred times a turn, so not through the ORM.
        self._columns = vars(ctx.conversation)
        self.memory = memory.load(ctx.conversation.memo, ctx.now.timestamp())
        zone = zone_in(ctx.conversation.store)
        self.wording = Wording(ctx.business, ctx.now, self._variable, zone=zone)
        self.message = self.wording.message

        # Where the message stands in its conversation.
        self.is_too_long = False
        self.delivers = False  # the reply goes through the outbox
        self.delivers_receipts = False  # only a copy does, if it books, moves or cancels
        self.is_first = False  # the customer has not written before
        self.is_late = False  # it was sent before one that has been applied
        self.is_after_a_break = False
        self.is_only_flow = False  # the host has chosen the flow
        self.asked: str | None = None  # the question that it answers
        self.prompt: Prompt | None = None  # or what else it may answer

        # What has come of it.
        self.heard = False  # something made sense of it
        self.said: list[Reply] = []
        self.lasting: list[Reply] = []  # the part that a later reply does not replace
        self.found: Mapping[str, object] = {}  # for the built-in steps, as they are offered it
        self.refusals: dict[str, Invalid] = {}
        self.browsing: Browse | None = None
        self.days_in_view: tuple[date, ...] = ()
        self.said_yes = False
        self.has_named_zone = False
        self.has_prompted = False  # the reply asks something that belongs to no flow
        self.step: str | None = None  # the slot whose step is running
        self.checked: str | None = None  # the fingerprint of the slots when last rechecked
        self.passed: tuple[str, Slots] | None = None  # the last slot given, and all the slots then
        self.ended = False  # a flow has ended
        self.understood = True
        self._visit: Sequence[Appointment] = ()
        self.result: IntentResult | None = None
        self.failed = False

    @property
    def flow(self) -> Flow | None:
        return self.script.flows.get(self._columns["intent"])

    @property
    def kind(self) -> Kind | None:
        return self.script.kinds.get(self._columns["intent"])

    @property
    def steps(self) -> Mapping[str, Step]:
        """The open flow's, in order."""
        return self.script.steps.get(self._columns["intent"], {})

    @property
    def slots(self) -> Slots:
        slots: Slots = self._columns["slots_filled"]
        return slots

    @property
    def draft(self) -> memory.Draft:
        return self.memory.draft

    @property
    def changeable(self) -> list[str]:
        """The slots that the customer has answered, and could answer again."""
        slots = self.slots
        answerable = [slot for slot, step in self.steps.items() if step.ask or step.extract]
        return [slot for slot in answerable if slots.get(slot) is not None]

    @property
    def visit(self) -> Sequence[Appointment]:
        """What was made, moved or cancelled in this turn, unless a host has named another."""
        return self._visit if self.ctx.appointment in self._visit[:1] else ()

    @property
    def guests(self) -> list[Guest]:
        """Who the booking is for, and what each is to have."""
        return guests_in(self.slots if self.has_built_in(ALSO) else self.slots | {ALSO: None})

    def has_built_in(self, slot: str) -> bool:
        """Whether the bot added this slot to the open flow. A host's may have the same name."""
        return slot in self.script.added.get(self._columns["intent"], ())

    def changed(self, visit: Sequence[Appointment]) -> None:
        """Record what the last action has made, moved or cancelled."""
        self._visit, self.ctx.appointment = visit, visit[0]

    def fingerprint(self) -> str:
        """Stands for the values of the open flow's slots. Unknown keys do not count."""
        steps = self.steps
        known = {key: each for key, each in self.slots.items() if key in steps and each is not None}
        return hashlib.blake2s(_canonical(known), digest_size=8).hexdigest()

    def read(self, text: str, asked: str | None) -> Utterance:
        ctx = self.ctx
        sent = ctx.sent_at.astimezone(ctx.business.zone)
        asked = "name" if asked == COMPANION else asked
        return read_clauses(text, ctx.business.language, sent, asked, self.script.glossary)

    async def upcoming(self) -> list[Appointment]:
        return await self.calendar.upcoming(self.conversation.customer_id)

    async def call(self, callback: Callable[..., Any], *values: object) -> Any:
        """Run one of a flow's functions of `ctx`, plain or async."""
        result = callback(self.ctx, *values)
        return await result if result is not None and isawaitable(result) else result

    def say(self, text: Reply | str) -> None:
        self.said.append(as_reply(text))

    def tell(self, text: Reply | str) -> None:
        """Say what the customer must hear even if the question after it is never sent."""
        self.say(text)
        self.lasting.append(self.said[-1])

    def follow_up(self, question: Reply, prompt: Prompt) -> None:
        """Ask outside any flow. The answer is read like one to a reminder."""
        self.say(Reply(question.text, question.options, lasting=""))
        self.memory.prompt, self.has_prompted = prompt, True

    def flow_message(self, key: str, **values: object) -> str:
        """The open flow's own version of a message (BOOK_CONFIRM for CONFIRM), if it has one."""
        own = f"{self.kind}_{key}".upper()
        return self.message(own if own in self.ctx.business.templates else key, **values)

    def flow_label(self, name: str) -> str:
        return self.script.flows[name].label or self.wording.label(name)

    def slot_label(self, slot: str) -> str:
        return self.steps[slot].label or self.wording.label(slot)

    def shown(self, slot: str) -> str:
        """A slot's value as the summary shows it."""
        step, value = self.steps[slot], self.slots.get(slot)
        if value is None:
            return ""
        show = step.show or getattr(step.validate, "show", None)
        try:
            return show(self.ctx, value) if show else self.wording.plain(value)
        except (TypeError, ValueError):  # an edit by SQL that has not been rechecked yet
            return self.wording.plain(value)

    def _variable(self, name: str) -> object:
        """A template's variable: from the running step, then the flow, then the slots."""
        if name.startswith("store."):
            return self.conversation.store.get(name.removeprefix("store."))
        for scope in self.steps.get(self.step or ""), self.flow:
            if scope and name in scope.variables:
                return scope.variables[name]
        slot = name.removeprefix("slots.")
        return (self.shown(slot) or None) if slot in self.steps else None
