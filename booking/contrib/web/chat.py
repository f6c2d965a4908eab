"""The routes that the chat page calls. Each acts for the holder of the visitor's secret alone.

The secret is in a cookie. In another site's frame, where browsers refuse ours, the page keeps one
itself. The page shows the transcript, so to deliver a message of the outbox is to get it there.
"""

import hashlib
import re
import secrets
from datetime import timedelta

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking.contrib import links
from booking.contrib.bots import AnyBot, by_business, desks_of, records_of
from booking.contrib.ical import for_customer
from booking.contrib.web import bodies, lines, page, responses, view
from booking.contrib.web.rate_limit import VisitorLimits, network_of

COOKIE, HEADER = "booking_visitor", "Booking-Visitor"
_LIFETIME = timedelta(days=400)  # the most that browsers allow; each visit renews it


class VisitorChat:
    def __init__(self, bot: AnyBot, limits: VisitorLimits, inspect: bool, has_email: bool) -> None:
        self._bot, self._limits, self._inspect, self._has_email = bot, limits, inspect, has_email
        page.frame_policy(bot)  # a mistake shows at the start, if the bot is open by then

    async def home(self, request: Request) -> Response:
        response = page.html("index", self._bot, headers=page.frame_policy(self._bot))
        secret = _secret(request) or secrets.token_hex(32)
        return responses.set_cookie(request, response, COOKIE, secret, _LIFETIME, strict=False)

    async def conversation(self, request: Request) -> Response:
        self._limits.reads.count(request)
        return await self._view(_customer_of(request))

    async def send(self, request: Request) -> Response:
        self._limits.messages.count(request)
        customer_id = _customer_of(request)
        message = await bodies.from_a_page(request)
        sent_at = None
        if message.seen is not None:
            earlier = await lines.latest(self._bot, customer_id, view.MAX_EXCHANGES)
            sent_at = lines.sent_at(self._bot, earlier, message.seen, message.text)
        await self._bot.handle(
            customer_id,
            message.text,
            message_id=message.message_id,
            sent_at=sent_at,
            deliver="receipts" if self._has_email else False,
            origin=network_of(request),
        )
        return await self._view(customer_id)

    async def appointment(self, request: Request) -> Response:
        self._limits.reads.count(request)
        query = request.query_params
        request.scope["query_string"] = b""  # uvicorn would log a link's token from here
        if "link" in query:
            visits = list(filter(None, [await links.visit_of(self._bot, query["link"])]))
        else:
            visits = await view.upcoming(self._bot, _customer_of(request))
        for visit in visits:
            if any(str(part.id) == query.get("id") for part in visit.parts):
                calendar = for_customer(visit.bot.business, visit.parts)
                download = {"Content-Disposition": 'attachment; filename="appointment.ics"'}
                return responses.respond(calendar, "text/calendar", headers=download)
        return page.html("gone", self._bot, 404)

    async def _view(self, customer_id: str) -> Response:
        catch_up = _show_unsent if self._has_email else deliver
        await catch_up(self._bot, customer_id)
        return responses.json(await view.of(self._bot, customer_id, inspect=self._inspect))


def _customer_of(request: Request) -> str:
    """A digest, so that the ids in the database and in exports open no conversation."""
    if not (secret := _secret(request)):
        raise HTTPException(403, "The visitor's cookie is missing. Allow cookies, and reload.")
    return f"web:{hashlib.sha256(secret.encode()).hexdigest()[:32]}"


def _secret(request: Request) -> str | None:
    given = request.cookies.get(COOKIE) or request.headers.get(HEADER, "")
    return given if re.fullmatch("[0-9a-f]{64}", given) else None


async def deliver(bot: AnyBot, customer_id: str, *, failed: bool = False) -> None:
    outbox = records_of(bot)
    while messages := await outbox.claim_outgoing(prefix=customer_id, failed=failed):
        for message in messages:
            await outbox.acknowledge(message.token)


async def _show_unsent(bot: AnyBot, customer_id: str) -> None:
    """Email goes first. Deliver what it gave up on, and copy what waits: that is still emailed."""
    bots = by_business(bot)
    unsent = [each for desk in desks_of(bot) for each in await desk.outbox(customer_id)]
    waiting = [each for each in unsent if not each.failed_at]
    if unsent and not waiting:  # or it would also claim what is still email's
        await deliver(bot, customer_id, failed=True)
    if not any(message.reason for message in waiting):
        return
    for message in sorted(waiting, key=lambda each: each.id):
        if message.kind != "reply" and message.business in bots:
            await bots[message.business].desk.mark_seen(message)
