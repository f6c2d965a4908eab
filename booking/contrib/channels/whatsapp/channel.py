"""WhatsApp's webhook as turns, and the outbox as its messages."""

import asyncio
import hmac
from collections import defaultdict
from collections.abc import Awaitable, Iterable
from typing import Self

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from booking import Outgoing
from booking.contrib.channels.channel import AnyBot, Channel, NotSent, business_of, cause, log
from booking.contrib.channels.whatsapp import deliveries, forms
from booking.contrib.channels.whatsapp.deliveries import Incoming, Status
from booking.contrib.channels.whatsapp.graph import TRACKER, Graph, Settings, reason
from booking.contrib.channels.whatsapp.records import PREFIX, Records

MAX_DELIVERY_BYTES = 3 * 1024 * 1024
TURNS_AT_ONCE = 5  # of one batch, which may hold a thousand


class WhatsApp(Channel):
    """Serve `routes` in a Starlette or FastAPI app, beside `run()`."""

    prefix = PREFIX

    def __init__(self, bot: AnyBot, settings: Settings) -> None:
        super().__init__(bot)
        self.settings = settings
        self.routes = [
            Route("/webhook", self._verify, methods=["GET"]),
            Route("/webhook", self._accept, methods=["POST"]),
        ]
        self._graph, self._records = Graph(settings), Records(bot)

    @classmethod
    def from_environment(cls, bot: AnyBot) -> Self:
        return cls(bot, Settings.from_environment())

    async def aclose(self) -> None:
        await self._graph.aclose()

    async def send(self, address: str, message: Outgoing) -> None:
        for kind, content in await self._forms(address, message):
            sent_id = await self._graph.send(address, kind, content, message)
            try:
                await self._records.note_sent(sent_id, message)
            except Exception as error:  # no reason to send it twice
                log.warning("A WhatsApp message's id was not kept: %s", cause(error))

    async def _forms(self, address: str, message: Outgoing) -> list[forms.Form]:
        """Decided beforehand: outside the window WhatsApp accepts free text, and drops it later."""
        business, settings = business_of(self.bot, message), self.settings
        if message.kind == "reminder" and settings.reminder_template:
            return forms.reminder(message, business, settings)
        if await self._records.is_window_open(address):
            return forms.free_form(message.reply, business)
        if settings.notice_template:
            return forms.notice(message.reply, business, settings)
        needed = "REMINDER" if message.kind == "reminder" else "NOTICE"
        raise NotSent(
            f"The customer has not written for 24 hours, and WHATSAPP_{needed}_TEMPLATE is not set."
        )

    async def _verify(self, request: Request) -> Response:
        query = request.query_params
        is_ours = _same(query.get("hub.verify_token", ""), self.settings.verify_token)
        if not is_ours or query.get("hub.mode") != "subscribe":
            return PlainTextResponse("Wrong hub.verify_token or hub.mode.", 403)
        return PlainTextResponse(query.get("hub.challenge", ""))

    async def _accept(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_DELIVERY_BYTES:
                return PlainTextResponse("The body is too large.", 413)
        signature = hmac.new(self.settings.app_secret.encode(), body, "sha256").hexdigest()
        if not _same(request.headers.get("x-hub-signature-256", ""), f"sha256={signature}"):
            return PlainTextResponse("Wrong X-Hub-Signature-256.", 403)
        try:
            delivery = deliveries.parse(bytes(body), self.settings.phone_number_id)
        except deliveries.MALFORMED:
            return PlainTextResponse("The body is not a WhatsApp delivery.", 400)
        done = [await _is_done(self._on_status(status)) for status in delivery.statuses]
        done += await self._on_messages(delivery.messages)
        return Response(status_code=200 if all(done) else 503)  # 503 brings the batch again

    async def _on_messages(self, messages: Iterable[Incoming]) -> list[bool]:
        """Each sender's in order, and different senders' side by side."""
        by_sender: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        room = asyncio.Semaphore(TURNS_AT_ONCE)

        async def in_turn(message: Incoming) -> bool:
            async with by_sender[message.user_id or message.phone], room:
                return await _is_done(self._on_message(message))

        return await asyncio.gather(*map(in_turn, messages))

    async def _on_message(self, message: Incoming) -> None:
        address = await self._records.address_of(message)
        await self._records.open_window(address, message)
        await self.receive(
            address,
            await self._records.meaning_of(message, address),
            message_id=message.id,
            sent_at=message.sent_at,
            payload=message.payload,
        )

    async def _on_status(self, status: Status) -> None:
        if status.recipient_user_id:
            await self._records.link_recipient(status.id, status.recipient_user_id)
        tracker = status.biz_opaque_callback_data or ""
        if status.status != "failed" or not tracker.startswith(TRACKER):
            return
        why = " ".join(reason(error.code) for error in status.errors) or "WhatsApp gave no reason."
        log.warning("A message was accepted, and then failed: %s", why)
        # The status may come before our own acknowledgement.
        if not await self._outbox.fail(tracker.removeprefix(TRACKER), why):
            await self._records.bounce(status.id, why)


async def _is_done(work: Awaitable[None]) -> bool:
    try:
        await work
    except Exception as error:  # one message must not hold up the rest of the batch
        log.error("A WhatsApp delivery awaits its repeat: %s", cause(error))
        return False
    return True


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
