"""Which channels the environment asks for, trying them, and running them beside a server."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from importlib import import_module

from booking import BookingError
from booking.contrib.bots import AnyBot
from booking.contrib.channels.channel import SEND_SECONDS, Channel

# One variable is enough to ask for a channel, so that a missing one is named.
_VARIABLES = {
    "WhatsApp": ("WHATSAPP_", "ACCESS_TOKEN APP_SECRET VERIFY_TOKEN PHONE_NUMBER_ID"),
    "Telegram": ("TELEGRAM_", "TOKEN"),
    "Email": ("BOOKING_SMTP_", "HOST SENDER USER PASSWORD"),
}


def configured(bot: AnyBot) -> list[Channel]:
    return [_made(name, bot) for name in _asked_for()]


async def check(bot: AnyBot) -> list[str]:
    """What to mend in the channels that the environment asks for. It writes to no customer."""
    problems = {}
    for name in _asked_for():
        try:
            async with aclosing(_made(name, bot)) as channel:
                problems[name] = await _problem_with(channel)
        except BookingError as error:
            problems[name] = str(error)
    return [f"{name}: {problem}" for name, problem in problems.items() if problem]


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
        await channel.report(await _problem_with(channel))
        await channel.run()


async def _problem_with(channel: Channel) -> str | None:
    try:
        await asyncio.wait_for(channel.check(), SEND_SECONDS)
    except Exception as error:
        return channel.explain(error)
    return None


def _asked_for() -> list[str]:
    return [
        name
        for name, (prefix, endings) in _VARIABLES.items()
        if any(os.environ.get(prefix + ending, "").strip() for ending in endings.split())
    ]


def _made(name: str, bot: AnyBot) -> Channel:
    """Imported only now, since each needs its extra."""
    kind = getattr(import_module(f"{__package__}.{name.lower()}"), name)
    channel: Channel = kind.from_environment(bot)
    return channel
