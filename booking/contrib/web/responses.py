"""Answers, refusals and faults, each in one form."""

import logging
import traceback
from collections.abc import AsyncIterator, Mapping
from datetime import timedelta
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from booking import BookingError, TryAgain

Json = dict[str, Any]
log = logging.getLogger("booking.web")
# It goes on with who may frame the page.
POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors"
_EVERY_RESPONSE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": f"{POLICY} 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def respond(
    body: bytes | str, media_type: str, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(body, status, {**_EVERY_RESPONSE, **(headers or {})}, media_type)


def stream(body: AsyncIterator[bytes], media_type: str, headers: Mapping[str, str]) -> Response:
    return StreamingResponse(body, 200, {**_EVERY_RESPONSE, **headers}, media_type)


def json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return respond(msgspec.json.encode(value), "application/json", status, headers)


def set_cookie(
    request: Request,
    response: Response,
    name: str,
    value: str,
    lifetime: timedelta,
    *,
    strict: bool,
) -> Response:
    response.set_cookie(
        name,
        value,
        max_age=int(lifetime.total_seconds()),
        path=None,  # the browser then takes the page's folder, under whatever prefix it sees
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict" if strict else "lax",
    )
    return response


async def refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return json({"error": error.detail}, error.status_code, error.headers)


class Faults:
    """Answers for an exception, which the server would otherwise log with its message."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            await _fault(error)(scope, receive, send)


def _fault(error: Exception) -> Response:
    if isinstance(error, TryAgain):
        log.warning("%s", error)
        advice = "The database is busy or not available. Send the same request again."
        return json({"error": advice}, 503, {"Retry-After": "2"})
    # Another library's message may quote what the customer typed, as int()'s does.
    reason = f": {error}" if isinstance(error, BookingError) else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("A request failed with %s%s\n%s", type(error).__name__, reason, frames)
    return json({"error": "The server failed. Its log says where."}, 500)
