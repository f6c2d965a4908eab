"""`Switchboard`: a front bot that passes each message to one business's bot.

A message is three commits: its route, the business's turn, and the front's turn around both. The
route is written first, so after a crash at any point the redelivery reaches the same business,
which knows the message id.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec

from booking import (
    BookingError,
    Bot,
    Flow,
    IntentContext,
    IntentResult,
    Outgoing,
    Reply,
    Step,
    TryAgain,
)
from booking.contrib.businesses import buttons, folders
from booking.contrib.businesses.delivery import Delivery
from booking.contrib.businesses.members import Member, first_result
from booking.contrib.businesses.plugins import load_plugin
from booking.contrib.businesses.routing import Router
from booking.contrib.businesses.state import FLOW, Route
from booking.contrib.businesses.wording import Wording
from booking.toolkit import Reader

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

    from booking import Desk

_utc_now = partial(datetime.now, UTC)


class Switchboard:
    """Serves every business in `folder`. `shared` is handed to each plugin as it is."""

    def __init__(
        self,
        url: "str | AsyncEngine",
        folder: str | PathLike[str],
        *,
        shared: object = None,
        clock: Callable[[], datetime] = _utc_now,
        schema: str | None = None,
        migrate: bool = True,
    ) -> None:
        settings = folders.load_settings(Path(folder))
        self._businesses = folders.load_businesses(Path(folder), settings.id)
        self.business = folders.front_business(settings, list(self._businesses.values()))
        self.clock = clock
        self.bots: dict[str, Bot] = {}
        self._shared = shared
        self._wording = Wording(self.business.locale, settings.messages)
        self._members: dict[str, Member] = {}
        self._front = Bot(
            url,
            self.business,
            flows=[Flow(FLOW, ["business"], {"business": Step(ask="Which business?")})],
            clock=lambda: self.clock(),
            schema=schema,
            migrate=migrate,
        )
        routes = replace(self.business, id=self.business.id + folders.ROUTES_SUFFIX)
        self._routes = Bot(self._front, routes, clock=self._front.clock)
        self._delivery = Delivery(self._front, self.bots)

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
            reader = Reader(businesses, flows)
            self._router = Router(self._members, self._wording, reader)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    @property
    def desk(self) -> "Desk":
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
    ) -> IntentResult:
        """A turn, answered by the business that it is for, or by asking which that is."""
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
            if route is None:
                decision = await self._router.decide(ctx)
                if isinstance(decision, Reply):
                    return await ctx.respond(replace(decision, lasting=""))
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
                acts=self._members[route.business].acts_for(route, text),
            )
            return await self._pass_back(ctx, route, result)

    async def claim_outgoing(
        self, *, prefix: str = "", limit: int = 100, retry_after: timedelta = timedelta(minutes=10)
    ) -> list[Outgoing]:
        """As `desk.claim_outgoing`, with each customer's messages in order across businesses."""
        return await self._delivery.claim(prefix, limit, retry_after)

    async def acknowledge(self, token: str) -> bool:
        return await self._delivery.acknowledge(token)

    async def fail(self, token: str, reason: str, *, retry_after: timedelta | None = None) -> bool:
        return await self._delivery.fail(token, reason, retry_after)

    async def forget(self, customer_id: str) -> bool:
        """Erase a person at every business and at the front. False if nothing was known."""
        return any([await bot.desk.forget(customer_id) for bot in self._every_bot()])

    async def prune(self, days: int = 30) -> dict[str, int]:
        """`desk.prune` at every business and at the front, with the counts added up."""
        total: Counter[str] = Counter()
        for bot in self._every_bot():
            total.update(await bot.desk.prune(days))
        return dict(total)

    def _every_bot(self) -> list[Bot]:
        return [*self.bots.values(), self._routes, self._front]

    async def _open_members(self, opened: AsyncExitStack) -> None:
        problems = []
        for folder, business in self._businesses.items():
            try:
                plugin = await load_plugin(folder, business, self._shared)
                member = Member(self._front, business, plugin)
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
        if not (record and record.reply):
            return None
        try:
            route = msgspec.json.decode(record.reply.text, type=Route)
        except msgspec.DecodeError:  # edited, or blanked by pruning
            return None
        return route if route.business in self.bots else None

    async def _again(
        self, ctx: IntentContext, front: IntentResult, route: Route | None
    ) -> IntentResult:
        """The front has the reply as it was sent; the business has the rest of the result."""
        customer_id = ctx.conversation.customer_id
        own = route and await first_result(self.bots[route.business], customer_id, ctx.message_id)
        return replace(own or front, reply=front.reply, duplicate=True)

    async def _pass_back(
        self, ctx: IntentContext, route: Route, result: IntentResult
    ) -> IntentResult:
        reply = result.reply
        if route.drops and reply:
            ctx.say(reply.text)
            reply = self._router.ask_anew(ctx)
        else:
            has_switched = self._router.follow(ctx, route, result)
            reply = self._relayed(ctx, route, result, has_switched=has_switched)
            if reply and (question := await self._router.ask_for_the_next(ctx, result)):
                text = f"{reply.text}\n{question.text}"
                reply = Reply(text, question.options, lasting=reply.text)
        ctx.appointment = result.appointment
        sent = await ctx.respond(reply, understood=result.understood)
        # The business's duplicate is the retry after a crash, whose reply nobody has had yet.
        return replace(result, reply=sent.reply, duplicate=False)

    def _relayed(
        self, ctx: IntentContext, route: Route, result: IntentResult, *, has_switched: bool
    ) -> Reply | None:
        if not (reply := result.reply):
            return Reply(route.preface) if route.preface else None
        ctx.say(route.preface)
        name = self.bots[route.business].business.name
        if has_switched and name not in reply.text and len(self.bots) > 1:
            ctx.say(self._wording.message("NOW_WITH", business=name))
        if result.duplicate and not result.appointment:  # it may have been a question
            reply = replace(reply, lasting="")
        return buttons.with_tags(ctx, route.business, reply)
