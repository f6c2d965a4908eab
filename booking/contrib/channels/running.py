"""Which channels the environment asks for, and running them beside a server."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing

from booking.contrib.channels.channel import AnyBot, Channel


def configured(bot: AnyBot) -> list[Channel]:
    """One variable is enough to ask for a channel, so that a missing one is named."""
    channels: list[Channel] = []
    if _is_any_set("WHATSAPP_", "ACCESS_TOKEN", "APP_SECRET", "VERIFY_TOKEN", "PHONE_NUMBER_ID"):
        from booking.contrib.channels.whatsapp import WhatsApp

        channels.append(WhatsApp.from_environment(bot))
    if _is_any_set("TELEGRAM_", "TOKEN"):
        from booking.contrib.channels.telegram import Telegram

        channels.append(Telegram.from_environment(bot))
    if _is_any_set("BOOKING_SMTP_", "HOST", "SENDER", "USER", "PASSWORD"):
        from booking.contrib.channels.email import Email

        channels.append(Email.from_environment(bot))
    return channels


async def run_beside(
    channels: Sequence[Channel], server: Awaitable[object], stop: Callable[[], object]
) -> None:
    """Run the channels until `server` ends. If one fails, call `stop` and raise its error."""
    tasks = [asyncio.create_task(_run_and_close(channel)) for channel in channels]
    for task in tasks:
        task.add_done_callback(lambda _: stop())
    try:
        await server
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome


async def _run_and_close(channel: Channel) -> None:
    async with aclosing(channel):
        await channel.run()


def _is_any_set(prefix: str, *names: str) -> bool:
    return any(os.environ.get(prefix + name, "").strip() for name in names)
