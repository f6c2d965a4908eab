"""The page behind a private link, which moves or cancels one visit through the usual flows.

It speaks in its customer's conversation, so the business's rules hold as in the chat. That is why
it takes buttons alone, and shows a reply only while that is about the visit: words could ask
for anything that the customer has.
"""

import re
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import IntentContext, IntentResult, Reply, handle_cancel, handle_reschedule
from booking.contrib import links
from booking.contrib.links import Visit
from booking.contrib.web import bodies, page, responses, view
from booking.contrib.web.bots import AnyBot, by_business
from booking.contrib.web.rate_limit import VisitorLimits

HEADER = "Booking-Link"
_HANDLERS = {"reschedule": handle_reschedule, "cancel": handle_cancel}
_PICKED_DAY = re.compile(r"reschedule:date:[0-9]{4}-[0-9]{2}-[0-9]{2}")


class _Refused(Exception):
    """Leaves the turn without storing it. Its argument names one of the page's words."""


class VisitPage:
    def __init__(self, bot: AnyBot, limits: VisitorLimits, has_email: bool) -> None:
        self._bot, self._limits, self._has_email = bot, limits, has_email

    async def home(self, request: Request) -> Response:
        return responses.respond(page.html("visit", self._bot.business), "text/html")

    async def show(self, request: Request) -> Response:
        self._limits.reads.count(request)
        return responses.json({"appointments": self._cards(await self._required(request))})

    async def change(self, request: Request) -> Response:
        self._limits.messages.count(request)
        visit = await self._required(request)
        message = await bodies.from_a_page(request)
        try:
            answer = await self._turn(visit, message)
        except _Refused as refusal:
            answer = self._in_own_words(str(refusal))
        return responses.json(answer | {"appointments": self._cards(await self._find(request))})

    async def _turn(self, visit: Visit, message: bodies.VisitorMessage) -> dict[str, Any]:
        async with visit.bot.turn(
            visit.customer_id,
            message.text,
            message_id=_id_prefix(visit) + message.message_id[:64],
            deliver="receipts" if self._has_email else False,
        ) as ctx:
            result = ctx.previous or await _HANDLERS[await _flow_for(ctx, visit)](ctx)
        return self._answer(ctx, visit, result)

    def _answer(self, ctx: IntentContext, visit: Visit, result: IntentResult) -> dict[str, Any]:
        if result.reply and _is_about(ctx, visit):
            is_moving = ctx.conversation.intent == "reschedule"
            return {"reply": result.reply, "picks_day": is_moving}
        if result.reply and not ctx.flow and not ctx.previous:
            return {"reply": Reply(result.reply.text)}
        # Another draft may have resumed, and then its question is part of the reply.
        return self._in_own_words("changed" if result.appointment else "unchanged")

    def _in_own_words(self, key: str) -> dict[str, Any]:
        return {"reply": Reply(page.words_for(self._bot.business)[key])}

    def _cards(self, visit: Visit | None) -> list[view.Json]:
        if not visit:
            return []
        named = len(by_business(self._bot)) > 1
        return [view.card(visit.bot.business, visit.parts, names_business=named)]

    async def _find(self, request: Request) -> Visit | None:
        token = request.headers.get(HEADER, "")
        return await links.visit_of(self._bot.desk, by_business(self._bot), token)

    async def _required(self, request: Request) -> Visit:
        if not (visit := await self._find(request)):
            raise HTTPException(404, "The link is wrong, or its appointment is over or cancelled.")
        return visit


async def _flow_for(ctx: IntentContext, visit: Visit) -> str:
    """The flow that the button belongs to, if this link may press it."""
    if ctx.conversation.handed_off_until:
        raise _Refused("with_a_person")
    for flow in _HANDLERS:
        if any(ctx.text == f"{flow}:start:id{part.id}" for part in visit.parts):
            return flow
    if _is_about(ctx, visit) and await _is_on_offer(ctx, visit):
        return str(ctx.conversation.intent)
    raise _Refused("try_anew")


async def _is_on_offer(ctx: IntentContext, visit: Visit) -> bool:
    if ctx.conversation.intent == "reschedule" and _PICKED_DAY.fullmatch(ctx.text):
        return True
    last = await ctx.transcript(1)
    options = last[0].reply.options if last and last[0].reply else ()
    is_own = last and last[0].message_id.startswith(_id_prefix(visit))
    return bool(is_own) and any(option.value == ctx.text for option in options)


def _id_prefix(visit: Visit) -> str:
    """A repeated id gets its first reply again, which must not be one from elsewhere."""
    return f"link:{visit.number}:"


def _is_about(ctx: IntentContext, visit: Visit) -> bool:
    """Whether the open draft moves or cancels parts of this visit, and nothing else."""
    chosen, own = ctx.slots.get("appointment"), [part.id for part in visit.parts]
    ids = chosen if isinstance(chosen, list) and chosen else [chosen]
    return ctx.conversation.intent in _HANDLERS and all(each in own for each in ids)
