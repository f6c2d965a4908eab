"""What is remembered of WhatsApp: who may be written to, what was sent, and who is who.

A customer's id is their number, but numbers are hidden, changed and passed on.
"""

import hashlib
from dataclasses import replace
from datetime import timedelta

import msgspec

from booking import Outgoing, Reply
from booking.contrib.bots import AnyBot, is_yes, records_of, with_our_calendar
from booking.contrib.channels.channel import wording
from booking.contrib.channels.whatsapp.deliveries import Incoming, UserChange
from booking.toolkit import phone_spellings, words

PREFIX = "whatsapp:"
WINDOW = timedelta(hours=23, minutes=55)  # short of WhatsApp's 24 hours, since clocks differ
KEPT = timedelta(days=30)
SET_ASIDE = "former:"  # begins the address of someone whose number may have a new owner


class Records:
    def __init__(self, bot: AnyBot) -> None:
        self._bot, self._desk = bot, bot.desk

    async def open_window(self, address: str, message: Incoming) -> None:
        until = min(message.sent_at, self._bot.clock()) + WINDOW
        key = _key("window", address)
        await self._desk.remember(key, "open", customer_id=PREFIX + address, until=until)

    async def is_window_open(self, address: str) -> bool:
        return bool(await self._recall("window", address))

    async def note_sent(self, sent_id: str, message: Outgoing) -> None:
        """Without its text, which is in the transcript for as long as `prune` leaves it."""
        sent = replace(message, reply=Reply("", message.reply.options), appointment=None)
        await self._desk.remember(
            _key("sent", sent_id),
            msgspec.json.encode(sent).decode(),
            customer_id=message.customer_id,
            until=self._bot.clock() + KEPT,
        )

    async def sent(self, sent_id: str) -> Outgoing | None:
        kept = await self._recall("sent", sent_id)
        return msgspec.json.decode(kept, type=Outgoing) if kept else None

    async def is_handled(self, event_id: str) -> bool:
        return bool(await self._recall("handled", event_id))

    async def note_handled(self, event_id: str) -> None:
        until = self._bot.clock() + KEPT
        await self._desk.remember(_key("handled", event_id), "yes", until=until)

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

    # Who is who.

    async def address_of(self, message: Incoming) -> str:
        """The one by which we first knew this person: their number, unless it was hidden then."""
        address = await self._address(message.phone, message.user_id)
        if (key := message.identity) and await self._keep("identity", address, key) != key:
            await self._set_aside(address)
            return await self.address_of(message)
        return address

    async def link(self, user_id: str, customer_id: str) -> None:
        """Someone whom the desk booked by number may hide it before they first write."""
        if (address := customer_id.removeprefix(PREFIX)).startswith("+"):
            await self._address(address, user_id)

    async def follow(self, change: UserChange) -> None:
        """Move a customer's records with them. A repeat must not take the next owner's too."""
        if await self.is_handled(change.id):
            return
        has_moved = change.new_phone or change.new_user_id
        new = has_moved and await self._address(change.new_phone, change.new_user_id)
        if old := await self._former_address(change):
            await (self._move(old, new) if new else self._set_aside(old))
        if new and change.user_id:
            await self._link(change.user_id, new)  # for a message that was sent before the change
        await self.note_handled(change.id)

    async def _address(self, phone: str | None, user_id: str | None) -> str:
        if not user_id:
            return await self._number(phone or "")
        if known := await self._recall("user", user_id):
            await self._keep("owner", known, user_id)
            return known
        if not phone or await self._desk.conversation(PREFIX + user_id):
            return await self._link(user_id, user_id)
        number = await self._number(phone)
        if (owner := await self._keep("owner", number, user_id)) != user_id:
            await self._move(number, owner)  # no notice comes when a number is simply given up
            await self._keep("owner", number, user_id)
        return await self._link(user_id, number)

    async def _former_address(self, change: UserChange) -> str | None:
        user_id = change.user_id if change.user_id != change.new_user_id else None
        if user_id and (known := await self._recall("user", user_id)):
            return known
        if not change.phone or (user_id and await self._desk.conversation(PREFIX + user_id)):
            return user_id
        number = await self._number(change.phone)
        is_anothers = user_id and await self._recall("owner", number)
        return None if is_anothers else number

    async def _number(self, phone: str) -> str:
        """As WhatsApp spells it, unless the desk has booked them under the other spelling."""
        spellings = phone_spellings("+" + phone.removeprefix("+"))
        if len(spellings) > 1:
            for number in spellings:
                if await self._is_known(PREFIX + number):
                    return number
        return spellings[0]

    async def _is_known(self, customer_id: str) -> bool:
        bots = with_our_calendar(self._bot).values()
        booked = [await each.desk.appointments_of(customer_id) for each in bots]
        return any(booked) or bool(await self._desk.conversation(customer_id))

    async def _set_aside(self, address: str) -> None:
        """Their bookings stand, but whoever writes from the number now starts afresh."""
        aside = f"{SET_ASIDE}{self._bot.clock():%Y%m%d%H%M%S}:{address}"
        await self._move(address, aside)
        advice = wording(self._bot)["whatsapp_new_owner"]
        for bot in with_our_calendar(self._bot).values():
            for booked in (await bot.desk.appointments_of(PREFIX + aside))[:1]:
                await bot.desk.add_task(
                    "new_owner", customer_id=PREFIX + aside, appointment_id=booked.id, text=advice
                )

    async def _move(self, old: str, new: str) -> None:
        await records_of(self._bot).change_id(PREFIX + old, PREFIX + new)

    async def _link(self, user_id: str, address: str) -> str:
        key = _key("user", user_id)
        return await self._desk.remember(key, address, customer_id=PREFIX + address)

    async def _keep(self, kind: str, address: str, value: str) -> str:
        """What was first noted of this address."""
        kept, key = await self._recall(kind, address), _key(kind, address)
        return kept or await self._desk.remember(key, value, customer_id=PREFIX + address)

    async def _recall(self, kind: str, name: str) -> str | None:
        return await self._desk.recall(_key(kind, name))


def _key(kind: str, name: str) -> str:
    """A digest, since WhatsApp's ids can be longer than a key."""
    return f"{PREFIX}{kind}:{hashlib.blake2s(name.encode(), digest_size=16).hexdigest()}"
