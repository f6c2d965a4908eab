"""The bot on the WhatsApp Cloud API. docs/channels.md lists the settings.

pip install ".[whatsapp]"
python docs/examples/whatsapp_channel.py
"""

import asyncio
import hashlib
import hmac
import json
import logging
import os
import re
import sys
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Self

from booking import BookingError, Bot, Business, Reply
from booking.contrib.extras import needs_extra

with needs_extra("whatsapp"):
    import httpx
    import uvicorn
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import PlainTextResponse, Response
    from starlette.routing import Route

Json = dict[str, Any]
PREFIX = "whatsapp:"
MAX_DELIVERY_BYTES = 3 * 1024 * 1024
MAX_TEXT = 4096
NOT_FOR_THE_BOT = ("reaction", "system")
log = logging.getLogger("whatsapp")


@dataclass(repr=False)
class Settings:
    """Each comes from the variable WHATSAPP_ + its name in capitals."""

    access_token: str
    app_secret: str
    verify_token: str
    phone_number_id: str
    reminder_template: str = ""
    template_language: str = "en"
    api_url: str = "https://graph.facebook.com/v25.0"
    port: str = "8001"

    @classmethod
    def from_environment(cls) -> Self:
        given = {}
        for each in fields(cls):
            if value := os.environ.get(variable := f"WHATSAPP_{each.name.upper()}"):
                given[each.name] = value
            elif not hasattr(cls, each.name):
                raise BookingError(f"Set {variable}. docs/channels.md says where to find it.")
        return cls(**given)


