"""The receptionist's page, under /desk."""

from collections.abc import Collection

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from booking.contrib.web.bots import AnyBot


def routes(bot: AnyBot, password: str | None, tokens: Collection[str | None]) -> list[BaseRoute]:
    """`tokens` are the app's other secrets, which the password must differ from."""
    return [Route("/desk", _closed)]


async def _closed(request: Request) -> Response:
    raise HTTPException(403, "The desk is closed.")
