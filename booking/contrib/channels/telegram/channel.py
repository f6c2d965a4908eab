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
from booking.contrib.bots import AnyBot
from booking.contrib.channels.channel import Channel, NotSent, backoff, in_parts, log
from booking.contrib.channels.telegram.polling import WRONG_TOKEN, Poller, Update

API_URL = "https://api.telegram.org"
MAX_CALLBACK_BYTES = 64
MAX_TEXT = 2048  # Telegram allows 4096 UTF-16 units, and an emoji takes two
SPINNER_SECONDS = 2


class Telegram(Channel):
    name, prefix = "Telegram", "telegram:"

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
            await Poller(self, self._api, self._on_update).run()
        finally:
            delivering.cancel()
            await asyncio.wait([delivering])

    async def check(self) -> None:
        """It does not poll, which would cut off a server that is running."""
        try:
            webhook = await self._api.get_webhook_info()
        except WRONG_TOKEN:
            raise BookingError(self.words("telegram_token")) from None
        if webhook.url:
            raise BookingError(self.words("telegram_conflict"))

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
            raise NotSent(self.words("too_fast"), retry_after=wait) from None
        except WRONG_TOKEN:
            wait = backoff(message.attempts)
            raise NotSent(self.words("telegram_token"), retry_after=wait) from None
        except (exceptions.TelegramForbiddenError, exceptions.TelegramBadRequest) as error:
            log.warning("Telegram said: %s", error.message)
            is_gone = error.message.startswith("Forbidden") or "chat not found" in error.message
            raise NotSent(self.words("telegram_blocked" if is_gone else "refused")) from None

    async def _on_update(self, update: Update, sent_at: datetime) -> None:
        if update.tap_id:
            return await self._on_tap(update, update.tap_id, sent_at)
        if update.album and not await self._is_first_of_album(update) and not update.text:
            return
        is_start = update.text.partition(" ")[0] == "/start"
        await self.receive(
            str(update.chat),
            self.words("start") if is_start else update.text.removeprefix("/"),
            # Each bot numbers a chat's messages from 1. `update_id` restarts after an idle week.
            message_id=f"{self._api.id}:message:{update.message_id}",
            sent_at=sent_at,
            payload={"type": update.attachment} if update.attachment else None,
        )

    async def _is_first_of_album(self, update: Update) -> bool:
        """Each picture is a message of its own, and they may come in different batches."""
        key, own = f"{self.prefix}album:{update.album}", str(update.message_id)
        until = self.bot.clock() + timedelta(days=1)
        return await self.bot.desk.remember(key, own, until=until) == own

    async def _on_tap(self, update: Update, tap_id: str, sent_at: datetime) -> None:
        with suppress(exceptions.AiogramError):  # the tap counts, even if its spinner goes on
            await self._api.answer_callback_query(tap_id, request_timeout=SPINNER_SECONDS)
        if update.text:
            address = str(update.chat)
            await self.receive(address, update.text, message_id=f"tap:{tap_id}", sent_at=sent_at)


def _keyboard(reply: Reply) -> types.InlineKeyboardMarkup | None:
    """The built-in options always fit. One of a host's own that does not is left to the text."""
    buttons = [
        types.InlineKeyboardButton(text=option.label, callback_data=option.value)
        for option in reply.options
        if option.label and 0 < len(option.value.encode()) <= MAX_CALLBACK_BYTES
    ]
    rows = [buttons[at : at + 2] for at in range(0, len(buttons), 2)]
    return types.InlineKeyboardMarkup(inline_keyboard=rows) if rows else None
