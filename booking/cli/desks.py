"""What the desk's commands are given: one business or a folder of them, days and times."""

import argparse
import re
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path

from booking import BookingError, Bot, Business
from booking.cli.common import DEMO, is_new_file, lone_file

DAY_HELP = "YYYY-MM-DD, today or tomorrow"


def business_files(options: argparse.Namespace) -> list[Path]:
    if file := lone_file(parent := options.business):
        return [file]
    from booking.contrib.businesses import folders

    found = folders.load_businesses(parent, folders.load_settings(parent).id)
    return [folder / "business.toml" for folder in found]


def one_desk(options: argparse.Namespace) -> Bot:
    files = business_files(options)
    if len(files) > 1:
        folders = ", ".join(str(file.parent) for file in files)
        raise BookingError(f"This is for one business. Give --business one of: {folders}.")
    _warn_of_slips(options)
    return Bot(options.db, Business.load(files[0]), schema=options.schema)


@asynccontextmanager
async def every_desk(options: argparse.Namespace) -> AsyncIterator[list[Bot]]:
    """Without their plugins, which may need what only the host's own program gives them."""
    businesses = [Business.load(file) for file in business_files(options)]
    _warn_of_slips(options)
    async with AsyncExitStack() as opened:
        first = Bot(options.db, businesses[0], schema=options.schema)
        bots = [first, *(Bot(first, each) for each in businesses[1:])]
        yield [await opened.enter_async_context(bot) for bot in bots]


@asynccontextmanager
async def desk_with(options: argparse.Namespace, appointment_id: int) -> AsyncIterator[Bot]:
    """If none has that appointment, the first, which then says so."""
    async with every_desk(options) as bots:
        holders = [bot for bot in bots if await bot.desk.appointment(appointment_id)]
        yield (holders or bots)[0]


def _warn_of_slips(options: argparse.Namespace) -> None:
    """A mistyped file or a forgotten flag would otherwise look like an empty calendar."""
    if is_new_file(options.db):
        file = options.db.removeprefix("sqlite:///")
        print(f"note: {file} is a new, empty database.", file=sys.stderr)
    if options.business == DEMO:
        print("note: this is the demo business. Name yours with --business.", file=sys.stderr)


def day_from(bot: Bot, text: str) -> date:
    offsets = {"today": 0, "hoy": 0, "tomorrow": 1, "mañana": 1}
    if text.lower() in offsets:
        return bot.clock().astimezone(bot.business.zone).date() + timedelta(offsets[text.lower()])
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BookingError(f"{text!r} is not a day. Write {DAY_HELP}.") from None


def moment_from(bot: Bot, day: str, clock: str) -> datetime:
    """Local and naive. "24:00" is the end of that day."""
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)|(24):(00)", clock)
    if not found:
        raise BookingError(f"{clock!r} is not a time. Write HH:MM, as in 16:30.")
    hours, minutes = map(int, filter(None, found.groups()))
    midnight = datetime.combine(min(day_from(bot, day), date(9999, 1, 1)), time())
    return midnight + timedelta(hours=hours, minutes=minutes)
