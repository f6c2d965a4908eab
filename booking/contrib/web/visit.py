"""The page behind a private link, which confirms, moves or cancels one visit in the usual ways.

It speaks in its customer's conversation, so the business's rules hold as in the chat. To show
nothing else of theirs, its turns know only this visit, and take only the buttons that move or
cancel it: words could ask for anything.
"""

from datetime import timedelta

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import IntentContext, Option, Reply, handle_cancel, handle_reschedule
from booking.contrib import links
from booking.contrib.bots import AnyBot
from booking.contrib.links import Visit
from booking.contrib.web import bodies, lines, page, responses, view
from booking.contrib.web.bodies import VisitorMessage
from booking.contrib.web.rate_limit import VisitorLimits
from booking.contrib.web.responses import Json

HEADER = "Booking-Link"
_HANDLERS = {"reschedule": handle_reschedule, "cancel": handle_cancel}
_TO_WAIT = "#wait"  # ends the value of the button for the waiting list, which lists all entries


class _OutOfDate(Exception):
    """Leaves the turn without storing it."""


class VisitPage:
    def __init__(self, bot: AnyBot, limits: VisitorLimits, has_email: bool) -> None:
        self._bot, self._limits, self._has_email = bot, limits, has_email

    async def home(self, request: Request) -> Response:
        return page.html("visit", self._bot)

    async def show(self, request: Request) -> Response:
        self._limits.reads.count(request)
        visit = await self._required(request)
        answer: Json = {}
        if _is_stranded(visit):
            answer = self._in_own_words("stranded")
        elif all(part.confirmed_at for part in visit.parts):
            answer = self._in_own_words("confirmed")
        elif yes := await _confirming_button(visit):
            answer = self._in_own_words("will_you_come", yes)
        return self._page(visit, answer)

    async def change(self, request: Request) -> Response:
        self._limits.messages.count(request)
        visit = await self._required(request)
        message, desk = await bodies.from_a_page(request), visit.bot.desk
        yes = await _confirming_button(visit)
        if await desk.is_with_a_person(visit.customer_id):
            answer = self._in_own_words("with_a_person")
        elif message.text == lines.PERSON:
            await _pass_on(visit, message)
            answer = self._in_own_words("person_asked")
        elif yes and message.text == yes.value and _is_stranded(visit):
            answer = self._in_own_words("stranded")
        elif yes and message.text == yes.value:
            await _pass_on(visit, message)
            first = await desk.appointment(visit.parts[0].id)
            answer = self._in_own_words(
                "confirmed" if first and first.confirmed_at else "unchanged"
            )
        else:
            try:
                answer = await self._turn(visit, message)
            except _OutOfDate:
                answer = self._in_own_words("try_anew")
        return self._page(await self._find(request), answer)

    async def _turn(self, visit: Visit, message: VisitorMessage) -> Json:
        async with visit.bot.turn(
            visit.customer_id,
            message.text,
            deliver="receipts" if self._has_email else False,
            **await _identified(visit, message),
        ) as ctx:
            ctx.only_about = [part.id for part in visit.parts]
            result = ctx.previous or await _HANDLERS[await _flow_for(ctx, visit)](ctx)
        if not result.reply:
            return self._in_own_words("unchanged")
        offered = result.reply.options if _is_about(ctx, visit) else ()
        options = [each for each in offered if not each.value.endswith(_TO_WAIT)]
        is_moving = _is_about(ctx, visit) and ctx.conversation.intent == "reschedule"
        return {"reply": Reply(result.reply.text, options), "days": is_moving and _days(visit)}

    def _in_own_words(self, key: str, *options: Option) -> Json:
        return {"reply": Reply(page.words_for(self._bot)[key], options)}

    def _page(self, visit: Visit | None, answer: Json) -> Response:
        cards = [view.card(self._bot, visit)] if visit else []
        person = visit and Option(page.words_for(self._bot)["ask_for_a_person"], lines.PERSON)
        return responses.json(answer | {"appointments": cards, "person": person})

    async def _find(self, request: Request) -> Visit | None:
        return await links.visit_of(self._bot, request.headers.get(HEADER, ""))

    async def _required(self, request: Request) -> Visit:
        if not (visit := await self._find(request)):
            raise HTTPException(404, "The link is wrong, or its appointment is over or cancelled.")
        return visit


async def _pass_on(visit: Visit, message: VisitorMessage) -> None:
    """The bot's reply is not shown, since it may go on with another draft."""
    await visit.bot.handle(visit.customer_id, message.text, **await _identified(visit, message))


async def _identified(visit: Visit, message: VisitorMessage) -> Json:
    """It is dated as the chat's messages are, or the next of those would count as late."""
    last = await visit.bot.desk.transcript(visit.customer_id, 1)
    return {
        "message_id": _id_prefix(visit) + message.message_id[:64],
        "sent_at": lines.sent_at(visit.bot, last, last[0].message_id if last else "", ""),
    }


def _is_stranded(visit: Visit) -> bool:
    return any(part.stranded for part in visit.parts)


def _days(visit: Visit) -> Json:
    """The bounds of the date picker."""
    business = visit.bot.business
    today = visit.bot.clock().astimezone(business.zone).date()
    return {"min": today, "max": today + timedelta(business.horizon_days)}


async def _confirming_button(visit: Visit) -> Option | None:
    """That of a reminder or a notice which has gone out, and named the time that still stands."""
    values = {f":coming:{part.id}:{part.starts_at.timestamp():.0f}" for part in visit.parts}
    said = await visit.bot.desk.transcript(visit.customer_id, view.MAX_EXCHANGES)
    offered = (option for line in said if line.reply for option in line.reply.options)
    return next((option for option in offered if option.value in values), None)


async def _flow_for(ctx: IntentContext, visit: Visit) -> str:
    """The flow that the button belongs to, if this link may press it."""
    for flow in _HANDLERS:
        if any(ctx.text == f"{flow}:start:id{part.id}" for part in visit.parts):
            return flow
    if _is_about(ctx, visit) and not ctx.text.endswith(_TO_WAIT) and await _is_on_offer(ctx, visit):
        return str(ctx.conversation.intent)
    raise _OutOfDate


async def _is_on_offer(ctx: IntentContext, visit: Visit) -> bool:
    if ctx.conversation.intent == "reschedule" and lines.PICKED_DAY.fullmatch(ctx.text):
        return True
    last = await ctx.transcript(1)
    options = last[0].reply.options if last and last[0].reply else ()
    is_own = last and last[0].message_id.startswith(_id_prefix(visit))
    return bool(is_own) and any(option.value == ctx.text for option in options)


def _id_prefix(visit: Visit) -> str:
    """A repeated id gets its first reply again, which must not be one from elsewhere."""
    return f"{lines.BY_LINK}{visit.number}:"


def _is_about(ctx: IntentContext, visit: Visit) -> bool:
    """Whether the open draft moves or cancels parts of this visit, and nothing else."""
    chosen, own = ctx.slots.get("appointment"), [part.id for part in visit.parts]
    ids = chosen if isinstance(chosen, list) and chosen else [chosen]
    return ctx.conversation.intent in _HANDLERS and all(each in own for each in ids)
