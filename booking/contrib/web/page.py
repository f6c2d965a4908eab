"""The pages' files, and their own words in the business's language."""

import json
import re
import tomllib
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import Business
from booking.contrib.web import responses

_FOLDER = Path(__file__).with_name("static")
_PAGES = {file.stem: Template(file.read_text("utf-8")) for file in _FOLDER.glob("*.html")}
_WORDS = tomllib.loads((_FOLDER / "words.toml").read_text("utf-8"))
# Not left to `mimetypes`: on some Windows machines it calls scripts text, and browsers refuse them.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {
    file.name: (file.read_bytes(), _TYPES[file.suffix])
    for file in _FOLDER.iterdir()
    if file.suffix in _TYPES
}


def words_for(business: Business) -> dict[str, Any]:
    language = _locale(business).partition("-")[0].lower()
    # A bot that speaks a third language would not understand the English starters.
    return dict(_WORDS.get(language, _WORDS["en"] | {"starters": []}))


def html(name: str, business: Business) -> str:
    words = words_for(business)
    values = words | {
        "name": business.name,
        "initial": next(filter(str.isalnum, business.name), "").upper(),
        "locale": _locale(business),
        "words": json.dumps(words, ensure_ascii=False),
    }
    return _PAGES[name].substitute({key: escape(str(value)) for key, value in values.items()})


def _locale(business: Business) -> str:
    return "-".join(re.findall("[a-zA-Z0-9]+", business.locale.partition(".")[0]))


async def asset(request: Request) -> Response:
    if request.path_params["name"] not in _ASSETS:
        raise HTTPException(404)
    return responses.respond(*_ASSETS[request.path_params["name"]])
