"""The page behind a private link, which confirms, moves or cancels one visit in the usual ways.

It speaks in its customer's conversation, so the business's rules hold as in the chat. That is why
it takes buttons alone, and shows a reply only while that is about the visit: words could ask
for anything that the customer has.
"""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import IntentContext, IntentResult, Option, Reply, handle_cancel, handle_reschedule
from booking.contrib import links
from booking.contrib.links import Visit
from booking.contrib.web import bodies, lines, page, responses, view
from booking.contrib.web.bots import AnyBot, by_business
from booking.contrib.web.rate_limit import VisitorLimits

HEADER = "Booking-Link"
_HANDLERS = {"reschedule": handle_reschedule, "cancel": handle_cancel}


class _Refused(Exception):
    """Leaves the turn without storing it. Its argument names one of the page's words."""


class VisitPage:
    def __init__(self, bot: AnyBot, limits: VisitorLimits, has_email: bool) -> None:
        self._bot, self._limits, self._has_email = bot, limits, has_email

    async def home(self, request: Request) -> Response:
        return responses.respond(page.html("visit", self._bot.business), "text/html")

    async def show(self, request: Request) -> Response:
        self._limits.reads.count(request)
        visit = await self._required(request)
        answer: dict[str, Any] = {}
        if all(part.confirmed_at for part in visit.parts):
            answer = self._in_own_words("confirmed")
        elif yes := await _confirming_button(visit):
            answer = self._in_own_words("will_you_come", yes)
        return responses.json(answer | {"appointments": self._cards(visit)})

    async def change(self, request: Request) -> Response:
        self._limits.messages.count(request)
        visit = await self._required(request)
        message = await bodies.from_a_page(request)
        yes = await _confirming_button(visit)
        act = self._confirm if yes and message.text == yes.value else self._turn
        try:
            answer = await act(visit, message)
        except _Refused as refusal:
            answer = self._in_own_words(str(refusal))
        return responses.json(answer | {"appointments": self._cards(await self._find(request))})

    async def _confirm(self, visit: Visit, message: bodies.VisitorMessage) -> dict[str, Any]:
        """The bot's reply is not shown, since it may go on with another draft."""
        desk = visit.bot.desk
        conversation = await desk.conversation(visit.customer_id)
        if conversation and conversation.handed_off_until:
            raise _Refused("with_a_person")
        message_id = _message_id(visit, message)
        await visit.bot.handle(visit.customer_id, message.text, message_id=message_id)
        first = await desk.appointment(visit.parts[0].id)
        return self._in_own_words("confirmed" if first and first.confirmed_at else "unchanged")

    async def _turn(self, visit: Visit, message: bodies.VisitorMessage) -> dict[str, Any]:
        async with visit.bot.turn(
            visit.customer_id,
            message.text,
            message_id=_message_id(visit, message),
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

    def _in_own_words(self, key: str, *options: Option) -> dict[str, Any]:
        return {"reply": Reply(page.words_for(self._bot.business)[key], options)}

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


async def _confirming_button(visit: Visit) -> Option | None:
    """That of a reminder or a notice which has gone out, and named the time that still stands."""
    values = {f":coming:{part.id}:{part.starts_at.timestamp():.0f}" for part in visit.parts}
    said = await visit.bot.desk.transcript(visit.customer_id, view.MAX_EXCHANGES)
    offered = (option for line in said if line.reply for option in line.reply.options)
    return next((option for option in offered if option.value in values), None)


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
    if ctx.conversation.intent == "reschedule" and lines.PICKED_DAY.fullmatch(ctx.text):
        return True
    last = await ctx.transcript(1)
    options = last[0].reply.options if last and last[0].reply else ()
    is_own = last and last[0].message_id.startswith(_id_prefix(visit))
    return bool(is_own) and any(option.value == ctx.text for option in options)


def _id_prefix(visit: Visit) -> str:
    """A repeated id gets its first reply again, which must not be one from elsewhere."""
    return f"link:{visit.number}:"


def _message_id(visit: Visit, message: bodies.VisitorMessage) -> str:
    return _id_prefix(visit) + message.message_id[:64]


def _is_about(ctx: IntentContext, visit: Visit) -> bool:
    """Whether the open draft moves or cancels parts of this visit, and nothing else."""
    chosen, own = ctx.slots.get("appointment"), [part.id for part in visit.parts]
    ids = chosen if isinstance(chosen, list) and chosen else [chosen]
    return ctx.conversation.intent in _HANDLERS and all(each in own for each in ids)
