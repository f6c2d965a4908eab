"""The receptionist's page. All that is under /desk/api/ belongs to it, and changes with it."""

import json
import re
import tomllib
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from html import escape
from pathlib import Path
from string import Template

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from booking import BookingError, Desk, TryAgain
from booking.contrib import arguments_of
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web import bodies, responses
from booking.contrib.web.desk import changing, inbox, reading
from booking.contrib.web.desk.sessions import Sessions
from booking.contrib.web.page import assets_in

Handler = Callable[..., Awaitable[object]]  # takes the business's bot, and the page's arguments
_DESK_METHODS: dict[str, Handler] = {  # which the page calls as they are
    "take-over": Desk.take_over,
    "hand-back": Desk.release,
    "stop-waiting": Desk.stop_waiting,
    "tick-off": Desk.tick_off,
    "teach": Desk.teach,
    "unteach": Desk.unteach,
    "bar": Desk.bar,
    "unbar": Desk.unbar,
}
_FOLDER = Path(__file__).with_name("static")
_PAGE = Template((_FOLDER / "index.html").read_text("utf-8"))
WORDS = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in _FOLDER.glob("*.toml")}
_NEVER_FRAMED = {"Content-Security-Policy": f"{responses.POLICY} 'none'"}


def routes(
    bot: AnyBot, password: str | None, tokens: Collection[str], has_email: bool, has_whatsapp: bool
) -> list[BaseRoute]:
    """`tokens` are the app's other secrets, which the password must differ from."""
    if not (password := (password or "").strip()):
        return [
            Route("/desk", _closed),
            Route("/desk/{rest:path}", _closed, methods=["GET", "POST"]),
        ]
    if password in tokens:
        raise BookingError(
            "The desk needs a password of its own: whoever has the API's or the feed's token "
            "could otherwise open it. Choose another."
        )
    sessions = Sessions(bot, password)
    reads: dict[str, Handler] = {
        "setup": partial(
            reading.setup, bot, {"has_email": has_email, "has_whatsapp": has_whatsapp}
        ),
        "pulse": partial(reading.pulse, bot),
        "counts": partial(reading.counts, bot),
        "day": reading.day,
        "openings": reading.openings,
        "search": reading.search,
        "appointment": reading.appointment,
        "inbox": inbox.lists,
        "conversation": inbox.conversation,
        "same-network": inbox.same_network,
    }
    writes: dict[str, Handler] = {
        "book": changing.book,
        "move": changing.move,
        "edit": changing.edit,
        "cancel": changing.cancel,
        "block": changing.block,
        "reply": inbox.reply,
        "erase": partial(inbox.erase, bot),
    }
    return [
        Route("/desk", _to_the_folder),
        Route("/desk/", partial(_home, bot)),
        Route("/desk/static/{name}", assets_in(_FOLDER)),
        # Directly in /desk/, which the browser then takes as the cookie's path.
        Route("/desk/sign-in", sessions.sign_in, methods=["POST"]),
        Route("/desk/sign-out", sessions.sign_out, methods=["POST"]),
        *(
            Route(f"/desk/api/{name}", _signed_in_only(sessions, bot, handler), methods=[method])
            for method, handlers in (("GET", reads), ("POST", writes | _DESK_METHODS))
            for name, handler in handlers.items()
        ),
    ]


def _signed_in_only(sessions: Sessions, served: AnyBot, handler: Handler) -> Handler:
    kind = arguments_of(handler)

    async def endpoint(request: Request) -> Response:
        await sessions.require(request)
        bots = by_business(served)
        if not (bot := bots.get(request.query_params.get("business") or next(iter(bots)))):
            raise HTTPException(404, "no_business")
        given = msgspec.structs.asdict(await bodies.read(request, kind))
        try:
            first = bot.desk if handler in _DESK_METHODS.values() else bot
            return responses.json(await handler(first, **given))
        except TryAgain:
            raise
        except changing.Refusal as refusal:
            return responses.json({"error": refusal.code, "about": refusal.about}, 409)
        except BookingError as error:
            raise HTTPException(409 if error.reason else 400, error.reason or str(error)) from None

    return endpoint


async def _to_the_folder(request: Request) -> Response:
    """Relative, so that it holds behind a proxy that adds a prefix."""
    return RedirectResponse(f"desk/?{request.url.query}".removesuffix("?"))


async def _closed(request: Request) -> Response:
    advice = "The desk is closed: the server has no BOOKING_DESK_PASSWORD."
    return responses.respond(advice, "text/plain", 403)


async def _home(bot: AnyBot, request: Request) -> Response:
    """It and its files hold nothing of any customer, and need no password."""
    locale = _locale(bot.business.locale, request.query_params.get("lang"))
    words = WORDS[locale.partition("-")[0]]
    values = words | {"name": bot.business.name, "locale": locale, "words": json.dumps(words)}
    html = _PAGE.substitute({key: escape(str(value)) for key, value in values.items()})
    return responses.respond(html, "text/html", headers=_NEVER_FRAMED)


def _locale(business: str, chosen: str | None) -> str:
    """The business's region stays, for the order of dates and the form of times."""
    language, *rest = re.findall("[a-z0-9]+", business.partition(".")[0].lower())
    regions = [part.upper() for part in rest if re.fullmatch("[a-z]{2}|[0-9]{3}", part)]
    spoken = next(each for each in (chosen, language, "en") if each in WORDS)
    return "-".join([spoken, *regions[:1]])
