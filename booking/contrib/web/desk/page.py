"""The page's files and words. They hold nothing of any customer, and need no password."""

import json
import re
import tomllib
from html import escape
from pathlib import Path
from string import Template

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking.contrib.bots import AnyBot
from booking.contrib.web import responses

_FOLDER = Path(__file__).with_name("static")
_PAGE = Template((_FOLDER / "index.html").read_text("utf-8"))
WORDS = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in _FOLDER.glob("*.toml")}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {
    file.name: (file.read_bytes(), _TYPES[file.suffix])
    for file in _FOLDER.iterdir()
    if file.suffix in _TYPES
}
_NEVER_FRAMED = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}


async def home(bot: AnyBot, request: Request) -> Response:
    locale = _locale(bot.business.locale, request.query_params.get("lang"))
    words = WORDS[locale.partition("-")[0]]
    values = words | {"name": bot.business.name, "locale": locale, "words": json.dumps(words)}
    html = _PAGE.substitute({key: escape(str(value)) for key, value in values.items()})
    return responses.respond(html, "text/html", headers=_NEVER_FRAMED)


async def asset(request: Request) -> Response:
    if request.path_params["name"] not in _ASSETS:
        raise HTTPException(404)
    return responses.respond(*_ASSETS[request.path_params["name"]])


def _locale(business: str, chosen: str | None) -> str:
    """The business's region stays, for the order of dates and the form of times."""
    language, *rest = re.findall("[a-z0-9]+", business.partition(".")[0].lower())
    regions = [part.upper() for part in rest if re.fullmatch("[a-z]{2}|[0-9]{3}", part)]
    spoken = next(each for each in (chosen, language, "en") if each in WORDS)
    return "-".join([spoken, *regions[:1]])
