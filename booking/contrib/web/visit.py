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
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.links import Visit
from booking.contrib.web import bodies, lines, page, responses, view
from booking.contrib.web.bodies import VisitorMessage
from booking.contrib.web.rate_limit import VisitorLimits
from booking.contrib.web.view import Json

HEADER = "Booking-Link"
_HANDLERS = {"reschedule": handle_reschedule, "cancel": handle_cancel}
_TO_WAIT = "#wait"  # ends the value of the button for the waiting list, which lists all entries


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
        answer: Json = {}
        if all(part.confirmed_at for part in visit.parts):
            answer = self._in_own_words("confirmed")
        elif yes := await _confirming_button(visit):
            answer = self._in_own_words("will_you_come", yes)
        return self._page(visit, answer)

    async def change(self, request: Request) -> Response:
        self._limits.messages.count(request)
        visit = await self._required(request)
        message = await bodies.from_a_page(request)
        yes = await _confirming_button(visit)
        acts = {lines.PERSON: self._ask_for_a_person, yes and yes.value: self._confirm}
        try:
            answer = await acts.get(message.text, self._turn)(visit, message)
        except _Refused as refusal:
            answer = self._in_own_words(str(refusal))
        return self._page(await self._find(request), answer)

    async def _ask_for_a_person(self, visit: Visit, message: VisitorMessage) -> Json:
        await _pass_on(visit, message)
        return self._in_own_words("person_asked")

    async def _confirm(self, visit: Visit, message: VisitorMessage) -> Json:
        await _pass_on(visit, message)
        first = await visit.bot.desk.appointment(visit.parts[0].id)
        return self._in_own_words("confirmed" if first and first.confirmed_at else "unchanged")

    async def _turn(self, visit: Visit, message: VisitorMessage) -> Json:
        async with visit.bot.turn(
            visit.customer_id,
            message.text,
            message_id=_message_id(visit, message),
            deliver="receipts" if self._has_email else False,
        ) as ctx:
            result = ctx.previous or await _HANDLERS[await _flow_for(ctx, visit)](ctx)
        if result.reply and _is_about(ctx, visit):
            options = [each for each in result.reply.options if not each.value.endswith(_TO_WAIT)]
            is_moving = ctx.conversation.intent == "reschedule"
            return {"reply": Reply(result.reply.text, options), "days": is_moving and _days(visit)}
        if result.reply and not ctx.flow and not ctx.previous:
            return {"reply": Reply(result.reply.text)}
        # Another draft may have resumed, and then its question is part of the reply.
        return self._in_own_words("changed" if result.appointment else "unchanged")

    def _in_own_words(self, key: str, *options: Option) -> Json:
        return {"reply": Reply(page.words_for(self._bot.business)[key], options)}

    def _page(self, visit: Visit | None, answer: Json) -> Response:
        if not visit:
            return responses.json(answer | {"appointments": []})
        is_named = len(by_business(self._bot)) > 1
        card = view.card(visit.bot.business, visit.parts, names_business=is_named)
        person = Option(page.words_for(self._bot.business)["ask_for_a_person"], lines.PERSON)
        return responses.json(answer | {"appointments": [card], "person": person})

    async def _find(self, request: Request) -> Visit | None:
        token = request.headers.get(HEADER, "")
        return await links.visit_of(self._bot.desk, by_business(self._bot), token)

    async def _required(self, request: Request) -> Visit:
        if not (visit := await self._find(request)):
            raise HTTPException(404, "The link is wrong, or its appointment is over or cancelled.")
        return visit


async def _pass_on(visit: Visit, message: VisitorMessage) -> None:
    """The bot's reply is not shown, since it may go on with another draft."""
    conversation = await visit.bot.desk.conversation(visit.customer_id)
    if conversation and conversation.handed_off_until:
        raise _Refused("with_a_person")
    await visit.bot.handle(visit.customer_id, message.text, message_id=_message_id(visit, message))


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
    if ctx.conversation.handed_off_until:
        raise _Refused("with_a_person")
    for flow in _HANDLERS:
        if any(ctx.text == f"{flow}:start:id{part.id}" for part in visit.parts):
            ctx.drop(flow)  # the chat may have begun one for another appointment
            return flow
    if _is_about(ctx, visit) and not ctx.text.endswith(_TO_WAIT) and await _is_on_offer(ctx, visit):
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


def _message_id(visit: Visit, message: VisitorMessage) -> str:
    return _id_prefix(visit) + message.message_id[:64]


def _is_about(ctx: IntentContext, visit: Visit) -> bool:
    """Whether the open draft moves or cancels parts of this visit, and nothing else."""
    chosen, own = ctx.slots.get("appointment"), [part.id for part in visit.parts]
    ids = chosen if isinstance(chosen, list) and chosen else [chosen]
    return ctx.conversation.intent in _HANDLERS and all(each in own for each in ids)
