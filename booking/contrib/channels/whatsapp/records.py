"""What must be remembered of WhatsApp: who is who, who may be written to, and what was sent."""

import hashlib
import re
from dataclasses import replace
from datetime import timedelta

import msgspec

from booking import Outgoing, Reply, read
from booking.contrib.channels.channel import AnyBot
from booking.contrib.channels.whatsapp.deliveries import Incoming
from booking.toolkit import words

PREFIX = "whatsapp:"
WINDOW = timedelta(hours=23, minutes=55)  # short of WhatsApp's 24 hours, since clocks differ
SENT_KEPT = timedelta(days=30)


class Records:
    def __init__(self, bot: AnyBot) -> None:
        self._bot, self._desk = bot, bot.desk

    async def address_of(self, message: Incoming) -> str:
        """The one by which we first knew this person: their number, unless it was hidden then."""
        # A Mexican mobile arrives both with and without a 1 after the country code.
        digits = re.sub(r"^521(?=\d{10}$)", "52", (message.phone or "").removeprefix("+"))
        if not message.user_id:
            return f"+{digits}"
        if known := await self._desk.recall(_key("user", message.user_id)):
            return known
        is_unnumbered = not digits or await self._desk.conversation(PREFIX + message.user_id)
        return await self._link(message.user_id, message.user_id if is_unnumbered else f"+{digits}")

    async def link_recipient(self, sent_id: str, user_id: str) -> None:
        """Someone whom the desk booked by number may hide it before they first write."""
        sent = await self._sent(sent_id)
        if sent and not await self._desk.conversation(PREFIX + user_id):
            await self._link(user_id, sent.customer_id.removeprefix(PREFIX))

    async def open_window(self, address: str, message: Incoming) -> None:
        until = min(message.sent_at, self._bot.clock()) + WINDOW
        key = _key("window", address)
        await self._desk.remember(key, "open", customer_id=PREFIX + address, until=until)

    async def is_window_open(self, address: str) -> bool:
        return bool(await self._desk.recall(_key("window", address)))

    async def note_sent(self, sent_id: str, message: Outgoing) -> None:
        """Without its text, which is in the transcript for as long as `prune` leaves it."""
        sent = replace(message, reply=Reply("", message.reply.options), appointment=None)
        await self._desk.remember(
            _key("sent", sent_id),
            msgspec.json.encode(sent).decode(),
            customer_id=message.customer_id,
            until=self._bot.clock() + SENT_KEPT,
        )

    async def bounce(self, sent_id: str, reason: str) -> None:
        if sent := await self._sent(sent_id):
            await self._desk.bounce(sent, reason)

    async def meaning_of(self, message: Incoming, address: str) -> str:
        """An answer to one of our messages is that message's option, whatever was asked since."""
        sent = await self._sent(message.answers) if message.answers else None
        if not sent or sent.customer_id != PREFIX + address:
            return message.text
        said, options = words(message.text), list(sent.reply.options)
        named = [option for option in options if words(option.label) == said]
        if sent.kind == "reminder" and not named:  # a template has labels of its own
            named = [option for option in options if words(option.label)[:1] == said]
            named = named or (options[:1] if self._is_yes(message.text) else [])
        return named[0].value if len(named) == 1 else message.text

    def _is_yes(self, text: str) -> bool:
        business = self._bot.business
        now = self._bot.clock().astimezone(business.zone)
        return read(text, locale=business.language, now=now).confirm is True

    async def _link(self, user_id: str, address: str) -> str:
        key = _key("user", user_id)
        return await self._desk.remember(key, address, customer_id=PREFIX + address)

    async def _sent(self, sent_id: str) -> Outgoing | None:
        kept = await self._desk.recall(_key("sent", sent_id))
        return msgspec.json.decode(kept, type=Outgoing) if kept else None


def _key(kind: str, name: str) -> str:
    """A digest, since WhatsApp's ids can be longer than a key."""
    return f"{PREFIX}{kind}:{hashlib.blake2s(name.encode(), digest_size=16).hexdigest()}"
