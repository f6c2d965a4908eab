"""One turn, as handlers and steps see it."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from booking.db.models import Appointment
from booking.engine import ask, drafts, endings, pipeline, saving, validate
from booking.engine.flow import Flow, Slots
from booking.engine.given import GivenAct
from booking.engine.replies import Exchange, IntentResult, Reply
from booking.engine.turn import Incoming, Turn
from booking.reading.phrases import Phrases
from booking.text import words

Handler = Callable[["IntentContext"], Awaitable[IntentResult | None]]


@dataclass(eq=False, repr=False, kw_only=True)
class IntentContext(Incoming):
    """One message and its conversation. The fields are listed in `Incoming`."""

    @property
    def slots(self) -> Slots:
        return self.conversation.slots_filled

    @property
    def store(self) -> dict[str, Any]:
        """This customer's JSON, kept between flows."""
        return self.conversation.store

    @property
    def focus(self) -> dict[str, Any] | None:
        """The last payload of type "card"."""
        return self._turn.memory.focus

    @property
    def flow(self) -> Flow | None:
        return self._turn.flow

    @property
    def appointments(self) -> Sequence[Appointment]:
        """All that this turn has made, moved or cancelled. `appointment` is the first."""
        if not self.appointment:
            return ()
        return self._turn.visit or [self.appointment]

    @property
    def is_partly_understood(self) -> bool:
        """In a fallback: the rules have acted on some of the message, and left the rest."""
        return self._turn.heard

    def say(self, text: Reply | str) -> None:
        """Put a line in front of this turn's reply."""
        self._turn.say(text)

    def render(self, template: str) -> str:
        """Fill in a template's {variables}. Never pass a customer's text as the template."""
        return self._turn.wording.render(template)

    def drop(self, flow: str) -> None:
        """Forget a flow's draft, open or paused."""
        drafts.drop(self._turn, flow)

    async def respond(self, reply: Reply | str | None, *, understood: bool = True) -> IntentResult:
        """Commit the turn with this reply. None is silence."""
        return await endings.respond(self._turn, reply, understood=understood)

    async def proceed(self) -> IntentResult:
        """Commit the turn with what was said, followed by the open flow's next question."""
        async with saving.undoable(self._turn):
            return await ask.proceed(self._turn)

    async def start(self, flow: str, slots: Mapping[str, Any] | None = None) -> IntentResult:
        """Open, continue or resume a flow, offer it `slots` as if typed, and proceed."""
        async with saving.undoable(self._turn):
            if not self.previous:
                await validate.start(self._turn, flow, slots or {})
            return await ask.proceed(self._turn)

    async def act(self, *acts: GivenAct) -> IntentResult:
        """Apply these acts, under the checks that typed words meet, and proceed."""
        async with saving.undoable(self._turn):
            return await pipeline.act(self._turn, acts)

    async def hand_off(self, reply: Reply | str | None = None) -> IntentResult:
        """Commit the turn, and stay silent for this customer until released or timed out."""
        return await endings.hand_off(self._turn, reply)

    async def transaction(self) -> AsyncConnection:
        """The turn's transaction. On SQLite it holds the write lock until the turn commits."""
        return (await self._turn.lease.begin()).connection

    async def transcript(self, limit: int = 10) -> list[Exchange]:
        """The latest messages before this one, with their replies, oldest first."""
        return await self.desk.transcript(self.conversation.customer_id, limit)


def turn_of(ctx: IntentContext) -> Turn:
    """The dialogue's own record of the turn, for the built-in steps."""
    return ctx._turn


async def handle_flow(ctx: IntentContext, flow: str) -> IntentResult:
    """Open or continue one flow with this message, and commit the turn."""
    async with saving.undoable(ctx._turn):
        return await pipeline.run(ctx._turn, only=flow)


def command(
    triggers: Iterable[str],
    handler: Handler,
    *,
    flow: str | None = None,
    step: str | None = None,
) -> Handler:
    """A gate that runs `handler` when the whole message is a trigger, apart from filler words."""
    wanted = Phrases([triggers] if isinstance(triggers, str) else triggers)

    async def gate(ctx: IntentContext) -> IntentResult | None:
        turn = turn_of(ctx)
        is_in_place = flow in (None, ctx.conversation.intent) and step in (None, turn.asked)
        if turn.is_late or not is_in_place:
            return None
        is_said = wanted.is_whole(words(ctx.text), ctx.business.language.padding)
        return await handler(ctx) if is_said else None

    return gate
