"""The routes that the page calls. Each acts for the holder of the cookie alone."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking.contrib.ical import for_customer
from booking.contrib.web import bodies, page, responses, view, visitors
from booking.contrib.web.bots import AnyBot
from booking.contrib.web.rate_limit import RateLimit

MESSAGES_A_MINUTE = 30
READS_A_MINUTE = 120


class VisitorChat:
    def __init__(self, bot: AnyBot, inspect: bool, receipts: bool) -> None:
        self._bot, self._inspect, self._receipts = bot, inspect, receipts
        self._messages = RateLimit(MESSAGES_A_MINUTE, "messages")
        self._reads = RateLimit(READS_A_MINUTE, "reads")

    async def home(self, request: Request) -> Response:
        response = responses.respond(page.html(self._bot.business), "text/html")
        visitors.welcome(request, response)
        return response

    async def conversation(self, request: Request) -> Response:
        self._reads.count(request)
        return await self._view(visitors.customer_id(request))

    async def send(self, request: Request) -> Response:
        self._messages.count(request)
        customer_id = visitors.customer_id(request)
        # Another site's form or script cannot send this type without our consent.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            raise HTTPException(415, "Send `Content-Type: application/json`.")
        message = await bodies.read(request, bodies.VisitorMessage)
        await self._bot.handle(
            customer_id,
            message.text,
            message_id=message.message_id,
            deliver="receipts" if self._receipts else False,
        )
        return await self._view(customer_id)

    async def appointment(self, request: Request) -> Response:
        self._reads.count(request)
        for business, booked in await view.upcoming(self._bot, visitors.customer_id(request)):
            if str(booked.id) == request.query_params.get("id"):
                calendar = for_customer(business, booked)
                download = {"Content-Disposition": 'attachment; filename="appointment.ics"'}
                return responses.respond(calendar, "text/calendar", headers=download)
        raise HTTPException(404, "You have no such upcoming appointment.")

    async def _view(self, customer_id: str) -> Response:
        return responses.json(await view.of(self._bot, customer_id, inspect=self._inspect))
