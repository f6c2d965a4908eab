"""What must be remembered of WhatsApp: who may be written to, and what was sent."""

import hashlib
from dataclasses import replace
from datetime import timedelta

import msgspec

from booking import Outgoing, Reply
from booking.contrib.bots import AnyBot, is_yes
from booking.contrib.channels.whatsapp.deliveries import Incoming
from booking.toolkit import words

PREFIX = "whatsapp:"
WINDOW = timedelta(hours=23, minutes=55)  # short of WhatsApp's 24 hours, since clocks differ
KEPT = timedelta(days=30)


class Records:
    def __init__(self, bot: AnyBot) -> None:
        self._bot, self._desk = bot, bot.desk

    async def open_window(self, address: str, message: Incoming) -> None:
        until = min(message.sent_at, self._bot.clock()) + WINDOW
        key = note_key("window", address)
        await self._desk.remember(key, "open", customer_id=PREFIX + address, until=until)

    async def is_window_open(self, address: str) -> bool:
        return bool(await self._desk.recall(note_key("window", address)))

    async def note_sent(self, sent_id: str, message: Outgoing) -> None:
        """Without its text, which is in the transcript for as long as `prune` leaves it."""
        sent = replace(message, reply=Reply("", message.reply.options), appointment=None)
        await self._desk.remember(
            note_key("sent", sent_id),
            msgspec.json.encode(sent).decode(),
            customer_id=message.customer_id,
            until=self._bot.clock() + KEPT,
        )

    async def sent(self, sent_id: str) -> Outgoing | None:
        kept = await self._desk.recall(note_key("sent", sent_id))
        return msgspec.json.decode(kept, type=Outgoing) if kept else None

    async def is_handled(self, event_id: str) -> bool:
        return bool(await self._desk.recall(note_key("handled", event_id)))

    async def note_handled(self, event_id: str) -> None:
        until = self._bot.clock() + KEPT
        await self._desk.remember(note_key("handled", event_id), "yes", until=until)

    async def meaning_of(self, message: Incoming, address: str) -> str:
        """An answer to one of our messages is that message's option, whatever was asked since."""
        sent = await self.sent(message.answers) if message.answers else None
        if not sent or sent.customer_id != PREFIX + address:
            return message.text
        said, options = words(message.text), list(sent.reply.options)
        named = [option for option in options if words(option.label) == said]
        if sent.kind == "reminder" and not named:  # a template has labels of its own
            named = [option for option in options if words(option.label)[:1] == said]
            named = named or (options[:1] if is_yes(self._bot, message.text) else [])
        return named[0].value if len(named) == 1 else message.text


def note_key(kind: str, name: str) -> str:
    """A digest, since WhatsApp's ids can be longer than a key."""
    return f"{PREFIX}{kind}:{hashlib.blake2s(name.encode(), digest_size=16).hexdigest()}"
