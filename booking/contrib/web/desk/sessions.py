"""Who may use the desk: whoever has given its password, from the desk's own page."""

import hmac
import secrets
from collections import deque
from contextlib import suppress
from datetime import timedelta
from time import monotonic

import msgspec
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking.contrib.bots import AnyBot
from booking.contrib.web import bodies, responses
from booking.contrib.web.rate_limit import RateLimit

COOKIE = "booking_desk"
LIFETIME = timedelta(days=14)
ATTEMPTS_A_MINUTE = 5  # from one address
FAILURES_A_MINUTE = 30  # from all of them together


class _Attempt(msgspec.Struct, forbid_unknown_fields=True):
    password: str = ""
    token: str = ""


def one_time_token(password: str) -> str:
    """Signs one browser in. For a random password only: a guess could be checked against it."""
    return _links(password).dumps(secrets.token_hex(8))


def _links(password: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(password, salt="desk link")


class Sessions:
    def __init__(self, bot: AnyBot, password: str) -> None:
        self._bot, self._password = bot, password
        self._attempts = RateLimit(ATTEMPTS_A_MINUTE, "attempts")
        self._failures: deque[float] = deque(maxlen=FAILURES_A_MINUTE)
        self._signer: URLSafeTimedSerializer | None = None

    async def sign_in(self, request: Request) -> Response:
        _refuse_other_sites(request)
        self._attempts.count(request)
        attempt = await bodies.read(request, _Attempt)
        if len(self._failures) == FAILURES_A_MINUTE and monotonic() - self._failures[0] < 60:
            raise HTTPException(429, "Too many wrong passwords. Wait 60 s.", {"Retry-After": "60"})
        if not await self._is_right(attempt):
            self._failures.append(monotonic())
            raise HTTPException(401, "used_link" if attempt.token else "wrong_password")
        cookie = (await self._cookies()).dumps(secrets.token_hex(16))
        return _with_cookie(request, cookie, LIFETIME)

    async def sign_out(self, request: Request) -> Response:
        """A copy of the cookie stops working too."""
        await self._spend(await self.require(request))
        return _with_cookie(request, "", timedelta(0))

    async def require(self, request: Request) -> str:
        """The id of the request's session, or a refusal."""
        cookie = request.cookies.get(COOKIE)
        session = cookie and _signed_in(cookie, await self._cookies())
        if not session or await self._bot.desk.recall(f"desk:spent:{session}"):
            raise HTTPException(401, "signed_out")
        _refuse_other_sites(request)
        return session

    async def _is_right(self, attempt: _Attempt) -> bool:
        if not attempt.token:
            return hmac.compare_digest(attempt.password.strip().encode(), self._password.encode())
        link = _signed_in(attempt.token, _links(self._password))
        return link is not None and await self._spend(link)

    async def _spend(self, ticket: str) -> bool:
        """False if it was spent already."""
        mark, until = secrets.token_hex(8), self._bot.clock() + LIFETIME
        return await self._bot.desk.remember(f"desk:spent:{ticket}", mark, until=until) == mark

    async def _cookies(self) -> URLSafeTimedSerializer:
        """A new password ends every session. The stored half keeps a cookie from betraying it."""
        if not self._signer:
            stored = await self._bot.desk.remember("desk:key", secrets.token_hex(32))
            self._signer = URLSafeTimedSerializer(stored + self._password, salt="desk session")
        return self._signer


def _signed_in(text: str, signer: URLSafeTimedSerializer) -> str | None:
    with suppress(BadData):
        return str(signer.loads(text, max_age=int(LIFETIME.total_seconds())))
    return None


def _refuse_other_sites(request: Request) -> None:
    """No form or link can add a header. A script can, if a host's app allows its origin."""
    if "x-desk" not in request.headers or _is_from_elsewhere(request):
        raise HTTPException(403, "This request did not come from the desk's page.")


def _is_from_elsewhere(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):  # which browsers leave out over plain HTTP
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _with_cookie(request: Request, value: str, lifetime: timedelta) -> Response:
    return responses.set_cookie(request, responses.json({}), COOKIE, value, lifetime, strict=True)
