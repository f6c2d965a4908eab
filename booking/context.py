"""One turn, as handlers and steps see it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from booking import drafts, saving
from booking.business.wording import Wording
from booking.incoming import Incoming
from booking.replies import Exchange, IntentResult, Invalid, Reply, as_reply

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

    from booking.db.leases import Lease
    from booking.db.models import Appointment, Conversation
    from booking.flow import Flow
    from booking.schedule.calendar import Calendar
    from booking.schedule.desk import Desk
    from booking.steps import Step

T = TypeVar("T")
Slots = dict[str, Any]
Handler = Callable[["IntentContext"], Awaitable[IntentResult | None]]


async def settled(value: T | Awaitable[T]) -> T:
    """Lets a callback be plain or async."""
    return await value if isinstance(value, Awaitable) else value


@dataclass(eq=False, repr=False, kw_only=True)
class IntentContext(Incoming):
    conversation: "Conversation"
    flows: Mapping[str, "Flow"]
    desk: "Desk"
    previous: IntentResult | None = None
    appointment: "Appointment | None" = None  # made, moved or cancelled in this turn
    # Called with the reply and the built-in messages in it, by name, before the turn commits.
    rewrite: Callable[[Reply, Mapping[str, str]], Awaitable[Reply]] | None = None

    # From here on, the engine's own record of the turn: not part of the public API.
    lease: "Lease"
    calendar: "Calendar"
    step: str | None = None  # the slot whose step is running
    heard: bool = False  # some step or handler made sense of the message
    said_yes: bool = False
    answered_aside: bool = False
    checked: str | None = None  # the fingerprint of the slots when they were last rechecked
    ended: bool = False
    understood: bool = True
    result: IntentResult | None = None
    failed: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._row = vars(self.conversation)  # read on every step, so not through the ORM
        self.wording = Wording(self.business, self.now, self._variable)
        self.message = self.wording.message
        self.said: list[Reply] = []
        self.refusals: dict[str, Invalid] = {}
        self.unread: dict[str, Invalid] = {}

    @property
    def slots(self) -> Slots:
        slots: Slots = self._row["slots_filled"]
        return slots

    @property
    def store(self) -> dict[str, Any]:
        """This customer's JSON, kept between flows."""
        return self.conversation.store

    @property
    def focus(self) -> dict[str, Any] | None:
        """The last payload of type "card"."""
        return self.conversation.memo.get("focus")

    @property
    def flow(self) -> "Flow | None":
        return self.flows.get(self._row["intent"])

    def say(self, text: Reply | str) -> None:
        """Put a line in front of this turn's reply."""
        self.said.append(as_reply(text))

    async def respond(self, reply: Reply | str | None, *, understood: bool = True) -> IntentResult:
        """Commit the turn with this reply. None is silence."""
        return await saving.commit(
            self, IntentResult(as_reply(reply) if reply else None, understood=understood)
        )

    def render(self, template: str) -> str:
        """Fill in a template's {variables}. Never pass a customer's text as the template."""
        return self.wording.render(template)

    async def proceed(self) -> IntentResult:
        """Commit the turn with what was said, followed by the open flow's next question."""
        if self.previous or not self.flow:
            return await self.respond(Reply("") if self.said else None)
        async with saving.undoable(self):
            return await self.flow.proceed(self)

    async def start(self, flow: str, slots: Mapping[str, Any] | None = None) -> IntentResult:
        """Open, continue or resume a flow, offer it `slots` as if typed, and proceed."""
        async with saving.undoable(self):
            if not self.previous:
                await drafts.start(self, flow, slots or {})
            return await self.proceed()

    def drop(self, flow: str) -> None:
        """Forget a flow's draft, open or paused."""
        conversation = self.conversation
        conversation.paused = [draft for draft in conversation.paused if draft["intent"] != flow]
        if self.flow and self.flow.name == flow:
            drafts.end(self)

    async def hand_off(self, reply: Reply | str | None = None) -> IntentResult:
        """Commit the turn, and stay silent for this customer until released or timed out."""
        hours = timedelta(hours=self.business.handoff_hours)
        self.conversation.handed_off_until = self.now + hours
        drafts.forget_question(self)  # what follows is said to a person
        reply = as_reply(reply or self.message("HANDED_OFF"))
        return await saving.commit(self, IntentResult(reply, handed_off=True))

    async def transaction(self) -> "AsyncConnection":
        """The turn's transaction. On SQLite it holds the write lock until the turn commits."""
        return (await self.lease.begin()).connection

    async def transcript(self, limit: int = 10) -> list[Exchange]:
        return await self.desk.transcript(self.conversation.customer_id, limit)

    # From here on, not part of the public API.

    @property
    def plan(self) -> Mapping[str, "Step"]:
        return flow.plan if (flow := self.flow) else {}

    @property
    def notes(self) -> dict[str, Any]:
        """The open draft's bookkeeping. It never chooses the step."""
        notes: dict[str, Any] = self._row["memo"].setdefault("notes", {})
        return notes

    def flow_message(self, key: str, **values: object) -> str:
        """The open flow's own version of a message (BOOK_CONFIRM for CONFIRM), if it has one."""
        own = f"{self.conversation.intent}_{key}".upper()
        return self.message(own if own in self.business.templates else key, **values)

    def _variable(self, name: str) -> object:
        """From the running step, then the flow, then the slots."""
        if name.startswith("store."):
            return self.store.get(name.removeprefix("store."))
        for scope in self.plan.get(self.step or ""), self.flow:
            if scope and name in scope.variables:
                return scope.variables[name]
        slot = name.removeprefix("slots.")
        return (self.plan[slot].shown(self, slot) or None) if slot in self.plan else None
