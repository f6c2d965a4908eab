"""Telegram's updates as turns, and the outbox as its messages."""

import asyncio
import os
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Self

import aiogram
from aiogram import exceptions, types
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError

from booking import BookingError, Outgoing, Reply
from booking.contrib.channels.channel import AnyBot, Channel, NotSent, in_parts
from booking.contrib.channels.telegram.polling import Poller
from booking.contrib.channels.wording import wording

API_URL = "https://api.telegram.org"
MAX_CALLBACK_BYTES = 64
MAX_TEXT = 2048  # Telegram allows 4096 UTF-16 units, and an emoji takes two
SPINNER_SECONDS = 2


class Telegram(Channel):
    prefix = "telegram:"

    def __init__(self, bot: AnyBot, token: str, *, api_url: str = API_URL) -> None:
        super().__init__(bot)
        session = AiohttpSession(api=TelegramAPIServer.from_base(api_url))
        try:
            self._api = aiogram.Bot(token, session)
        except TokenValidationError:
            advice = "Set TELEGRAM_TOKEN to the token that @BotFather gave you."
            raise BookingError(advice) from None

    @classmethod
    def from_environment(cls, bot: AnyBot) -> Self:
        token = os.environ.get("TELEGRAM_TOKEN", "").strip()
        return cls(bot, token, api_url=os.environ.get("TELEGRAM_API_URL") or API_URL)

    async def run(self) -> None:
        """Receive and deliver until cancelled."""
        delivering = asyncio.create_task(super().run())
        try:
            await Poller(self._api, self._on_update, self.bot.clock).run()
        finally:
            delivering.cancel()
            await asyncio.wait([delivering])

    async def aclose(self) -> None:
        await self._api.session.close()

    async def send(self, address: str, message: Outgoing) -> None:
        """Without a parse mode, so that a customer's name is never read as markup."""
        *first, last = in_parts(message.reply.text, MAX_TEXT) or [""]
        try:
            for part in first:
                await self._api.send_message(address, part)
            await self._api.send_message(address, last, reply_markup=_keyboard(message.reply))
        except exceptions.TelegramRetryAfter as error:
            wait = timedelta(seconds=error.retry_after)
            raise NotSent("Telegram asked to slow down.", retry_after=wait) from None
        except (exceptions.TelegramForbiddenError, exceptions.TelegramBadRequest) as error:
            raise NotSent(f"Telegram refused it: {error.message}") from None

    async def _on_update(self, update: types.Update, sent_at: datetime) -> None:
        if update.message:
            await self._on_message(update.message, sent_at)
        elif update.callback_query:
            await self._on_tap(update.callback_query, sent_at)

    async def _on_message(self, message: types.Message, sent_at: datetime) -> None:
        text = message.text or message.caption or ""
        if text.partition(" ")[0] == "/start":
            text = wording(self.bot.business)["start"]
        kind = types.ContentType(message.content_type).value
        await self.receive(
            str(message.chat.id),
            text.removeprefix("/"),
            # Each bot numbers a chat's messages from 1. `update_id` restarts after an idle week.
            message_id=f"{self._api.id}:message:{message.message_id}",
            sent_at=sent_at,
            payload=None if message.text else {"type": kind},
        )

    async def _on_tap(self, tap: types.CallbackQuery, sent_at: datetime) -> None:
        with suppress(exceptions.AiogramError):  # the tap counts, even if its spinner goes on
            await self._api.answer_callback_query(tap.id, request_timeout=SPINNER_SECONDS)
        if tap.data:
            address = str(tap.from_user.id)
            await self.receive(address, tap.data, message_id=f"tap:{tap.id}", sent_at=sent_at)


def _keyboard(reply: Reply) -> types.InlineKeyboardMarkup | None:
    """The built-in options always fit. One of a host's own that does not is left to the text."""
    buttons = [
        types.InlineKeyboardButton(text=option.label, callback_data=option.value)
        for option in reply.options
        if option.label and 0 < len(option.value.encode()) <= MAX_CALLBACK_BYTES
    ]
    rows = [buttons[at : at + 2] for at in range(0, len(buttons), 2)]
    return types.InlineKeyboardMarkup(inline_keyboard=rows) if rows else None
