"""Whose desk a command works at: one business's, or that of each in a folder."""

import argparse
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from booking import BookingError, Bot, Business
from booking.cli.common import DEMO, is_new_file, lone_file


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
