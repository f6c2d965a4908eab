"""WhatsApp's webhook as turns, and the outbox as its messages."""

import asyncio
import hmac
from collections import defaultdict
from collections.abc import Awaitable, Iterable
from typing import Self

from pywa.errors import WhatsAppError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from booking import Outgoing
from booking.contrib.bots import AnyBot
from booking.contrib.channels.channel import Channel, NotSent, backoff, cause, log, read_settings
from booking.contrib.channels.whatsapp import deliveries, forms
from booking.contrib.channels.whatsapp.deliveries import Incoming, Status
from booking.contrib.channels.whatsapp.graph import TRACKER, Graph, Settings, meaning, read_error
from booking.contrib.channels.whatsapp.records import PREFIX, SET_ASIDE, Records

MAX_DELIVERY_BYTES = 3 * 1024 * 1024
TURNS_AT_ONCE = 5  # of one batch, which may hold a thousand


class WhatsApp(Channel):
    """Serve `routes` in a Starlette or FastAPI app, beside `run()`."""

    name, prefix = "WhatsApp", PREFIX

    def __init__(self, bot: AnyBot, settings: Settings) -> None:
        super().__init__(bot)
        self.settings = settings
        self.routes = [
            Route("/webhook", self._verify, methods=["GET"]),
            Route("/webhook", self._accept, methods=["POST"]),
        ]
        self._graph, self._records = Graph(settings), Records(bot)
        self._has_heard = self._is_checked = False

    @classmethod
    def from_environment(cls, bot: AnyBot) -> Self:
        return cls(bot, read_settings(Settings, "WHATSAPP_"))

    async def aclose(self) -> None:
        await self._graph.http.aclose()

    async def check(self) -> None:
        try:
            await self._graph.check()
        except WhatsAppError as error:
            raise self._not_sent(error) from None
        self._is_checked = True

    async def send(self, address: str, message: Outgoing) -> None:
        if address.startswith(SET_ASIDE):
            raise NotSent(self.words("whatsapp_new_owner"))
        for kind, content in await self._forms(address, message):
            try:
                sent_id = await self._graph.send(address, kind, content, message.token)
            except WhatsAppError as error:
                raise self._not_sent(error, message.attempts) from None
            try:
                await self._records.note_sent(sent_id, message)
            except Exception as error:  # no reason to send it twice
                log.warning("A WhatsApp message's id was not kept: %s", cause(error))

    def _not_sent(self, error: WhatsAppError, attempts: int = 1) -> NotSent:
        """Not in WhatsApp's own words, which may quote the message or the number."""
        key, may_go_later = meaning(error)
        reason = f"{self.words(key)} (error {error.code})"
        return NotSent(reason, retry_after=backoff(attempts) if may_go_later else None)

    async def _forms(self, address: str, message: Outgoing) -> list[forms.Form]:
        """Decided beforehand: outside the window WhatsApp accepts free text, and drops it later."""
        sender, settings = self._speaker(message), self.settings
        is_open = await self._records.is_window_open(address)
        # A template that keeps failing must not hold up the replies behind it.
        prefers_text = is_open and message.attempts > 1
        if message.kind == "reminder" and settings.reminder_template and not prefers_text:
            return forms.reminder(message, sender, settings)
        if is_open:
            return forms.free_form(message.reply, sender)
        if settings.notice_template:
            return forms.notice(message.reply, sender, settings)
        needed = "REMINDER" if message.kind == "reminder" else "NOTICE"
        raise NotSent(self.words("whatsapp_no_template", variable=f"WHATSAPP_{needed}_TEMPLATE"))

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
        given = request.headers.get("x-hub-signature-256", "")
        if not _same(given, f"sha256={signature}"):
            if given and not self._is_checked:
                await self._suspect(self.words("whatsapp_secret"))
            return PlainTextResponse("Wrong X-Hub-Signature-256.", 403)
        try:
            delivery = deliveries.parse(bytes(body), self.settings.phone_number_id)
        except (*deliveries.MALFORMED, RecursionError):
            return PlainTextResponse("The body is not a WhatsApp delivery.", 400)
        if self.settings.phone_number_id in delivery.numbers:
            self._has_heard = True
            await self.report(None, receiving=True)
        elif delivery.numbers:
            await self._suspect(self.words("whatsapp_other_number", id=min(delivery.numbers)))
        for error in delivery.errors:
            read_error(error)
        done = [await _is_done(self._on_status(status)) for status in delivery.statuses]
        for change in delivery.changes:  # first, since they say whose the messages are
            if not await _is_done(self._records.follow(change)):
                return Response(status_code=503)
        done += await self._on_messages(delivery.messages)
        return Response(status_code=200 if all(done) else 503)  # 503 brings the batch again

    async def _suspect(self, problem: str) -> None:
        """Once a delivery has proved the settings, this is a stranger or the app's other number."""
        if not self._has_heard:
            await self.report(problem, receiving=True)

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
        text, payload = await self._records.meaning_of(message, address), message.payload
        if payload and payload["type"] == "request_welcome":  # they have only opened the chat
            text, payload = self.words("start"), None
        await self.receive(
            address, text, message_id=message.id, sent_at=message.sent_at, payload=payload
        )

    async def _on_status(self, status: Status) -> None:
        sent, tracker = await self._records.sent(status.id), status.biz_opaque_callback_data or ""
        if sent and status.recipient_user_id:
            await self._records.link(status.recipient_user_id, sent.customer_id)
        if status.status != "failed" or not tracker.startswith(TRACKER):
            return
        if await self._records.is_handled(status.id):  # a repeat would send it once more
            return
        refusal = NotSent(self.words("refused"))
        for error in status.errors:
            refusal = self._not_sent(read_error(error), sent.attempts if sent else 1)
        why, wait = str(refusal), refusal.retry_after
        # The status may come before our own acknowledgement.
        is_back = await self._outbox.fail(tracker.removeprefix(TRACKER), why, retry_after=wait)
        if sent and not is_back:
            await self._outbox.bounce(sent, why, retry_after=wait)
        await self._records.note_handled(status.id)
        if wait:
            await self.report(why)


async def _is_done(work: Awaitable[None]) -> bool:
    try:
        await work
    except Exception as error:  # one message must not hold up the rest of the batch
        log.error("A WhatsApp delivery awaits its repeat: %s", cause(error))
        return False
    return True


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
