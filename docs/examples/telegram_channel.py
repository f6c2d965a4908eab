"""The Telegram channel alone, without `booking serve`. docs/channels.md lists the settings.

pip install ".[telegram]"
python docs/examples/telegram_channel.py
"""

import asyncio
import logging
import os
import signal
import sys

from booking import BookingError, Bot, Business
from booking.contrib.channels import run_beside
from booking.contrib.channels.telegram import Telegram


async def main() -> None:
    url = os.environ.get("BOOKING_DB", "sqlite:///booking.db")
    business = Business.load(os.environ.get("BOOKING_BUSINESS", "business.toml"))
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for each in signal.SIGINT, signal.SIGTERM:
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(stopped.set))
    async with Bot(url, business) as bot:
        await run_beside([Telegram.from_environment(bot)], stopped.wait(), stopped.set)


if __name__ == "__main__":
    logging.basicConfig()
    try:
        asyncio.run(main())
    except BookingError as error:
        sys.exit(str(error))
