"""The bot on Telegram, by long polling. docs/channels.md lists the settings.

pip install ".[telegram]"
python docs/examples/telegram_channel.py
"""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from booking import BookingError, Bot, Business, Reply, TryAgain
from booking.contrib.extras import needs_extra

with needs_extra("telegram"):
    import aiogram
    from aiogram import F, exceptions, types
    from aiogram.client.session.aiohttp import AiohttpSession
    from aiogram.client.telegram import TelegramAPIServer
    from aiogram.utils.token import TokenValidationError

T = TypeVar("T")
PREFIX = "telegram:"
MAX_CALLBACK_BYTES = 64
MAX_TEXT = 2048  # Telegram allows 4096 UTF-16 units, and an emoji takes two
PAUSE_SECONDS = 2.0
PASSING = (TryAgain, exceptions.TelegramNetworkError, exceptions.TelegramServerError)
log = logging.getLogger("telegram")


class Telegram:
    def __init__(self, bot: Bot, api: aiogram.Bot) -> None:
        self.bot, self.api = bot, api
        self.dispatcher = aiogram.Dispatcher()
        self.dispatcher.message.register(self.on_message, F.chat.type == "private")
        self.dispatcher.callback_query.register(self.on_tap, F.message.chat.type == "private")
        self.dispatcher.errors.register(self.on_error)

    async def poll(self) -> None:
        # One update at a time: Telegram forgets an update once the next ones are asked for.
        await self.dispatcher.start_polling(self.api, handle_as_tasks=False)

    async def on_message(self, message: types.Message) -> None:
        text = message.text or message.caption or ""
        if text.partition(" ")[0] == "/start":
            text = "hola" if self.bot.business.locale.lower().startswith("es") else "hello"
        await self.answer(
            message.chat.id,
            text.removeprefix("/"),
            # Not `update_id`, which can start again after an idle week.
            message_id=f"message:{message.message_id}",
            sent_at=message.date,
            payload=None
            if message.text
            else {"type": types.ContentType(message.content_type).value},
        )

    async def on_tap(self, tap: types.CallbackQuery) -> None:
        with suppress(exceptions.TelegramAPIError):  # too old to answer; the tap still counts
            await tap.answer()  # stops the button's spinner
        if tap.data:
            await self.answer(tap.from_user.id, tap.data, message_id=f"tap:{tap.id}")

    async def on_error(self, event: types.ErrorEvent) -> None:
        # aiogram would log the error's own words, which may quote a customer.
        log.error("An update failed with %s", type(event.exception).__name__)

    async def answer(self, chat: int, text: str, **about: Any) -> None:
        result = await patiently(partial(self.bot.handle, f"{PREFIX}{chat}", text, **about))
        if result.reply and not result.duplicate:
            await self.send(chat, result.reply)

    async def send(self, chat: int, reply: Reply) -> None:
        """Without a parse mode, so that a customer's name is never read as markup."""
        for at in range(0, len(reply.text), MAX_TEXT):
            part, is_last = reply.text[at : at + MAX_TEXT], at + MAX_TEXT >= len(reply.text)
            markup = keyboard(reply) if is_last else None
            await patiently(partial(self.api.send_message, chat, part, reply_markup=markup))

    async def send_reminders(self) -> None:
        for reminder in await self.bot.desk.claim_reminders(prefix=PREFIX):
            try:
                await self.api.send_message(
                    reminder.customer_id.removeprefix(PREFIX), reminder.text
                )
            except exceptions.TelegramForbiddenError:
                log.warning("A reminder was dropped: the customer has blocked the bot")
            except exceptions.AiogramError as error:
                log.error("A reminder will be tried again: %s", type(error).__name__)
                continue
            await self.bot.desk.acknowledge(reminder.token)


def keyboard(reply: Reply) -> types.InlineKeyboardMarkup | None:
    """The built-in options always fit. One of a host's own that does not is left to the text."""
    buttons = [
        types.InlineKeyboardButton(text=option.label, callback_data=option.value)
        for option in reply.options
        if 0 < len(option.value.encode()) <= MAX_CALLBACK_BYTES
    ]
    rows = [buttons[at : at + 2] for at in range(0, len(buttons), 2)]
    return types.InlineKeyboardMarkup(inline_keyboard=rows) if rows else None


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Telegram does not deliver an update again because we failed, so wait out passing faults."""
    while True:
        try:
            return await attempt()
        except exceptions.TelegramRetryAfter as error:
            await asyncio.sleep(error.retry_after)
        except PASSING as error:
            log.warning("Trying again after %s", type(error).__name__)
            await asyncio.sleep(PAUSE_SECONDS)


async def remind_every_minute(telegram: Telegram) -> None:
    while True:
        await patiently(telegram.send_reminders)
        await asyncio.sleep(60)


def connect(token: str, url: str) -> aiogram.Bot:
    try:
        return aiogram.Bot(token, AiohttpSession(api=TelegramAPIServer.from_base(url)))
    except TokenValidationError:
        raise BookingError("Set TELEGRAM_TOKEN to the token that @BotFather gave you.") from None


async def main() -> None:
    setting = os.environ.get
    api = connect(
        setting("TELEGRAM_TOKEN", ""), setting("TELEGRAM_API_URL", "https://api.telegram.org")
    )
    business = Business.load(setting("BOOKING_BUSINESS", "business.toml"))
    async with Bot(setting("BOOKING_DB", "sqlite:///booking.db"), business) as bot, api:
        try:
            await patiently(api.me)
        except exceptions.TelegramUnauthorizedError:
            raise BookingError("Telegram does not know this TELEGRAM_TOKEN.") from None
        telegram = Telegram(bot, api)
        async with asyncio.TaskGroup() as tasks:
            reminding = tasks.create_task(remind_every_minute(telegram))
            await telegram.poll()
            reminding.cancel()


if __name__ == "__main__":
    logging.basicConfig()
    try:
        asyncio.run(main())
    except BookingError as error:
        sys.exit(str(error))
