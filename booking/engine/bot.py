"""A bot: it opens the database, and holds a customer's conversation for the length of a turn."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, Self, TypeVar, cast

from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db import conversations, outbox
from booking.db.database import Database
from booking.db.leases import Lease, Leases
from booking.db.migrate import ensure_schema
from booking.desk import BaseDesk
from booking.desk.records import conversation_from
from booking.engine import drafts, memory, pipeline
from booking.engine.acts import Act
from booking.engine.context import Context, Handler
from booking.engine.replies import IntentResult, unpack
from booking.engine.script import Script
from booking.engine.turn import Arrival, Delivery, Turn
from booking.engine.wording import Settings
from booking.errors import BookingError
from booking.text import MAX_TEXT_LENGTH, checked_id, checked_json, storable

# A sender's clock may run a little ahead. Beyond this, its time is not believed.
MAX_CLOCK_LEAD = timedelta(minutes=15)
_BREAK = timedelta(hours=2)  # after this, a customer who writes of other things has moved on
_EPOCH = datetime.fromtimestamp(0, UTC)

C = TypeVar("C", bound=Context)
D = TypeVar("D", bound=BaseDesk)


class BaseBot(ABC, Generic[C, D]):
    """All of `booking.Bot` but its arguments, from which that chooses the script."""

    def __init__(
        self,
        url: "str | AsyncEngine | BaseBot[Any, Any]",
        settings: Settings,
        clock: Callable[[], datetime],
        gates: Iterable[Handler],
        fallbacks: Iterable[Handler],
        schema: str | None,
        migrate: bool,
    ) -> None:
        self.id, self.name, self.clock = settings.id, settings.name, clock
        self.zone, self.language = settings.zone, settings.language
        self._url, self._schema, self._migrate = url, schema, migrate
        self._gates, self._fallbacks = list(gates), list(fallbacks)
        self._desk: BaseDesk | None = None

    @abstractmethod
    def _write_script(self) -> Script: ...

    async def __aenter__(self) -> Self:
        if self._desk:
            raise BookingError("This bot is open already.")
        self._script = self._write_script()
        self._script.read_plainly("")  # checks and indexes the language's words
        self._database = self._lent_database() or Database(self._url, self._schema)  # type: ignore[arg-type]
        self._leases = Leases(self._database, self.id)
        try:
            if not isinstance(self._url, BaseBot):
                await ensure_schema(self._database, migrate=self._migrate)
            self._desk = await self._script.open_desk(self._database, self._leases, self._now)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._desk = None
        try:
            await self._leases.drain()
        finally:
            if not isinstance(self._url, BaseBot):
                await self._database.close()

    @property
    def desk(self) -> D:
        """The front desk: the records, apart from any conversation."""
        if not self._desk:
            raise BookingError("The bot is not open. Use `async with Bot(...) as bot:`.")
        return cast(D, self._desk)

    async def handle(
        self,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        deliver: Delivery = False,
        origin: str | None = None,
        acts: Iterable[Act] = (),
    ) -> IntentResult:
        """A turn, answered by the built-in dispatcher. `acts` say what the message is for."""
        message = text, message_id, sent_at, payload, deliver, origin
        async with self._turn(customer_id, *message) as turn:
            return await pipeline.run(turn, self._gates, self._fallbacks, list(acts))

    @asynccontextmanager
    async def turn(
        self,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        deliver: Delivery = False,
        origin: str | None = None,
    ) -> AsyncIterator[C]:
        """Hold this customer's conversation for one message. `deliver` queues the reply too."""
        message = text, message_id, sent_at, payload, deliver, origin
        async with self._turn(customer_id, *message) as turn:
            yield turn.ctx
            if not (turn.result or turn.ctx.previous or turn.failed):
                await turn.ctx.respond(None)

    @asynccontextmanager
    async def _turn(
        self,
        customer_id: str,
        text: str,
        message_id: str | None,
        sent_at: datetime | None,
        payload: Mapping[str, Any] | None,
        deliver: Delivery,
        origin: str | None,
    ) -> AsyncIterator[Turn]:
        received, _ = time.time(), self.desk  # which raises unless the bot is open
        message_id = secrets.token_hex(8) if message_id is None else message_id
        _check_message(customer_id, text, message_id, sent_at, payload)
        attached = None if payload is None else checked_json(dict(payload), "payload")
        kept = storable(text[:MAX_TEXT_LENGTH])
        async with self._leases.hold(customer_id, message_id, self._now(), kept) as lease:
            now = lease.now = self._now()  # the wait for the lease may have been long
            conversation = conversation_from(lease.row, now, customer_id, self.id)
            remembered = memory.load(conversation.memo, now.timestamp())
            sent = sent_at if sent_at and sent_at <= now + MAX_CLOCK_LEAD else now
            arrival = Arrival(
                text=kept,
                message_id=message_id,
                payload=attached,
                origin=origin,
                now=now,
                sent_at=sent,
                received=received,
                deliver=deliver,
                is_too_long=len(text) > MAX_TEXT_LENGTH,
                is_first=not (remembered.sent or remembered.expired or lease.row["prompt"]),
                is_late=bool(sent_at) and min(sent, now).timestamp() < remembered.sent,
                is_after_a_break=now - (conversation.updated_at or now) > _BREAK,
            )
            turn = Turn(self._script, lease, conversation, remembered, arrival)
            ctx = self._script.context(turn, self)
            if lease.row["seen"]:
                ctx.previous = await self._first_result(ctx, lease)
            else:
                drafts.arrive(turn, is_timed=sent_at is not None)
                if turn.draft.summary and await self._is_still_in_the_outbox(turn):
                    drafts.pass_over_question(turn)
                if conversation.handed_off_until and not arrival.is_too_long:
                    self._script.overhear(ctx)
            yield turn

    def _now(self) -> datetime:
        now = self.clock()
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise BookingError("clock() must return an aware datetime, as datetime.now(UTC) does.")
        return now.astimezone(UTC)

    def _lent_database(self) -> Database | None:
        if not isinstance(lender := self._url, BaseBot):
            return None
        if not lender._desk:
            raise BookingError("Open the bot whose database this one shares first.")
        if self._schema and self._schema != lender._database.schema:
            raise BookingError("Bots that share a database share its schema too.")
        database: Database = lender._database
        return database

    async def _is_still_in_the_outbox(self, turn: Turn) -> bool:
        """Whether the last reply is yet to be sent, by this bot or by the one in front of it."""
        senders = [self._url.id] if isinstance(self._url, BaseBot) else []
        if turn.arrival.deliver and turn.arrival.deliver != "receipts":
            senders.append(self.id)
        keys = {"customer_id": turn.conversation.customer_id, "businesses": senders}
        return bool(senders and await self._database.run(outbox.IS_UNSEEN, **keys))

    async def _first_result(self, ctx: Context, lease: Lease) -> IntentResult:
        """The stored result of a message that was seen before."""
        rows = await self._database.run(conversations.MESSAGE, **lease.keys)
        result, references = unpack(*rows[0].values()) if rows else (IntentResult(), [])
        return replace(result, appointments=await self._script.recall(ctx, references))


def _check_message(
    customer_id: object, text: object, message_id: object, sent_at: datetime | None, payload: object
) -> None:
    checked_id(customer_id, "customer_id")
    checked_id(message_id, "message_id")
    if not isinstance(text, str):
        raise BookingError(f'text must be a string, not {type(text).__name__}; pass "" for none.')
    is_aware = isinstance(sent_at, datetime) and sent_at.utcoffset() is not None
    if sent_at is not None and not (is_aware and sent_at >= _EPOCH):
        raise BookingError("sent_at must be an aware datetime since 1970, or None.")
    if payload is not None and not isinstance(payload, Mapping):
        raise BookingError("payload must be a dict of JSON values, or None.")