class WhatsApp:
    def __init__(self, bot: Bot, settings: Settings, http: httpx.AsyncClient) -> None:
        self.bot, self.settings, self.http = bot, settings, http
        self.routes = [
            Route("/webhook", self.verify, methods=["GET"]),
            Route("/webhook", self.receive, methods=["POST"]),
        ]

    async def verify(self, request: Request) -> Response:
        query = request.query_params
        is_ours = same(query.get("hub.verify_token", ""), self.settings.verify_token)
        if not is_ours or query.get("hub.mode") != "subscribe":
            return PlainTextResponse("Wrong hub.verify_token or hub.mode.", 403)
        return PlainTextResponse(query.get("hub.challenge", ""))

    async def receive(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_DELIVERY_BYTES:
                return PlainTextResponse("The body is too large.", 413)
        if not same(request.headers.get("x-hub-signature-256", ""), f"sha256={self.sign(body)}"):
            return PlainTextResponse("Wrong X-Hub-Signature-256.", 403)
        try:
            messages = messages_in(json.loads(body), self.settings.phone_number_id)
        except (ValueError, LookupError, TypeError, AttributeError):
            return PlainTextResponse("The body is not a WhatsApp delivery.", 400)
        status = 200
        for message in messages:
            try:
                await self.answer(message)
            except Exception as error:  # one message must not hold up the rest of the batch
                log.error("A message awaits redelivery: %s", cause(error))
                status = 503  # anything but 200 makes WhatsApp deliver the batch again
        return Response(status_code=status)

    async def answer(self, message: Json) -> None:
        customer = await self.customer_id(message)
        # `result.duplicate` says that the bot has seen a message, not that its reply got out.
        # So the sending is a turn too, in a conversation of receipts: it is recorded only if it
        # ends cleanly, and a simultaneous redelivery waits for it. Its ids are digests because
        # `forget` does not reach them, and WhatsApp's message ids contain the phone number.
        receipts, receipt = f"receipts:{self.sign(customer.encode())}", message["id"].encode()
        async with self.bot.turn(receipts, "", message_id=self.sign(receipt)) as sending:
            if sending.previous:
                return
            text, payload = content_of(message)
            result = await self.bot.handle(
                customer,
                text,
                message_id=message["id"],
                sent_at=datetime.fromtimestamp(int(message["timestamp"]), UTC),
                payload=payload,
            )
            for part in rendered(result.reply, self.bot.business) if result.reply else []:
                await self.send(customer, part)

    async def customer_id(self, message: Json) -> str:
        """The phone number, unless a username hides it now or hid it when we first met."""
        phone, user = message.get("from"), message.get("from_user_id")
        if not phone or (user and await self.bot.desk.conversation(PREFIX + user)):
            return PREFIX + str(message["from_user_id"])
        # A Mexican mobile arrives both with and without a 1 after the country code.
        return PREFIX + "+" + re.sub(r"^521(?=\d{10}$)", "52", phone.removeprefix("+"))

    async def send_reminders(self) -> None:
        """Always as a template: free text is refused 24 hours after the customer last wrote."""
        business, settings = self.bot.business, self.settings
        for reminder in await self.bot.desk.claim_reminders(prefix=PREFIX):
            start = reminder.appointment.starts_at.astimezone(business.zone)
            values = business.name, f"{start:%Y-%m-%d}", f"{start:%H:%M}"
            parameters = [{"type": "text", "text": value} for value in values]
            template = {
                "name": settings.reminder_template,
                "language": {"code": settings.template_language},
                "components": [{"type": "body", "parameters": parameters}],
            }
            try:
                await self.send(reminder.customer_id, {"type": "template", "template": template})
            except httpx.HTTPError as error:
                log.error("A reminder will be tried again: %s", cause(error))
            else:
                await self.bot.desk.acknowledge(reminder.token)

    async def send(self, customer: str, content: Json) -> None:
        address, settings = customer.removeprefix(PREFIX), self.settings
        to = {"to" if address.startswith("+") else "recipient": address}
        response = await self.http.post(
            f"{settings.api_url}/{settings.phone_number_id}/messages",
            headers={"Authorization": f"Bearer {settings.access_token}"},
            json={"messaging_product": "whatsapp", **to, **content},
        )
        response.raise_for_status()

    def sign(self, data: bytes | bytearray) -> str:
        return hmac.new(self.settings.app_secret.encode(), data, hashlib.sha256).hexdigest()


def messages_in(delivery: Json, phone_number_id: str) -> list[Json]:
    """What customers wrote to our number, oldest first. Status callbacks hold no messages."""
    values = [change["value"] for entry in delivery["entry"] for change in entry.get("changes", [])]
    ours = [v for v in values if v.get("metadata", {}).get("phone_number_id") == phone_number_id]
    for status in (status for value in ours for status in value.get("statuses", [])):
        for error in status.get("errors", []):
            log.warning("WhatsApp accepted a message, then failed with code %s", error.get("code"))
    messages = [
        message
        for value in ours
        for message in value.get("messages", [])
        if message["type"] not in NOT_FOR_THE_BOT and "group_id" not in message
    ]
    return sorted(messages, key=lambda message: int(message["timestamp"]))


def content_of(message: Json) -> tuple[str, Json | None]:
    """The text, and a payload for what is not text."""
    match message:
        case {"text": {"body": text}} | {"button": {"text": text}}:
            return text, None
        case {"interactive": {"button_reply": chosen} | {"list_reply": chosen}}:
            return chosen["id"], None
    attached = message.get(kind := message["type"])
    caption = attached.get("caption", "") if isinstance(attached, dict) else ""
    return caption, {"type": kind, kind: attached}


def rendered(reply: Reply, business: Business) -> list[Json]:
    """Buttons if the options fit, else a list, else only the text, which stands on its own."""
    choices = [{"id": option.value, "title": option.label} for option in reply.options]
    if fits(reply, options=3, label=20):
        action: Json = {"buttons": [{"type": "reply", "reply": choice} for choice in choices]}
    elif fits(reply, options=10, label=24):
        opener = "Opciones" if business.locale.lower().startswith("es") else "Options"
        action = {"button": opener, "sections": [{"rows": choices}]}
    else:
        parts = [reply.text[at : at + MAX_TEXT] for at in range(0, len(reply.text), MAX_TEXT)]
        return [{"type": "text", "text": {"body": part}} for part in parts]
    kind = "button" if "buttons" in action else "list"
    interactive = {"type": kind, "body": {"text": reply.text}, "action": action}
    return [{"type": "interactive", "interactive": interactive}]


def fits(reply: Reply, *, options: int, label: int) -> bool:
    labels, values = {o.label for o in reply.options}, {o.value for o in reply.options}
    return (
        0 < len(reply.text) <= 1024
        and 0 < len(reply.options) == len(labels) == len(values) <= options
        and all(0 < len(each) <= label for each in labels)
        and all(0 < len(each) <= 200 for each in values)
    )


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def cause(error: Exception) -> str:
    """Enough for a log. An error's own words may quote a customer."""
    if isinstance(error, httpx.HTTPStatusError):
        code = re.search(r'"code":\s*(\d+)', error.response.text)
        return f"HTTP {error.response.status_code}, error code {code[1] if code else 'unknown'}"
    return str(error) if isinstance(error, BookingError) else type(error).__name__


async def remind_forever(whatsapp: WhatsApp) -> None:
    while whatsapp.settings.reminder_template:
        try:
            await whatsapp.send_reminders()
        except Exception as error:
            log.error("Reminders are waiting: %s", cause(error))
        await asyncio.sleep(60)


async def main() -> None:
    settings = Settings.from_environment()
    url = os.environ.get("BOOKING_DB", "sqlite:///booking.db")
    business = Business.load(os.environ.get("BOOKING_BUSINESS", "business.toml"))
    async with Bot(url, business) as bot, httpx.AsyncClient(timeout=10) as http:
        whatsapp = WhatsApp(bot, settings, http)
        app = Starlette(routes=whatsapp.routes)
        # No access log: the verify token is in a URL.
        config = uvicorn.Config(app, host="127.0.0.1", port=int(settings.port), access_log=False)
        reminding = asyncio.create_task(remind_forever(whatsapp))
        try:
            await uvicorn.Server(config).serve()
        finally:
            reminding.cancel()


if __name__ == "__main__":
    logging.basicConfig()
    try:
        asyncio.run(main())
    except BookingError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
