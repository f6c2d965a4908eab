"""Syncing in the background, for as long as a server runs."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from booking import BookingError, Bot
from booking.contrib.businesses import Switchboard
from booking.contrib.calendars.feeds import feeds_of
from booking.contrib.calendars.syncing import clash_lines, failure_lines, sync

log = logging.getLogger("booking")


@asynccontextmanager
async def keep_synced(
    served: Bot | Switchboard, *, every: timedelta = timedelta(minutes=5)
) -> AsyncIterator[None]:
    """Sync now, without waiting for it, and again `every` so often until the block ends."""
    if every <= timedelta():
        raise BookingError("every must be longer than nothing.")
    bots = [served] if isinstance(served, Bot) else list(served.bots.values())
    for bot in bots:
        feeds_of(bot.business)  # a missing extra stops the start, where someone will see it
    task = asyncio.create_task(_repeat(bots, every))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _repeat(bots: list[Bot], every: timedelta) -> None:
    logged: dict[Bot, list[str]] = {}
    while True:
        for bot in bots:
            try:
                report = await sync(bot)
            except Exception:  # or one bad moment would end all syncing
                log.exception("%s: the calendars could not be synced.", bot.business.name)
                continue
            found = report.remarks + clash_lines(bot, report)
            news = [line for line in found if line not in logged.get(bot, ())]
            for line in failure_lines(report) + news:
                log.warning("%s: %s", bot.business.name, line)
            logged[bot] = found
        await asyncio.sleep(every.total_seconds())
