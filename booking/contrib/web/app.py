"""The routes, put together."""

from collections.abc import Mapping

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Route

from booking import BookingError, Bot
from booking.contrib.bots import AnyBot, with_our_calendar
from booking.contrib.web import desk, page, responses
from booking.contrib.web.api import Api
from booking.contrib.web.chat import VisitorChat
from booking.contrib.web.rate_limit import VisitorLimits
from booking.contrib.web.visit import VisitPage


def create_app(
    bot: AnyBot,
    *,
    api_token: str | None = None,
    feed_token: str | None = None,
    feed_tokens: Mapping[str, str] = {},
    desk_password: str | None = None,
    inspect: bool = False,
    receipts: bool = False,
    whatsapp: bool = False,
) -> Starlette:
    """The caller opens and closes `bot`. A route whose token is not given stays closed.

    `receipts` says that email is running: what is booked, moved or cancelled on the page then
    enters the outbox, and the page leaves the outbox's messages to email. `whatsapp` says that
    WhatsApp is, so that the desk can give a booking to a number's chat.
    """
    tokens = [token.strip() for token in (api_token, feed_token, *feed_tokens.values()) if token]
    if len(set(tokens)) < len(tokens):
        raise BookingError(
            "The calendar feed needs a secret of its own: everyone who subscribes to it could "
            "otherwise use the API, or read another business's. Choose different tokens."
        )
    if desk_password and isinstance(bot, Bot) and not with_our_calendar(bot):
        raise BookingError("The desk page needs a business on our calendar. Use bot.desk instead.")
    api, limits = Api(bot, api_token, feed_token, feed_tokens), VisitorLimits()
    chat, visit = VisitorChat(bot, limits, inspect, receipts), VisitPage(bot, limits, receipts)
    return Starlette(
        routes=[
            Route("/", chat.home),
            Route("/visit", visit.home),
            Route("/api/chat", api.chat, methods=["POST"]),
            Route("/calendar.ics", api.feed),
            Route("/health", api.health),
            *desk.routes(
                bot, desk_password, tokens=tokens, has_email=receipts, has_whatsapp=whatsapp
            ),
            # What is under /page/ belongs to the page, and changes with it.
            Route("/page/conversation", chat.conversation),
            Route("/page/messages", chat.send, methods=["POST"]),
            Route("/page/appointment.ics", chat.appointment),
            Route("/page/visit", visit.show),
            Route("/page/visit", visit.change, methods=["POST"]),
            Route("/page/{name}", page.assets_in()),
        ],
        middleware=[Middleware(responses.Faults)],
        exception_handlers={HTTPException: responses.refusal},
    )
