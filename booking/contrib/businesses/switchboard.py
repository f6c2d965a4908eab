"""`Switchboard`: a front bot that passes each message to one business's bot.

A message is three commits: its route, the business's turn, and the front's turn around both. The
route is written first, so after a crash at any point the redelivery reaches the same business,
which knows the message id. An outgoing message is in the outbox of the business that it speaks
for, or else in the front's.
"""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from sqlalchemy.ext.asyncio import AsyncEngine

from booking import (
    BookingError,
    Bot,
    Business,
    Desk,
    Flow,
    IntentContext,
    IntentResult,
    Outgoing,
    Reply,
    Step,
    TryAgain,
)
from booking.contrib.businesses import addressees, buttons, calendars, folders, routing
from booking.contrib.businesses.caller import Caller
from booking.contrib.businesses.members import Member, first_result
from booking.contrib.businesses.plugins import Handler, load_plugin
from booking.contrib.businesses.state import FLOW, Route, State
from booking.toolkit import Reader


class Switchboard:
    """Serves every business in `folder`. `fallbacks(business)` follow each plugin's own."""

    def __init__(
        self,
        url: str | AsyncEngine,
        folder: str | PathLike[str],
        *,
        shared: object = None,
        fallbacks: Callable[[Business], Sequence[Handler]] | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        schema: str | None = None,
        migrate: bool = True,
    ) -> None:
        settings = folders.load_settings(Path(folder))
        self._businesses = folders.load_businesses(Path(folder), settings.id)
        self.business = folders.front_business(settings, list(self._businesses.values()))
        self.clock = clock
        self.bots: dict[str, Bot] = {}
        self._shared, self._fallbacks = shared, fallbacks or (lambda _: ())
        self._wording = folders.wording(self.business.locale, settings.messages)
        self._members: dict[str, Member] = {}
        self._front = front = Bot(
            url,
            self.business,
            flows=[Flow(FLOW, ["business"], {"business": Step(ask="Which business?")})],
            clock=lambda: self.clock(),
            schema=schema,
            migrate=migrate,
        )
        self.id, self.name = front.id, front.name
        self.zone, self.language = front.zone, front.language
        self._routes = Bot(front, id=self.id + folders.ROUTES_SUFFIX, clock=front.clock)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as opened:
            await opened.enter_async_context(self._front)
            await opened.enter_async_context(self._routes)
            opened.callback(self._members.clear)
            opened.callback(self.bots.clear)
            await self._open_members(opened)
            flows = [flow for member in self._members.values() for flow in member.flows.values()]
            own_locale = self.business.locale
            businesses = sorted(self._businesses.values(), key=lambda b: b.locale != own_locale)
            self._reader = Reader(businesses, flows)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    @property
    def desk(self) -> Desk:
        """The front's, whose transcript is the whole conversation. Calendars are in `bots`."""
        return self._front.desk

    async def handle(
        self,
        customer_id: str,
        text: str,
        *,
        message_id: str | None = None,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        deliver: bool | Literal["receipts"] = False,
        origin: str | None = None,
    ) -> IntentResult:
        """A turn, answered by the business that it is for, or by asking which that is."""
        received = time.time()
        async with self._front.turn(
            customer_id,
            text,
            message_id=message_id,
            sent_at=sent_at,
            payload=payload,
            deliver=deliver,
        ) as ctx:
            route = await self._recorded_route(ctx) if message_id else None
            if ctx.previous:
                return await self._again(ctx, ctx.previous, route)
            state = State.of(ctx, self._members)
            caller = Caller(ctx, state, self._members, self._wording, self._reader, received)
            if route is None:
                decision = await routing.decide(caller)
                if isinstance(decision, Reply):
                    return await caller.respond(replace(decision, lasting=""))
                route = decision
                if message_id:  # without an id there can be no redelivery
                    await self._record(ctx, route)
            text = text if route.text is None else route.text
            result = await self.bots[route.business].handle(
                customer_id,
                text,
                message_id=ctx.message_id,
                sent_at=route.sent_at or sent_at,
                payload=route.payload or payload,
                origin=origin,
                acts=self._members[route.business].acts_for(route, text),
            )
            return await self._pass_back(caller, route, result)

    async def claim_outgoing(
        self,
        *,
        prefix: str = "",
        limit: int = 100,
        retry_after: timedelta = timedelta(minutes=10),
        failed: bool = False,
    ) -> list[Outgoing]:
        """As `desk.claim_outgoing`, with each customer's messages in order across businesses."""
        everyone, claimed = [self._front.id, *self.bots], list[Outgoing]()
        for id in everyone:
            claimed += await self._sender(id).desk.claim_outgoing(
                prefix=prefix,
                limit=limit - len(claimed),
                retry_after=retry_after,
                failed=failed,
                in_order_with=everyone,
            )
        return [await self._passed_on(each) for each in sorted(claimed, key=lambda each: each.id)]

    async def acknowledge(self, token: str) -> bool:
        own, _, business = token.partition("@")
        return await self._sender(business).desk.acknowledge(own)

    async def fail(self, token: str, reason: str, *, retry_after: timedelta | None = None) -> bool:
        own, _, business = token.partition("@")
        return await self._sender(business).desk.fail(own, reason, retry_after=retry_after)

    async def bounce(
        self, message: Outgoing, reason: str, *, retry_after: timedelta | None = None
    ) -> None:
        await self._front.desk.bounce(message, reason, retry_after=retry_after)

    def button(self, business: str, value: str) -> str:
        """The value for a button of the host's own that must reach this business."""
        return buttons.tag(business, value)

    async def forget(self, customer_id: str, *, business: str | None = None) -> bool:
        """Erase a person at the front, and at one business or all. False if nothing was known."""
        bots = [*self.bots.values()] if business is None else [self.bots[business]]
        bots += [self._routes, self._front]
        return any([await bot.desk.forget(customer_id) for bot in bots])

    async def change_id(self, old: str, new: str) -> None:
        """`desk.change_id` everywhere. The front is last, since its notes say who is who."""
        for bot in [*self.bots.values(), self._routes, self._front]:
            await bot.desk.change_id(old, new)

    async def prune(self, days: int = 30) -> dict[str, int]:
        """`desk.prune` at every business and at the front, with the counts added up."""
        total: Counter[str] = Counter()
        for bot in [*self.bots.values(), self._routes, self._front]:
            total.update(await bot.desk.prune(days))
        return dict(total)

    async def _open_members(self, opened: AsyncExitStack) -> None:
        problems = []
        for folder, business in self._businesses.items():
            try:
                plugin = await load_plugin(folder, business, self._shared)
                member = Member(self._front, business, plugin, self._fallbacks(business))
                self.bots[business.id] = await opened.enter_async_context(member.bot)
                self._members[business.id] = member
            except TryAgain:
                raise
            except BookingError as error:
                problems.append(str(error) if str(folder) in str(error) else f"{folder}: {error}")
        if problems:
            raise BookingError("\n".join(problems))

    async def _record(self, ctx: IntentContext, route: Route) -> None:
        customer_id = ctx.conversation.customer_id
        async with self._routes.turn(customer_id, "", message_id=ctx.message_id) as record:
            await record.respond(msgspec.json.encode(route).decode())

    async def _recorded_route(self, ctx: IntentContext) -> Route | None:
        record = await first_result(self._routes, ctx.conversation.customer_id, ctx.message_id)
        with suppress(msgspec.DecodeError):  # edited, or blanked by pruning
            if record and record.reply:
                route = msgspec.json.decode(record.reply.text, type=Route)
                return route if route.business in self.bots else None
        return None

    async def _again(
        self, ctx: IntentContext, front: IntentResult, route: Route | None
    ) -> IntentResult:
        """The front has the reply as it was sent; the business has the rest of the result."""
        customer_id = ctx.conversation.customer_id
        own = route and await first_result(self.bots[route.business], customer_id, ctx.message_id)
        return replace(own or front, reply=front.reply, duplicate=True)

    async def _pass_back(self, caller: Caller, route: Route, result: IntentResult) -> IntentResult:
        ctx, reply = caller.ctx, result.reply or (Reply("") if route.preface else None)
        name = caller.name_of(route.business)
        needs_naming = reply and name not in reply.text and len(self.bots) > 1
        ctx.say(route.preface)
        if route.drops and reply:
            ctx.say(reply.text)
            caller.state = State()
            reply = caller.ask_which_business()
        elif caller.follow(route, result) and needs_naming:
            ctx.say(caller.message("NOW_WITH", business=name))
        addressees.note_contact(ctx, route.business)
        if reply and not route.drops:
            if result.duplicate and not result.appointment:  # it may have been a question
                reply = replace(reply, lasting="")
            reply = buttons.with_tags(ctx, route.business, reply)
            if question := await calendars.ask_for_the_next(caller, result):
                text = f"{reply.text}\n{question.text}"
                reply = Reply(text, question.options, lasting=reply.text)
            elif not route.preface:  # what speaks of other businesses stays the front's
                ctx.speaker = route.business
        ctx.appointment = result.appointment
        sent = await caller.respond(reply, result.understood)
        # The business's duplicate is the retry after a crash, whose reply nobody has had yet.
        return replace(result, reply=sent.reply, duplicate=False)

    async def _passed_on(self, message: Outgoing) -> Outgoing:
        """An unprompted one joins the whole conversation. Its text and buttons name its sender."""
        reply, sender = message.reply, self.bots.get(message.business)
        if sender and message.kind != "reply":
            if len(self.bots) > 1 and sender.name not in reply.text:
                reply = replace(reply, text=f"{sender.name}: {reply.text}")
            message_id = f"outbox:{message.id:012}"
            async with self._front.turn(message.customer_id, "", message_id=message_id) as ctx:
                addressees.note_contact(ctx, message.business)
                await ctx.respond(reply := buttons.with_tags(ctx, message.business, reply))
        return replace(message, token=f"{message.token}@{message.business}", reply=reply)

    def _sender(self, business: str) -> Bot:
        if business not in self.bots and business != self._front.id:
            raise BookingError("That is not the token of one of this switchboard's messages.")
        return self.bots.get(business, self._front)
