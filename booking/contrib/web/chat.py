"""The routes that the chat page calls. Each acts for the holder of the visitor's secret alone."""

from starlette.requests import Request
from starlette.responses import Response

from booking import Appointment, Bot
from booking.contrib import links
from booking.contrib.bots import AnyBot
from booking.contrib.ical import for_customer
from booking.contrib.web import bodies, delivery, lines, page, responses, view, visitors
from booking.contrib.web.rate_limit import VisitorLimits, network_of


class VisitorChat:
    def __init__(self, bot: AnyBot, limits: VisitorLimits, inspect: bool, has_email: bool) -> None:
        self._bot, self._limits, self._inspect, self._has_email = bot, limits, inspect, has_email
        page.frame_policy(bot)  # a mistake shows at the start, if the bot is open by then

    async def home(self, request: Request) -> Response:
        response = page.html("index", self._bot, headers=page.frame_policy(self._bot))
        visitors.welcome(request, response)
        return response

    async def conversation(self, request: Request) -> Response:
        self._limits.reads.count(request)
        return await self._view(visitors.customer_id(request))

    async def send(self, request: Request) -> Response:
        self._limits.messages.count(request)
        customer_id = visitors.customer_id(request)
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
        for bot, parts in await self._reachable(request, query.get("link")):
            if any(str(part.id) == query.get("id") for part in parts):
                calendar = for_customer(bot.business, parts)
                download = {"Content-Disposition": 'attachment; filename="appointment.ics"'}
                return responses.respond(calendar, "text/calendar", headers=download)
        return page.html("gone", self._bot, 404)

    async def _reachable(
        self, request: Request, token: str | None
    ) -> list[tuple[Bot, list[Appointment]]]:
        if token is None:
            return await view.upcoming(self._bot, visitors.customer_id(request))
        visit = await links.visit_of(self._bot, token)
        return [(visit.bot, visit.parts)] if visit else []

    async def _view(self, customer_id: str) -> Response:
        catch_up = delivery.show_unsent if self._has_email else delivery.deliver
        await catch_up(self._bot, customer_id)
        return responses.json(await view.of(self._bot, customer_id, inspect=self._inspect))
