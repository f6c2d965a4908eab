"""The pages' files, their own words in the bot's language, and who may frame them."""

import json
import re
import tomllib
from collections.abc import Awaitable, Callable, Mapping
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import BookingError, Bot
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web import responses

_FOLDER = Path(__file__).with_name("static")
_PAGES = {file.stem: Template(file.read_text("utf-8")) for file in _FOLDER.glob("*.html")}
_WORDS = tomllib.loads((_FOLDER / "words.toml").read_text("utf-8"))
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?/?", re.I | re.ASCII)
# Not left to `mimetypes`: on some Windows machines it calls scripts text, and browsers refuse them.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def words_for(bot: AnyBot) -> dict[str, Any]:
    code = bot.language.code
    words: dict[str, Any] = _WORDS.get(code, _WORDS["en"])
    if isinstance(bot, Bot) and not bot.business:  # so it has no opening hours to ask for
        only_booking = {"starters": words["starters"][:1]}
        words = words | (only_booking if bot.calendar else words["without_appointments"])
    # A bot that speaks a third language would not understand the English starters.
    return words if code in _WORDS else words | {"starters": []}


def html(name: str, bot: AnyBot, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    words, language = words_for(bot), bot.language
    title = bot.name or words["tagline"]
    values = words | {
        "name": title,
        "tagline": words["tagline"] if bot.name else "",
        "title": " · ".join(dict.fromkeys([title, words["tagline"]])),
        "initial": next(filter(str.isalnum, title), "").upper(),
        "locale": "-".join(filter(None, [language.code, language.region])),
        "words": json.dumps(words, ensure_ascii=False),
    }
    text = _PAGES[name].substitute({key: escape(str(value)) for key, value in values.items()})
    return responses.respond(text, "text/html", status, headers)


def frame_policy(bot: AnyBot) -> dict[str, str]:
    """Several businesses share one chat page, which any of their sites may frame."""
    origins = [origin for each in by_business(bot).values() for origin in _frame_origins(each)]
    allowed = dict.fromkeys(["'self'", *origins])
    return {"Content-Security-Policy": " ".join([responses.POLICY, *allowed])}


def _frame_origins(bot: Bot) -> list[str]:
    named = bot.business.settings.get("frame_origins", []) if bot.business else []
    origins = named if isinstance(named, list) else [named]
    for origin in origins:
        if not isinstance(origin, str) or not _ORIGIN.fullmatch(origin):
            raise BookingError(
                f"frame_origins of {bot.name}: {origin!r} is not an origin. "
                'Write it as in "https://www.example.com", without a path or a wildcard.'
            )
    return [origin.removesuffix("/") for origin in origins]


def assets_in(folder: Path = _FOLDER) -> Callable[[Request], Awaitable[Response]]:
    """The route of a page's styles, scripts and icon."""
    files = [file for file in folder.iterdir() if file.suffix in _TYPES]
    assets = {file.name: (file.read_bytes(), _TYPES[file.suffix]) for file in files}

    async def asset(request: Request) -> Response:
        if request.path_params["name"] not in assets:
            raise HTTPException(404)
        return responses.respond(*assets[request.path_params["name"]])

    return asset
