"""The routes for the host's servers, its monitoring and its staff's calendars."""

import hmac
import secrets
from collections.abc import Mapping
from datetime import timedelta

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from booking import Bot, IntentResult
from booking.contrib.bots import AnyBot, desks_of, with_our_calendar
from booking.contrib.ical import Feed
from booking.contrib.web import bodies, responses

FEED_HISTORY = timedelta(days=30)
_RESULT = ("reply", "clear_state", "duplicate", "understood", "handed_off")
_APPOINTMENT = (
    *("id", "business", "name", "service", "staff"),
    *("starts_at", "ends_at", "status", "details"),
)


class Api:
    def __init__(
        self,
        bot: AnyBot,
        api_token: str | None,
        feed_token: str | None,
        feed_tokens: Mapping[str, str],
    ) -> None:
        self._bot = bot
        # A token that was read from a file often ends in a newline, which no header can carry.
        self._api_token, self._feed_token = (api_token or "").strip(), (feed_token or "").strip()
        self._own_tokens = {id: token.strip() for id, token in feed_tokens.items() if token.strip()}
        self._feeds: dict[Bot, Feed] = {}

    async def chat(self, request: Request) -> Response:
        if not self._api_token:
            raise HTTPException(403, "The API is closed: the server has no BOOKING_API_TOKEN.")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not _matches(token.strip(), self._api_token):
            advice = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        message = await bodies.read(request, bodies.HostMessage)
        result = await self._bot.handle(
            message.customer_id,
            message.text,
            message_id=message.message_id,
            sent_at=message.sent_at,
            payload=message.payload,
        )
        return responses.json(_as_json(result))

    async def feed(self, request: Request) -> Response:
        query = request.query_params
        # Calendar apps send no headers, so the secret is in the URL, which uvicorn logs from here.
        request.scope["query_string"] = b""
        if not (self._feed_token or self._own_tokens):
            raise HTTPException(403, "The feed is closed: the server has no BOOKING_FEED_TOKEN.")
        bot = self._bot_of(self._opened_by(query.get("token", ""), query.get("business")))
        today = bot.clock().astimezone(bot.business.zone).date()
        feed = self._feeds.setdefault(bot, Feed(bot))
        tag = f'"{await feed.refresh(today - FEED_HISTORY)}"'
        headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
        known = request.headers.get("if-none-match", "")
        if tag in known or known == "*":  # it may be one of a list, or marked as weak by a proxy
            return responses.respond(b"", "text/calendar", 304, headers)
        return responses.stream(feed.text(), "text/calendar", headers)

    async def health(self, request: Request) -> Response:
        # Releasing nobody takes a lease as a turn does. A read would pass on a locked file.
        await self._bot.desk.release(f"health-{secrets.token_hex(8)}")
        tasks = [task for desk in desks_of(self._bot) for task in await desk.tasks()]
        # Anyone may ask, so it gives only the kind: a calendar's source goes on to name a person.
        failing = {task.text.partition(" ")[0] for task in tasks if task.kind == "failing"}
        failing |= {task.kind for task in tasks if task.kind == "calendar"}
        degraded = {"status": "degraded", "failing": sorted(failing)}
        return responses.json(degraded if failing else {"status": "ok"})

    def _opened_by(self, token: str, business: str | None) -> str | None:
        """The shared token opens whichever business is asked for, and an own one only its own."""
        if self._feed_token and _matches(token, self._feed_token):
            return business
        for id, own in self._own_tokens.items():
            if _matches(token, own) and business in (None, id):
                return id
        raise HTTPException(403, "The token is missing or wrong. Add ?token=TOKEN.")

    def _bot_of(self, business: str | None) -> Bot:
        if not (bots := with_our_calendar(self._bot)):
            raise HTTPException(404, "This bot keeps no calendar of its own.")
        if business is None and len(bots) == 1:
            [business] = bots
        if business is None or business not in bots:
            raise HTTPException(404, f"Add &business=ID, with one of: {', '.join(bots)}.")
        return bots[business]


def _matches(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _as_json(result: IntentResult) -> dict[str, object]:
    made = result.appointment and {key: getattr(result.appointment, key) for key in _APPOINTMENT}
    return {key: getattr(result, key) for key in _RESULT} | {"appointment": made}
