"""One turn, as handlers and steps see it. The built-in ones see no more than a host's."""

from collections.abc import Awaitable, Callable, Container, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from booking.db.database import Database
from booking.db.leases import InTurn
from booking.desk import BaseDesk
from booking.engine import drafts, hand_off, handlers, pipeline, saving
from booking.engine.acts import Act, Browse, Understanding
from booking.engine.admit import from_a_host
from booking.engine.apply import apply_all
from booking.engine.flow import Flow, Slots
from booking.engine.memory import Notes, notes_in
from booking.engine.replies import Exchange, IntentResult, Invalid, Offer, Prompt, Reply
from booking.engine.turn import Turn
from booking.reading.phrases import Phrases
from booking.text import words

Handler = Callable[[Any], Awaitable[IntentResult | None]]
_Stage = Callable[..., Awaitable[IntentResult]]


class Context:
    """One message and its conversation."""

    def __init__(self, turn: Turn, bot: Any) -> None:
        turn.ctx, self._turn, self.bot = self, turn, bot
        arrival, settings = turn.arrival, turn.script.settings
        self.text, self.message_id = arrival.text, arrival.message_id
        self.payload, self.origin = arrival.payload, arrival.origin
        self.now, self.sent_at = arrival.now.astimezone(settings.zone), arrival.sent_at
        self.is_late = arrival.is_late
        self.conversation = turn.conversation
        self.flows: Mapping[str, Flow] = turn.script.flows
        self.language, self.wording, self.message = settings.language, turn.wording, turn.message
        self.glossary = turn.script.glossary
        self.speaker: str | None = None  # the id of another bot whose reply this one relays
        # Ids. With them, the turn knows none of the customer's other records, nor their drafts.
        self.only_about: Container[Any] | None = None
        self.previous: IntentResult | None = None
        # Called with the reply and the built-in messages in it, by name, before the turn commits.
        self.rewrite: Callable[[Reply, Mapping[str, str]], Awaitable[Reply]] | None = None

    # The conversation.

    @property
    def flow(self) -> Flow | None:
        return self._turn.flow

    @property
    def slots(self) -> Slots:
        return self._turn.slots

    @property
    def changeable(self) -> list[str]:
        """The slots that the customer has answered, and could answer again."""
        return self._turn.changeable

    @property
    def paused(self) -> Mapping[str, Slots]:
        return self._turn.paused

    @property
    def store(self) -> dict[str, Any]:
        """This customer's JSON, kept between flows."""
        return self.conversation.store

    @property
    def focus(self) -> dict[str, Any] | None:
        """The last payload of type "card"."""
        return self._turn.memory.focus

    def notes(self, kind: type[Notes], *, across_drafts: bool = False) -> Notes:
        """The open draft's instance of a dataclass with defaults. Its changes are saved.

        One that is kept `across_drafts` lasts until the customer has been away for two hours.
        """
        memory = self._turn.memory
        return notes_in(memory.notes if across_drafts else memory.draft.notes, kind)

    async def transcript(self, limit: int = 10) -> list[Exchange]:
        """The latest messages before this one, with their replies, oldest first."""
        return await self.desk.transcript(self.conversation.customer_id, limit)

    # What the message answers.

    @property
    def asked(self) -> str | None:
        return self._turn.pending.asked

    @property
    def offered(self) -> Sequence[Offer]:
        """The last question's options, each with its `slot`, `label` and `value`."""
        question = self._turn.draft.question
        return question.options if question else ()

    @property
    def awaits_yes(self) -> bool:
        """Whether the last question was the summary."""
        return bool(self._turn.draft.summary)

    @property
    def prompt(self) -> Prompt | None:
        """What the customer was last sent unprompted, if they may be answering that."""
        return self._turn.prompt

    # What has been made of it.

    @property
    def step(self) -> str | None:
        """In a step's function: its slot."""
        return self._turn.pending.step

    @property
    def found(self) -> Mapping[str, object]:
        """In an `extract`: by slot, what the rules found in the message or what was given."""
        return self._turn.pending.found

    @property
    def refusals(self) -> dict[str, Invalid]:
        """By slot, those that the reply is to give."""
        return self._turn.pending.refusals

    @property
    def browsing(self) -> Browse | None:
        """The slot for which the customer wants other options, and which way to look."""
        return self._turn.pending.browsing

    @property
    def reading(self) -> Understanding | None:
        """In an eager fallback: what the rules would make of the message."""
        return self._turn.doubted

    @property
    def is_partly_understood(self) -> bool:
        """In a fallback: whether the rules have made something of a part of the message."""
        reading = self._turn.doubted
        return self._turn.outcome.heard or bool(reading and reading.does_something)

    @property
    def said(self) -> Sequence[Reply]:
        return self._turn.outcome.said

    @property
    def changed(self) -> Sequence[Any]:
        """What a last action has made or changed, for the result."""
        return self._turn.outcome.changed

    @changed.setter
    def changed(self, records: Sequence[Any]) -> None:
        self._turn.outcome.changed = records

    # Words.

    def say(self, text: Reply | str, *, lasting: bool = False) -> None:
        """Put a line in front of the reply. A `lasting` one is sent even if its question is not."""
        self._turn.say(text, lasting=lasting)

    def follow_up(self, question: Reply | None, prompt: Prompt | None) -> None:
        """Ask outside any flow; the answer finds `prompt` on its `ctx`. None closes the subject."""
        self._turn.memory.prompt = prompt
        if question:
            self.say(Reply(question.text, question.options, lasting=""))
            self._turn.outcome.has_prompted = True

    def render(self, template: str) -> str:
        """Fill in a template's {variables}. Never pass a customer's text as the template."""
        return self.wording.render(template)

    def flow_message(self, key: str, **values: object) -> str:
        """The open flow's own version of a message (BOOK_CONFIRM for CONFIRM), if it has one."""
        own = f"{self.flow and self.flow.kind}_{key}".upper()
        return self.message(own if own in self.wording.settings.templates else key, **values)

    def flow_label(self, name: str) -> str:
        return self.flows[name].label or self.wording.label(name)

    def slot_label(self, slot: str) -> str:
        step = self._turn.steps[slot]
        return step.label or self.wording.label(slot, as_in=step.ask)

    def shown(self, slot: str) -> str:
        """A slot's value as the summary shows it."""
        step, value = self._turn.steps[slot], self.slots.get(slot)
        if value is None:
            return ""
        show = step.show or getattr(step.validate, "show", None)
        try:
            return show(self, value) if show else self.wording.plain(value)
        except (TypeError, ValueError):  # an edit by SQL that has not been rechecked yet
            return self.wording.plain(value)

    def summary(self) -> str:
        """A line for each answer."""
        return "\n".join(
            f"{self.slot_label(slot)}: {text}"
            for slot, step in self._turn.steps.items()
            if not step.only_says and (text := self.shown(slot))
        )

    # Changes that commit with the turn.

    @cached_property
    def database(self) -> Database:
        """For the package's own queries. The first that writes opens the turn's transaction."""
        return InTurn(self._turn.lease)

    @cached_property
    def desk(self) -> BaseDesk:
        desk: BaseDesk = self.bot.desk.on(self.database)
        return desk

    @property
    def has_written(self) -> bool:
        """Whether the turn's transaction is open, so that a write outside it might wait on it."""
        return bool(self._turn.lease.transaction)

    async def transaction(self) -> AsyncConnection:
        """The turn's transaction. On SQLite it holds the write lock until the turn commits."""
        return (await self._turn.lease.begin()).connection

    def attempt(self) -> AbstractAsyncContextManager[None]:
        """Undoes the writes of an `async with` block that raises."""
        return self._turn.lease.attempt()

    def drop(self, flow: str) -> None:
        """Forget a flow's draft, open or paused."""
        drafts.drop(self._turn, flow)

    async def apply(self, *acts: Act) -> None:
        """As `act`, but the turn goes on."""
        await apply_all(self._turn, from_a_host(self._turn, acts))

    # Each of these commits the turn.

    async def respond(self, reply: Reply | str | None, *, understood: bool = True) -> IntentResult:
        """With this reply. None is silence."""
        if await hand_off.would_interrupt(self._turn):
            reply = None
        return await handlers.respond(self._turn, reply, understood=understood)

    async def proceed(self) -> IntentResult:
        """With what was said, followed by the open flow's next question."""
        return await self._commit(handlers.proceed)

    async def start(self, flow: str, slots: Mapping[str, Any] | None = None) -> IntentResult:
        """Open, continue or resume a flow, offer it `slots` as if typed, and proceed."""
        self._turn.doubted = None
        return await self._commit(pipeline.start, flow, slots or {})

    async def act(self, *acts: Act) -> IntentResult:
        """Apply these acts, under the checks that typed words meet, and proceed."""
        self._turn.doubted = None
        return await self._commit(pipeline.act, acts)

    async def hand_off(self, reply: Reply | str | None = None) -> IntentResult:
        """And stay silent for this customer until released or timed out."""
        return await hand_off.begin(self._turn, reply)

    async def _commit(
        self, stage: Callable[..., Awaitable[IntentResult]], *how: Any
    ) -> IntentResult:
        async with saving.undoable(self._turn):
            if self.previous or await hand_off.would_interrupt(self._turn):
                return await saving.commit(self._turn, IntentResult())
            return await stage(self._turn, *how)


async def handle_flow(ctx: Context, name: str) -> IntentResult:
    """Open or continue one flow with this message, and commit the turn."""
    turn = ctx._turn
    turn.only, turn.doubted = name, None
    async with saving.undoable(turn):
        return await pipeline.run(turn)


def command(
    triggers: Iterable[str], handler: Handler, *, flow: str | None = None, step: str | None = None
) -> Handler:
    """A gate that runs `handler` when the whole message is a trigger, apart from filler words."""
    wanted = Phrases([triggers] if isinstance(triggers, str) else triggers)

    async def gate(ctx: Context) -> IntentResult | None:
        is_in_place = flow in (None, ctx.conversation.intent) and step in (None, ctx.asked)
        if ctx.is_late or not is_in_place:
            return None
        others = wanted.others(words(ctx.text))
        is_said = others is not None and others <= ctx.language.padding
        return await handler(ctx) if is_said else None

    return gate
