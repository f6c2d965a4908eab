"""The page's files and words. They hold nothing of any customer, and need no password."""

import json
import re
import tomllib
from html import escape
from pathlib import Path
from string import Template

from starlette.requests import Request
from starlette.responses import Response

from booking.contrib.bots import AnyBot
from booking.contrib.web import responses

FOLDER = Path(__file__).with_name("static")
_PAGE = Template((FOLDER / "index.html").read_text("utf-8"))
WORDS = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in FOLDER.glob("*.toml")}
_NEVER_FRAMED = {"Content-Security-Policy": f"{responses.POLICY} 'none'"}


async def home(bot: AnyBot, request: Request) -> Response:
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
