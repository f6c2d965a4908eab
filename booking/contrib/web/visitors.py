"""Who a visitor is: the holder of a random secret, and nothing that they can say.

It is in a cookie. In another site's frame, where browsers refuse ours, the page keeps one itself.
"""

import hashlib
import re
import secrets

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

COOKIE, HEADER = "booking_visitor", "Booking-Visitor"
_LIFETIME_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it


def welcome(request: Request, response: Response) -> None:
    response.set_cookie(
        COOKIE,
        _secret(request) or secrets.token_hex(32),
        max_age=_LIFETIME_SECONDS,
        path=None,  # the browser then takes the page's folder, under whatever prefix it sees
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )


def customer_id(request: Request) -> str:
    """A digest, so that the ids in the database and in exports open no conversation."""
    if not (secret := _secret(request)):
        raise HTTPException(403, "The visitor's cookie is missing. Allow cookies, and reload.")
    return f"web:{hashlib.sha256(secret.encode()).hexdigest()[:32]}"


def _secret(request: Request) -> str | None:
    given = request.cookies.get(COOKIE) or request.headers.get(HEADER, "")
    return given if re.fullmatch("[0-9a-f]{64}", given) else None
