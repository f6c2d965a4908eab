"""One turn, as handlers and steps see it."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from booking import drafts
from booking.business import Business
from booking.errors import BookingError
from booking.reading import read
from booking.reading.result import Reading
from booking.replies import Exchange, IntentResult, Invalid, Option, Reply, as_reply, pack
from booking.text import checked_json, storable, words
from booking.wording import Wording

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection

    from booking.calendar import Calendar
    from booking.db.leases import Lease
    from booking.db.models import Appointment, Conversation
    from booking.desk import Desk
    from booking.flow import Flow
    from booking.steps import Step

T = TypeVar("T")
Slots = dict[str, Any]
Handler = Callable[["IntentContext"], Awaitable[IntentResult | None]]
_OPEN_TO_HOSTS = ("slots_filled", "paused", "store")


async def settled(value: T | Awaitable[T]) -> T:
    """Lets a callback be plain or async."""
    return await value if inspect.isawaitable(value) else value


@dataclass(eq=False, repr=False, kw_only=True)
class IntentContext:
    text: str
    message_id: str
    payload: dict[str, Any] | None
    now: datetime
    sent_at: datetime
    business: Business
    conversation: "Conversation"
    flows: Mapping[str, "Flow"]
    desk: "Desk"
    previous: IntentResult | None = None
    # Called with the reply and the built-in messages in it, by name, before the turn commits.
    rewrite: Callable[[Reply, Mapping[str, str]], Awaitable[Reply]] | None = None

    # From here on, the engine's own record of the turn: not part of the public API.
    lease: "Lease"
    calendar: "Calendar"
    is_too_long: bool = False
    is_first: bool = False  # the customer has not written before
    is_late: bool = False  # sent before a message that has been applied
    direct: bool = False  # `text` is an option's value, or the host's, for one slot alone
    asked: str | None = None  # the question that this message answers
    step: str | None = None  # the slot whose step is running
    heard: bool = False  # some step or handler made sense of the message
    said_yes: bool = False
    answered_aside: bool = False
    checked: str | None = None  # the fingerprint of the slots when they were last rechecked
    appointment: "Appointment | None" = None
    ended: bool = False
    understood: bool = True
    result: IntentResult | None = None
    failed: bool = False

    def __post_init__(self) -> None:
        self.language = self.business.language
        self.wording = Wording(self.business, self.now, self._variable)
        self.message = self.wording.message
        self.said: list[Reply] = []
        self.refusals: dict[str, Invalid] = {}
        self.unread: dict[str, Invalid] = {}
        self._readings: dict[tuple[str, str | None], Reading] = {}
        self._words: tuple[str, list[str]] = ("", [])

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
        return self.conversation.memo.get("focus")

    @property
    def flow(self) -> "Flow | None":
        return self.flows.get(self.conversation.intent or "")

    def say(self, text: Reply | str) -> None:
        """Put a line in front of this turn's reply."""
        self.said.append(as_reply(text))

    async def respond(self, reply: Reply | str | None, *, understood: bool = True) -> IntentResult:
        """Commit the turn with this reply. None is silence."""
        return await self.commit(
            IntentResult(as_reply(reply) if reply else None, understood=understood)
        )

    def render(self, template: str) -> str:
        """Fill in a template's {variables}. Never pass a customer's text as the template."""
        return self.wording.render(template)

    async def proceed(self) -> IntentResult:
        """Commit the turn with what was said, followed by the open flow's next question."""
        if self.previous or not self.flow:
            return await self.respond(Reply("") if self.said else None)
        async with self.undoable():
            return await self.flow.proceed(self)

    async def start(self, flow: str, slots: Mapping[str, Any] | None = None) -> IntentResult:
        """Open, continue or resume a flow, offer it `slots` as if typed, and proceed."""
        async with self.undoable():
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
        self.conversation.memo[
            "notes"
        ] = {}  # what follows is said to a person, not to our question
        reply = as_reply(reply or self.message("HANDED_OFF"))
        return await self.commit(IntentResult(reply, handed_off=True))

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
        notes: dict[str, Any] = self.conversation.memo.setdefault("notes", {})
        return notes

    @property
    def words(self) -> list[str]:
        if self._words[0] != self.text:
            self._words = self.text, words(self.text)
        return self._words[1]

    @property
    def reading(self) -> Reading:
        key = self.text, self.asked
        if key not in self._readings:
            now = self.sent_at.astimezone(self.business.zone)
            self._readings[key] = read(self.text, locale=self.language, now=now, asked=self.asked)
        return self._readings[key]

    def is_only(self, phrases: str) -> bool:
        """Whether the whole message is one of the language's phrases of that name."""
        return self.language.phrases[phrases].is_whole(self.words, self.language.filler)

    def mentions(self, phrases: str) -> bool:
        return bool(self.language.phrases[phrases].score(self.words))

    def flow_message(self, key: str, **values: object) -> str:
        """The open flow's own version of a message (BOOK_CONFIRM for CONFIRM), if it has one."""
        own = f"{self.conversation.intent}_{key}".upper()
        return self.message(own if own in self.business.templates else key, **values)

    @contextmanager
    def as_answer(self, slot: str | None, text: str, *, direct: bool = True) -> Iterator[None]:
        before = self.asked, self.text, self.direct
        self.asked, self.text, self.direct = slot, text, direct
        try:
            yield
        finally:
            self.asked, self.text, self.direct = before

    @asynccontextmanager
    async def undoable(self) -> AsyncIterator[None]:
        """A host that catches a handler's error must not then commit half of its work."""
        self._refuse_second_answer()
        before, said = self._state(), len(self.said)
        memo = msgspec.json.encode(before["memo"])
        try:
            yield
        except BaseException:
            if not self.result:
                self.failed, self.ended, self.appointment = True, False, None
                del self.said[said:]
                for column, value in (before | {"memo": msgspec.json.decode(memo)}).items():
                    setattr(self.conversation, column, value)
                await self.lease.roll_back()
            raise

    async def commit(self, result: IntentResult) -> IntentResult:
        if self.previous:
            return replace(self.previous, duplicate=True)
        self._refuse_second_answer()
        self.failed = True  # until it is saved
        result = replace(
            result,
            reply=result.reply and await self._whole(result.reply),
            clear_state=result.clear_state or (self.ended and not self.flow),
            understood=result.understood and self.understood,
            appointment=result.appointment or self.appointment,
        )
        reply = result.reply and result.reply.text
        await self.lease.save(**self._state(), reply=reply, outcome=pack(result))
        self.result, self.failed = result, False
        return result

    def _refuse_second_answer(self) -> None:
        if self.result:
            raise BookingError(
                "This turn has its reply already. Use ctx.say() to add a line first."
            )

    def _state(self) -> dict[str, Any]:
        conversation = self.conversation
        state = {name: checked_json(getattr(conversation, name), name) for name in _OPEN_TO_HOSTS}
        memo = {key: value for key, value in conversation.memo.items() if value}
        until = conversation.handed_off_until
        return state | {"intent": conversation.intent, "handed_off_until": until, "memo": memo}

    async def _whole(self, last: Reply) -> Reply:
        expired = (
            [Reply(self.message("EXPIRED"))] if self.conversation.memo.pop("expired", 0) else []
        )
        parts = [*expired, *self.said, last]
        options = next((part.options for part in reversed(parts) if part.options), ())
        reply = Reply("\n".join(part.text for part in parts if part.text), options)
        if self.rewrite and not self.lease.transaction:  # never keep a lock waiting
            used = {key: text for key, text in self.wording.used.items() if text in reply.text}
            reply = await self.rewrite(reply, used)
        options = [Option(storable(each.label), storable(each.value)) for each in reply.options]
        return Reply(storable(reply.text), options)

    def _variable(self, name: str) -> object:
        """From the running step, then the flow, then the slots."""
        if name.startswith("store."):
            return self.store.get(name.removeprefix("store."))
        for scope in self.plan.get(self.step or ""), self.flow:
            if scope and name in scope.variables:
                return scope.variables[name]
        slot = name.removeprefix("slots.")
        return (self.plan[slot].shown(self, slot) or None) if slot in self.plan else None
