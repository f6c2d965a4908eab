"""`Bot`: a turn's claim and save, around the handlers."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Self

from sqlalchemy.ext.asyncio import AsyncEngine

from booking.appointments import prompts
from booking.appointments.business import Business
from booking.appointments.desk import Desk
from booking.appointments.edits import check_against_stored
from booking.appointments.flows.definitions import script_for
from booking.appointments.schedule.calendar import Calendar
from booking.appointments.schedule.search import Searches
from booking.appointments.sql import appointments
from booking.db import conversations, outbox
from booking.db.database import Database
from booking.db.leases import Lease, Leases
from booking.db.migrate import ensure_schema
from booking.desk.records import conversation_from
from booking.engine import drafts, pipeline
from booking.engine.context import Handler, IntentContext, turn_of
from booking.engine.flow import Flow
from booking.engine.given import GivenAct
from booking.engine.replies import IntentResult, unpack
from booking.engine.turn import Turn
from booking.errors import BookingError
from booking.reading import read
from booking.text import MAX_TEXT_LENGTH, checked_id, checked_json, storable

# A sender's clock may run a little ahead. Beyond this, its time is not believed.
MAX_CLOCK_LEAD = timedelta(minutes=15)
_EPOCH = datetime.fromtimestamp(0, UTC)


def _utc_now() -> datetime:
    return datetime.now(UTC)


class Bot:
    """One business's bot on one database. Open it with `async with`, once in each process."""

    def __init__(
        self,
        url: "str | AsyncEngine | Bot",
        business: Business,
        *,
        flows: Iterable[Flow] = (),
        clock: Callable[[], datetime] = _utc_now,
        gates: Iterable[Handler] = (),
        fallbacks: Iterable[Handler] = (),
        schema: str | None = None,
        migrate: bool = True,
    ) -> None:
        if not isinstance(business, Business):
            raise BookingError('business must be a Business, as from Business.load("file.toml").')
        self.business, self.clock = business, clock
        self._url, self._schema, self._migrate = url, schema, migrate
        self._given_flows = list(flows)
        self._gates, self._fallbacks = list(gates), list(fallbacks)
        self._desk: Desk | None = None

    async def __aenter__(self) -> Self:
        if self._desk:
            raise BookingError("This bot is open already.")
        read("", locale=self.business.language, now=_EPOCH)  # checks and indexes its words
        self._script = script_for(self.business, self._given_flows)
        self._searches = Searches(self.business)
        self._database = await self._open_database()
        self._leases = Leases(self._database, self.business.id)
        self._desk = Desk(
            self._database, self._leases, self.business, self._script.flows, self._now
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._desk = None
        try:
            await self._leases.drain()
        finally:
            if not isinstance(self._url, Bot):
                await self._database.close()

    async def _open_database(self) -> Database:
        if isinstance(self._url, Bot):
            lender = self._url
            if not lender._desk:
                raise BookingError("Open the bot whose database this one shares first.")
            if self._schema and self._schema != lender._database.schema:
                raise BookingError("Bots that share a database share its schema too.")
            await check_against_stored(lender._database, self.business, self._now())
            return lender._database
        database = Database(self._url, self._schema)
        try:
            await ensure_schema(database, migrate=self._migrate)
            await check_against_stored(database, self.business, self._now())
        except BaseException:
            await database.close()
            raise
        return database

    @property
    def desk(self) -> Desk:
        """The front desk: the calendar and the records, apart from any conversation."""
        if not self._desk:
            raise BookingError("The bot is not open. Use `async with Bot(...) as bot:`.")
        return self._desk

    async def handle(
        self,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        deliver: bool | Literal["receipts"] = False,
        acts: Iterable[GivenAct] = (),
    ) -> IntentResult:
        """A turn, answered by the built-in dispatcher. `acts` say what the message is for."""
        async with self.turn(
            customer_id,
            text,
            message_id=message_id,
            sent_at=sent_at,
            payload=payload,
            deliver=deliver,
        ) as ctx:
            return await pipeline.run(
                turn_of(ctx), gates=self._gates, fallbacks=self._fallbacks, acts=list(acts)
            )

    @asynccontextmanager
    async def turn(
        self,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        deliver: bool | Literal["receipts"] = False,
    ) -> AsyncIterator[IntentContext]:
        """Hold this customer's conversation for one message. `deliver` queues the reply too."""
        desk = self.desk
        checked_id(customer_id, "customer_id")
        message_id = secrets.token_hex(8) if message_id is None else message_id
        checked_id(message_id, "message_id")
        _check_message(text, sent_at, payload)
        attached = None if payload is None else checked_json(dict(payload), "payload")
        kept = storable(text[:MAX_TEXT_LENGTH])
        async with self._leases.hold(customer_id, message_id, self._now(), kept) as lease:
            now = lease.now = self._now()  # the wait for the lease may have been long
            ctx = IntentContext(
                text=kept,
                message_id=message_id,
                payload=attached,
                now=now.astimezone(self.business.zone),
                sent_at=_believed(sent_at, now),
                business=self.business,
                conversation=conversation_from(lease.row, now, customer_id, self.business.id),
                flows=self._script.flows,
                desk=desk,
            )
            calendar = Calendar(self._database, self.business, now, self._searches)
            calendar.asker = customer_id
            turn = Turn(ctx, self._script, lease, calendar)
            turn.is_too_long = len(text) > MAX_TEXT_LENGTH
            turn.delivers_receipts = deliver == "receipts"
            turn.delivers = bool(deliver) and not turn.delivers_receipts
            if lease.row["seen"]:
                ctx.previous = await self._first_result(turn.calendar, lease)
            else:
                drafts.arrive(turn, is_timed=sent_at is not None)
                prompts.take_in(turn)
                if await self._is_summary_unseen(turn):
                    prompts.pass_over_question(turn)
            yield ctx
            if not (turn.result or ctx.previous or turn.failed):
                await ctx.respond(None)

    def _now(self) -> datetime:
        now = self.clock()
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise BookingError("clock() must return an aware datetime, as datetime.now(UTC) does.")
        return now.astimezone(UTC)

    async def _is_summary_unseen(self, turn: Turn) -> bool:
        """Whether the summary is still in this bot's outbox, or in that of the bot in front."""
        senders = []
        if isinstance(self._url, Bot):
            senders.append(self._url.business.id)
        if turn.delivers:
            senders.append(self.business.id)
        if not senders or not turn.draft.summary:
            return False
        keys = {"customer_id": turn.conversation.customer_id, "businesses": senders}
        return bool(await self._database.run(outbox.IS_UNSEEN, **keys))

    async def _first_result(self, calendar: Calendar, lease: Lease) -> IntentResult:
        """The stored result of a message that was seen before, with its appointments as of now."""
        rows = await self._database.run(conversations.MESSAGE, **lease.keys)
        result, ids = unpack(*rows[0].values()) if rows else (IntentResult(), [])
        made = [row for id in ids for row in await calendar.select(appointments.ONE, id=id)]
        return replace(result, appointments=made)


def _believed(sent_at: datetime | None, now: datetime) -> datetime:
    return sent_at if sent_at and sent_at <= now + MAX_CLOCK_LEAD else now


def _check_message(text: object, sent_at: datetime | None, payload: object) -> None:
    if not isinstance(text, str):
        raise BookingError(f'text must be a string, not {type(text).__name__}; pass "" for none.')
    is_aware = isinstance(sent_at, datetime) and sent_at.utcoffset() is not None
    if sent_at is not None and not (is_aware and sent_at >= _EPOCH):
        raise BookingError("sent_at must be an aware datetime since 1970, or None.")
    if payload is not None and not isinstance(payload, Mapping):
        raise BookingError("payload must be a dict of JSON values, or None.")
