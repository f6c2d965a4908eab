"""The desk's routes. All that is under /desk/api/ belongs to the page, and changes with it."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from booking import BookingError, Bot, TryAgain
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web import responses
from booking.contrib.web.desk import changing, inbox, page, reading
from booking.contrib.web.desk.door import Door
from booking.contrib.web.desk.shapes import Refusal

Handler = Callable[[Bot, Request], Awaitable[object]]


def routes(
    bot: AnyBot, password: str | None, tokens: Collection[str | None], has_email: bool
) -> list[BaseRoute]:
    """`tokens` are the app's other secrets, which the password must differ from."""
    if not (password := (password or "").strip()):
        return [
            Route("/desk", _closed),
            Route("/desk/{rest:path}", _closed, methods=["GET", "POST"]),
        ]
    if password in (token.strip() for token in tokens if token):
        raise BookingError(
            "The desk needs a password of its own: whoever has the API's or the feed's token "
            "could otherwise open it. Choose another."
        )
    door = Door(bot, password)
    reads: dict[str, Handler] = {
        "setup": partial(reading.setup, bot, has_email),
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
        "take-over": inbox.take_over,
        "hand-back": inbox.hand_back,
        "stop-waiting": inbox.stop_waiting,
        "tick-off": inbox.tick_off,
        "teach": inbox.teach,
        "unteach": inbox.unteach,
        "bar": inbox.bar,
        "unbar": inbox.unbar,
        "erase": partial(inbox.erase, bot),
    }
    return [
        Route("/desk", _to_the_folder),
        Route("/desk/", partial(page.home, bot)),
        Route("/desk/static/{name}", page.asset),
        # Directly in /desk/, which the browser then takes as the cookie's path.
        Route("/desk/sign-in", door.sign_in, methods=["POST"]),
        Route("/desk/sign-out", door.sign_out, methods=["POST"]),
        *(
            Route(f"/desk/api/{name}", partial(_behind, door, bot, handler), methods=[method])
            for method, handlers in (("GET", reads), ("POST", writes))
            for name, handler in handlers.items()
        ),
    ]


async def _behind(door: Door, bot: AnyBot, handler: Handler, request: Request) -> Response:
    await door.admit(request)
    bots = by_business(bot)
    business = request.query_params.get("business") or next(iter(bots))
    if business not in bots:
        raise HTTPException(404, "no_business")
    try:
        return responses.json(await handler(bots[business], request))
    except TryAgain:
        raise
    except Refusal as refusal:
        return responses.json({"error": refusal.code, "about": refusal.about}, 409)
    except BookingError as error:
        raise HTTPException(409 if error.reason else 400, error.reason or str(error)) from None


async def _to_the_folder(request: Request) -> Response:
    """Relative, so that it holds behind a proxy that adds a prefix."""
    return RedirectResponse(f"desk/?{request.url.query}".removesuffix("?"))


async def _closed(request: Request) -> Response:
    advice = "The desk is closed: the server has no BOOKING_DESK_PASSWORD."
    return responses.respond(advice, "text/plain", 403)
